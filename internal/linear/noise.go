package linear

import (
	"math"

	"bayesreg/internal/random"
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
	return -n.DF / 2 * math.Log(max(total-gain, n.Squares)/total)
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

// Slope returns the gain in log likelihood per unit fall of the residual sum of squares.
func (n Noise) Slope(residual float64) float64 {
	if n.Known {
		return 0.5
	}
	return n.DF / (2 * n.Total(residual))
}

// LogLikelihood returns the log likelihood of a residual sum of squares, with σ integrated
// out, up to a constant.
func (n Noise) LogLikelihood(residual float64) float64 {
	if n.Known {
		return -residual / 2
	}
	return -n.DF / 2 * math.Log(n.Total(residual))
}

// Given returns the law of σ after seeing count more N(0, σ²) values with that sum of squares.
func (n Noise) Given(count int, squares float64) Noise {
	n.DF += float64(count)
	n.Squares += squares
	return n
}
