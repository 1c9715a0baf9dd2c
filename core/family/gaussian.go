package family

import (
	"math"

	"bayesreg/core/design"
	"bayesreg/core/task"
)

// gaussian is y ~ N(η, σ²/weight), which is the design's own problem.
func gaussian(m *Model) error {
	m.Gaussian, m.HasSigma, m.response, m.designWeights = true, true, m.net(), m.Weights
	if m.Y != nil {
		m.inspect = func(x design.Source, _ []design.Term, control *task.Control) { m.mergeRepeats(x, control) }
	}
	m.newChain = func(base *link, _ int) Chain {
		base.Bind(base.block.Problem())
		return gaussianChain{base, make([]float64, len(base.block.Forced))}
	}
	return nil
}

type gaussianChain struct {
	*link
	forced []float64
}

// Unshrunk implements Chain. Beside centred columns, the intercept depends on σ alone.
func (c gaussianChain) Unshrunk() (intercept float64, forced []float64) {
	state := c.State()
	if c.intercept {
		intercept = state.Sigma * c.rng.NormFloat64() / math.Sqrt(c.design.Weight)
	}
	c.block.Draw(c.forced, c.rng, state.Beta, state.Sigma)
	return intercept, c.forced
}

// Extra implements Chain.
func (gaussianChain) Extra() float64 { return 0 }
