package spikeslab

import (
	"math"

	"bayesreg/core/random"
)

// Weight is the prior on the slab's weight: Fixed if that is positive, else
// Gamma(Shape, Rate) cut off below Min.
type Weight struct {
	Fixed float64
	// A Rate of zero stands for 1/(2d), with d the number of columns in the model.
	Shape, Rate float64
	Min         float64
}

// RateAt returns the Gamma's rate in a model of that many columns.
func (w Weight) RateAt(columns int) float64 {
	if w.Rate > 0 {
		return w.Rate
	}
	return 1 / (2 * float64(max(columns, 1)))
}

// LogDensity returns the log density of log(weight) in a model of that many columns, up to a constant.
func (w Weight) LogDensity(logWeight float64, columns int) float64 {
	weight := math.Exp(logWeight)
	if weight < w.Min {
		return math.Inf(-1)
	}
	return w.Shape*logWeight - w.RateAt(columns)*weight
}

// draw returns the weight given energy = (β − mean)ᵀP(β − mean)/σ² at weight 1.
func (w Weight) draw(rng *random.Rand, columns int, energy float64) float64 {
	rate := w.RateAt(columns) + energy/2
	return max(rng.GammaAbove(w.Shape+float64(columns)/2, w.Min*rate)/rate, w.Min)
}
