package spikeslab

import (
	"cmp"
	"math"

	"bayesreg/internal/random"
)

// Weight is the prior on the slab's weight: Fixed if that is positive, else
// Gamma(Shape, Rate) cut off below Min.
type Weight struct {
	Fixed float64
	// A Rate of zero stands for 1/(2d·Narrowing), with d the number of columns in the model.
	Shape, Rate float64
	// Narrowing is 1 if it is not set.
	Narrowing float64
	Min       float64
	// HalfCauchy replaces the Gamma: the signal √(d/weight) is then C⁺(0, ½). It is only for
	// models that hold every column. Its density is multiplied by weight/(weight + Fade).
	HalfCauchy bool
	Fade       float64
}

// RateAt returns the Gamma's rate in a model of that many columns.
func (w Weight) RateAt(columns int) float64 {
	if w.Rate > 0 {
		return w.Rate
	}
	return 1 / (2 * cmp.Or(w.Narrowing, 1) * float64(max(columns, 1)))
}

// LogDensity returns the log density of log(weight) in a model of that many columns, up to a constant.
func (w Weight) LogDensity(logWeight float64, columns int) float64 {
	weight := math.Exp(logWeight)
	if weight < w.Min {
		return math.Inf(-1)
	}
	if w.HalfCauchy {
		return logWeight/2 - math.Log1p(weight/(4*float64(max(columns, 1)))) - math.Log1p(w.Fade/weight)
	}
	return w.Shape*logWeight - w.RateAt(columns)*weight
}

// estimate returns about the most probable weight, given the energy (β − mean)ᵀP(β − mean)/σ² at weight 1.
func (w Weight) estimate(columns int, energy float64) float64 {
	return max((w.Shape+float64(columns)/2)/(w.RateAt(columns)+energy/2), w.Min*(1+1e-9))
}

// draw returns the weight that follows current, given the energy.
func (w Weight) draw(rng *random.Rand, current float64, columns int, energy float64) float64 {
	rate := w.RateAt(columns)
	if w.HalfCauchy { // which is Gamma(½, rate) under a rate that is Gamma(½, rate 4d)
		rate = rng.ExpFloat64() / (4*float64(max(columns, 1)) + current)
	}
	rate += energy / 2
	next := max(rng.GammaAbove(w.Shape+float64(columns)/2, w.Min*rate)/rate, w.Min)
	if w.Fade > 0 && rng.Float64()*(1+w.Fade/next) > 1+w.Fade/current {
		return current
	}
	return next
}
