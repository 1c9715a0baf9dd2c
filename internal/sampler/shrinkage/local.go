package shrinkage

import "bayesreg/internal/random"

// Local is the prior of a local variance λ², which is what tells one shrinkage prior from another.
type Local interface {
	// Draw returns λ² from the prior.
	Draw(rng *random.Rand) float64
	// Update moves λ² by a reversible step, given that a N(0, λ²) value has the square z2.
	Update(rng *random.Rand, lambda2, z2 float64) float64
	// LogDensity returns the sum of the log densities of log(factor·λ²) over the given λ².
	// Unless the prior is Spiky, it may leave out what does not depend on factor.
	LogDensity(lambda2 []float64, factor, logFactor float64) float64
}
