package family

import (
	"math"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/core/varying"
)

// gaussian is y ~ N(η, σ²/weight), which is the design's own problem.
func gaussian(m *Model) error {
	m.Gaussian, m.HasSigma, m.response, m.designWeights = true, true, m.net(), m.Weights
	if m.Y != nil {
		m.inspect = func(x design.Source, _ []design.Term, control *task.Control) { m.mergeRepeats(x, control) }
	}
	m.newChain = func(base *chainBase, _ int) Chain {
		if base.varying != nil {
			return newGroupedChain(m, base)
		}
		base.Bind(base.block.Problem())
		return gaussianChain{base, make([]float64, len(base.block.Forced))}
	}
	return nil
}

type gaussianChain struct {
	*chainBase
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

// Effects implements Chain.
func (gaussianChain) Effects() varying.State { return varying.State{} }

// groupedChain is the Gaussian family with varying effects. Its weights never change, but each
// term's response is net of the other terms.
type groupedChain struct{ latentChain }

func newGroupedChain(m *Model, base *chainBase) Chain {
	base.latent, base.reversible = base.newGaussianRows(true), false
	for i := range base.latent.weights {
		base.latent.weights[i] = m.weight(i)
	}
	m.scaleResponse(base.latent)
	c := &groupedChain{latentChain{base, base.newPoint()}}
	c.Sweep()
	return c
}

// Sweep implements Chain.
func (c *groupedChain) Sweep() float64 { return c.sweepPrior() }

// Extra implements Chain.
func (*groupedChain) Extra() float64 { return 0 }
