package family

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/linalg"
	"bayesreg/core/moves"
)

// stretchShare is the work of stretching, as a share of the stand-ins'.
const stretchShare = 0.3

// stretchMove multiplies the coefficients, forced ones too, their prior scale and the intercept's distance from a
// pivot by one factor, which it draws from the posterior along that ray (Liu and Sabatti 2000).
type stretchMove struct {
	*logitChain
	slider slider
}

func (s *stretchMove) move() {
	moving := s.now.eta
	if part := s.proposer.Stretched(); !slices.Equal(part, s.State().Beta) {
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
	direction, trial, pivot, jacobian := s.approximation.gap, s.next.eta, 0.0, float64(len(s.now.forced))
	energy := s.block.Energy(s.now.forced)
	if s.intercept {
		pivot, jacobian = s.anchor.pivot, jacobian+1
	}
	copy(direction, moving)
	floats.AddConst(-pivot, direction)
	along := func(dst []float64, factor float64) {
		copy(dst, s.now.eta)
		linalg.Axpy(factor-1, direction, dst)
	}
	current, last := s.currentLogLik(), 0.0
	logFactor, _ := s.slider.move(s.rng, 0, func(logFactor float64) float64 {
		if logFactor == 0 {
			return current
		}
		factor := math.Exp(logFactor)
		along(trial, factor)
		last = s.logLikelihood(trial)
		return price(factor) + jacobian*logFactor - (factor*factor-1)*energy/2 + last
	})
	factor := math.Exp(logFactor)
	if logFactor != 0 {
		along(s.now.eta, factor)
		s.now.intercept += (factor - 1) * (s.now.intercept - pivot)
		linalg.Scale(factor, s.now.forced)
		s.logLik = last
	}
	return factor
}

func (s *stretchMove) tune() float64 {
	s.slider.tune()
	return stretchShare
}
