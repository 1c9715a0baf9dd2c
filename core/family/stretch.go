package family

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/linalg"
	"bayesreg/core/moves"
	"bayesreg/core/random"
)

// stretchShare is the work of stretching, as a share of the stand-ins'.
const stretchShare = 0.3

// stretchMove multiplies the coefficients, forced ones too, their prior scale and the intercept's distance from a
// pivot by one factor, which it draws from the posterior along that ray (Liu and Sabatti 2000).
type stretchMove struct {
	*logitChain
	slider random.SliceSampler
}

func (s *stretchMove) move() {
	moving := s.now.eta
	if part := s.proposer.Stretched(); s.varying != nil || !slices.Equal(part, s.State().Beta) {
		moving = s.next.eta
		s.work += s.predict(moving, part, s.now.forced)
		floats.AddConst(s.now.intercept, moving)
	}
	if factor := s.stretch(moving, s.proposer.PriceStretch); factor != 1 {
		moves.Scale.Count()
		s.proposer.Stretch(factor)
	}
}

// stretch draws a factor, whose change to the log prior is price, and applies it to the unshrunk
// coefficients and to moving, which is the part of η that the prior does not hold still.
func (s *stretchMove) stretch(moving []float64, price func(factor float64) float64) float64 {
	direction, pivot, jacobian := s.approximation.gap, 0.0, float64(len(s.now.forced))
	energy := s.block.Energy(s.now.forced)
	if s.intercept {
		pivot, jacobian = s.anchor.pivot, jacobian+1
	}
	copy(direction, moving)
	floats.AddConst(-pivot, direction)
	factor := math.Exp(s.slide(&s.slider, direction, func(logFactor float64) float64 {
		factor := math.Exp(logFactor)
		return price(factor) + jacobian*logFactor - (factor*factor-1)*energy/2
	}))
	s.now.intercept += (factor - 1) * (s.now.intercept - pivot)
	linalg.Scale(factor, s.now.forced)
	return factor
}

func (s *stretchMove) tune() float64 {
	s.slider.Tune()
	return stretchShare
}
