package subset

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// DrawSigma returns σ given the model.
func (m *Model) DrawSigma(rng *random.Rand) float64 { return m.Noise.Draw(rng, m.residual) }

// DrawBeta returns the members' coefficients given σ, β = Tᵀ(z + σe), valid until the next call on m.
func (m *Model) DrawBeta(rng *random.Rand, sigma float64) []float64 {
	k := len(m.members)
	for i, z := range m.z[:k] {
		m.spare[i] = z + sigma*rng.NormFloat64()
	}
	m.posterior.applyTrans(m.scratch[:k], m.spare[:k])
	m.spend(k, 5)
	return m.scratch[:k]
}

// Estimate returns the members' posterior mean, valid until the next call on m, and an estimate of σ.
func (m *Model) Estimate() (beta []float64, sigma float64) {
	k := len(m.members)
	m.posterior.applyTrans(m.scratch[:k], m.z[:k])
	m.spend(k, 1)
	return m.scratch[:k], math.Sqrt(0.5 / m.Noise.Slope(m.residual))
}

// Squares returns ‖β − mean‖² over some columns of the model, given the members' coefficients.
func (m *Model) Squares(beta []float64, columns []int) (sum float64) {
	for _, j := range columns {
		gap := beta[m.slots[j]-1]
		if m.Slab.Mean != nil {
			gap -= m.Slab.Mean[j]
		}
		sum += gap * gap
	}
	return sum
}

// Energy returns (β − mean)ᵀP(β − mean) at weight 1, and overwrites the members' coefficients beta.
func (m *Model) Energy(beta []float64) float64 {
	sum := 0.0
	for i, j := range m.members {
		if m.Slab.Mean != nil {
			beta[i] -= m.Slab.Mean[j]
		}
		sum += m.Slab.Diagonal[j] * beta[i] * beta[i]
	}
	if m.Slab.Coupling != 0 {
		product := m.spare[:len(beta)]
		linalg.Combine(product, m.coupled, m.stride, beta)
		sum += linalg.Dot(product, beta)
	}
	return max(sum, 0)
}
