package subset

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

// Shift makes the model that of β − s, where the problem's running fit is Xs: the response is
// y − Xs, and mean is the slab's less s. The noise must have seen s, as a draw from its prior.
func (m *Model) Shift(mean []float64, noise linear.Noise) {
	m.Slab.Mean, m.Background, m.Noise = mean, true, noise
	m.Respond()
}

// ownNoise returns the root of R without the background, which depends on the members alone.
func (m *Model) ownNoise() float64 {
	mean := m.Slab.Mean
	m.Slab.Mean, m.Background = nil, false
	m.Respond()
	squares := max(m.residual, 0) + RankTolerance*m.total
	m.Shift(mean, m.Noise)
	return math.Sqrt(squares)
}

// Scaling is R as a function of a factor c on the running fit f: the response is y − cf.
type Scaling struct{ yy, yf, ff float64 }

// Scaling returns that function, with the members integrated out. Background must be off.
func (m *Model) Scaling() Scaling {
	k := len(m.members)
	products, image := m.scratch[:k], m.spare[:k]
	for i, j := range m.members {
		products[i] = m.problem.Xtf(j)
	}
	m.posterior.apply(image, products)
	_, yf, ff := m.problem.Sums()
	m.work += float64(k) * m.costs.Xtf
	yy, ff := max(m.residual, 0), max(ff-linalg.Dot(image, image), 0)
	bound := math.Sqrt(yy * ff) // past it, which rounding can reach, R would fall below zero
	return Scaling{yy, min(max(yf-linalg.Dot(m.z[:k], image), -bound), bound), ff}
}

// At returns R at the factor c.
func (s Scaling) At(c float64) float64 { return s.yy + c*(c*s.ff-2*s.yf) }

// By returns the function for the fit cf.
func (s Scaling) By(c float64) Scaling { return Scaling{s.yy, c * s.yf, c * c * s.ff} }

// Signal returns how far R falls at the best factor, which is the same for any multiple of f.
func (s Scaling) Signal() float64 { return s.yf * s.yf / max(s.ff, math.SmallestNonzeroFloat64) }

// NoiseFactor draws a factor for σ and the coefficients of f together. With those
// coefficients held fixed instead, each would pin σ as a row of data does.
func (s Scaling) NoiseFactor(rng *random.Rand, noise linear.Noise, sigma float64) float64 {
	if noise.Known {
		return 1
	}
	width := 3 / math.Sqrt(2*noise.DF+s.ff/(sigma*sigma)) // ff/σ² is the same all along the move
	return math.Exp(rng.Slice(0, width, func(x float64) float64 {
		c := math.Exp(x)
		return -noise.DF*x - noise.Total(s.At(c))/(2*sigma*sigma*c*c)
	}))
}
