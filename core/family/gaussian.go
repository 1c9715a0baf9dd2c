package family

import "math"

// gaussian is y ~ N(η, σ²/weight), which is the design's own problem.
func gaussian(m *Model) error {
	m.Gaussian, m.HasSigma, m.response, m.designWeights = true, true, m.net(), m.Weights
	m.newChain = func(base *link) Chain {
		base.Bind(base.design.Problem())
		return gaussianChain{base}
	}
	return nil
}

type gaussianChain struct{ *link }

// Intercept implements Chain. Beside centred columns, it depends on σ alone.
func (c gaussianChain) Intercept() float64 {
	if !c.intercept {
		return 0
	}
	return c.State().Sigma * c.rng.NormFloat64() / math.Sqrt(c.design.Weight)
}

// Extra implements Chain.
func (gaussianChain) Extra() float64 { return 0 }
