package family

import (
	"math"
	"slices"

	"bayesreg/core/linalg"
)

// stretchShare bounds the work of stretching, as a share of all the rest.
const stretchShare = 0.3

// stretchMove multiplies the coefficients, their prior scale and the intercept's distance from a
// pivot by one factor, which it draws from the true posterior along that ray (Liu and Sabatti
// 2000). Where classes are nearly separable the likelihood hardly bounds this factor, but
// latent variables pin it.
type stretchMove struct {
	slider
	pivot, chance float64
	work, tries   float64
}

func (c *logitChain) stretchPredictor() {
	before := c.work
	direction, trial := c.approximation.gap, c.next.eta
	// η moves along η − pivot, less the part of Xβ that the prior holds still.
	shift := -c.stretch.pivot
	if part := c.proposer.Stretched(); slices.Equal(part, c.State().Beta) {
		copy(direction, c.now.eta)
	} else {
		c.work += c.predict(direction, part)
		shift += c.now.intercept
	}
	for i := range direction {
		direction[i] += shift
	}
	along := func(dst []float64, factor float64) {
		copy(dst, c.now.eta)
		linalg.Axpy(factor-1, direction, dst)
	}
	current, last := c.currentLogLik(), 0.0
	logFactor, _ := c.stretch.move(c.rng, 0, func(logFactor float64) float64 {
		if logFactor == 0 {
			return current
		}
		factor := math.Exp(logFactor)
		density := c.proposer.PriceStretch(factor)
		if c.intercept {
			density += logFactor
		}
		along(trial, factor)
		last = c.logLikelihood(trial)
		return density + last
	})
	if logFactor != 0 {
		factor := math.Exp(logFactor)
		c.proposer.Stretch(factor)
		along(c.now.eta, factor)
		c.now.intercept += (factor - 1) * (c.now.intercept - c.stretch.pivot)
		c.logLik = last
	}
	c.stretch.work, c.stretch.tries = c.stretch.work+c.work-before, c.stretch.tries+1
}

// tune sets the chance of a stretch, given the work and the sweeps of the window, and how
// much it is needed, from 0 to 1.
func (s *stretchMove) tune(work, sweeps, need float64) {
	if s.tries > 0 {
		s.chance = min(need*stretchShare*(work-s.work)/sweeps/(s.work/s.tries), 1)
	}
	s.slider.tune()
	s.work, s.tries = 0, 0
}
