package linear

import (
	"math"

	"bayesreg/core/random"
)

// Noise is the law of σ before any coefficient explains y: 1/σ² ~ Gamma(DF/2, rate Squares/2)
// once the residual sum of squares is added to Squares.
type Noise struct {
	// Known fixes σ = 1, as likelihoods without a scale do. The other fields are then unused.
	Known bool
	// DF is m = n − intercept + ν.
	DF float64
	// Squares is the prior sum of squares s, which is positive.
	Squares float64
}

// LogRatio returns the change in log likelihood, with σ integrated out, when the
// residual sum of squares falls from residual to residual − gain.
func (n Noise) LogRatio(residual, gain float64) float64 {
	if n.Known {
		return gain / 2
	}
	total := n.Total(residual)
	return -n.DF / 2 * math.Log1p(-min(gain, total-n.Squares)/total)
}

// Total returns s + residual. Rounding can leave a perfect fit's residual below zero.
func (n Noise) Total(residual float64) float64 {
	return n.Squares + max(residual, 0)
}

// Draw returns σ given the residual sum of squares.
func (n Noise) Draw(rng *random.Rand, residual float64) float64 {
	if n.Known {
		return 1
	}
	return math.Sqrt(n.Total(residual) / (2 * rng.Gamma(n.DF/2)))
}
