package family

import (
	"math"

	"bayesreg/core/varying"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

// parameter is a logit likelihood's own unknown. Updating it rewrites the likelihood.
type parameter interface {
	update(rng *random.Rand, eta []float64) (work float64)
	tune()
	value() float64
}

// useLogit completes a model whose chains each take a likelihood, and perhaps its parameter, from next.
func (m *Model) useLogit(next func() (*logit, parameter)) error {
	m.designWeights = m.relativeWeights()
	m.pilot = func(base *chainBase, _ Fitter) {
		likelihood, _ := next()
		likelihood.empirical(base.latent)
	}
	m.newChain = func(base *chainBase, _ int) Chain {
		likelihood, own := next()
		return newLogitChain(base, likelihood, own)
	}
	return m.checkFrequencies()
}

// logitChain mixes three exact moves: plain Pólya-Gamma augmentation, which is safe anywhere,
// calibrated augmentation, and a Metropolis step from a fixed Gaussian approximation. Between
// those steps it makes direct moves, which need no surrogate.
type logitChain struct {
	*chainBase
	proposer  linear.Proposer
	truth     *logit
	parameter parameter // nil if there is none

	now, next point
	logLik    float64 // of now, or NaN if it is not known
	work      float64

	moves                    mixture
	plain, calibrated, fixed move
	softened                 *logit
	reach                    float64
	approximation            quadratic
	expansionPoint           *expansionPoint
	curvature                []float64 // at the expansion point: the metric of distances
	direct                   []*scheduledMove
	stepWork                 float64 // since the last Tune
}

func newLogitChain(base *chainBase, truth *logit, own parameter) *logitChain {
	n := len(truth.shift)
	base.latent = base.newGaussianRows(false)
	c := &logitChain{
		chainBase: base, proposer: base.Sampler.(linear.Proposer), truth: truth, parameter: own,
		now: base.newPoint(), next: base.newPoint(), softened: newLogit(n), reach: firstReach,
		expansionPoint: newExpansionPoint(n), curvature: make([]float64, n),
		approximation: quadratic{base.newGaussianRows(true), make([]float64, n)},
	}
	c.plain = move{surrogate: augmented{truth, c.latent}, exact: true, inner: 1, chance: 0.2}
	c.calibrated = move{surrogate: augmented{c.softened, c.latent}, inner: 1, chance: 0.3}
	c.fixed = move{surrogate: c.approximation, inner: 1, chance: 0.5}
	c.moves = mixture{&c.plain, &c.calibrated, &c.fixed}
	c.start()
	c.direct = directMoves(c)
	return c
}

// Sweep implements Chain.
func (c *logitChain) Sweep() float64 {
	c.try(c.moves.pick(c.rng))
	c.stepWork += c.work
	for _, direct := range c.direct {
		if c.rng.Float64() < direct.chance {
			before := c.work
			direct.move()
			direct.work, direct.tries = direct.work+c.work-before, direct.tries+1
		}
	}
	c.expansionPoint.observe(c.truth, c.now.eta)
	work := c.work + c.average() // the prior's own averages are under the surrogates
	c.work = 0
	return work
}

func (c *logitChain) updateParameter() {
	if c.parameter != nil {
		c.work += c.parameter.update(c.rng, c.now.eta)
		c.logLik = math.NaN()
	}
}

// try tries one move, updates the parameter, and keeps the record of both.
func (c *logitChain) try(m *move) {
	before := c.work
	if m == &c.calibrated && c.parameter != nil {
		c.work += c.softened.calibrate(c.truth, c.expansionPoint, c.reach)
	}
	sweepWork := c.propose(m)
	accept, logLik := c.judge(m)
	if accept {
		m.accepted++
		m.distance += squaredDistance(c.now.eta, c.next.eta, c.curvature, c.approximation.gap)
	}
	c.finish(accept, logLik)
	c.updateParameter()
	m.tries, m.sweeps = m.tries+1, m.sweeps+float64(m.inner)
	m.sweepWork, m.otherWork = m.sweepWork+sweepWork, m.otherWork+c.work-before-sweepWork
}

// judge decides on the point that a move proposes, and returns its log likelihood if that took it.
func (c *logitChain) judge(m *move) (accept bool, logLik float64) {
	if m.exact {
		return true, math.NaN()
	}
	logLik = c.logLikelihood(c.next.eta)
	c.work += logitWork * float64(len(c.now.eta))
	return c.rng.Accept(logLik - c.currentLogLik() - m.logLikelihood(c.next.eta) + m.logLikelihood(c.now.eta)), logLik
}

// propose runs the prior on a move's surrogate, sets next, and returns the work of the sweeps.
func (c *logitChain) propose(m *move) (sweepWork float64) {
	rows, work := m.pose(c.rng, c.now.eta)
	if !m.exact {
		c.proposer.Save()
	}
	sweepWork, otherWork := c.step(&c.next, &c.now, rows, func(prior linear.Sampler) (work float64) {
		for range m.inner {
			work += prior.Sweep()
		}
		return work
	})
	c.work += work + sweepWork + otherWork
	return sweepWork
}

func (c *logitChain) finish(accept bool, logLik float64) {
	if accept {
		c.now, c.next, c.logLik = c.next, c.now, logLik
	} else {
		c.proposer.Restore()
		c.bound = nil
	}
}

func (c *logitChain) logLikelihood(eta []float64) float64 {
	c.work += 50 + logitWork*float64(len(eta))
	return c.truth.logLikelihood(eta)
}

func (c *logitChain) currentLogLik() float64 {
	if math.IsNaN(c.logLik) {
		c.logLik = c.logLikelihood(c.now.eta)
	}
	return c.logLik
}

// Unshrunk implements Chain.
func (c *logitChain) Unshrunk() (float64, []float64) { return c.now.intercept, c.now.forced }

// Effects implements Chain.
func (c *logitChain) Effects() varying.State { return c.now.effects }

// Extra implements Chain.
func (c *logitChain) Extra() float64 {
	if c.parameter == nil {
		return 0
	}
	return c.parameter.value()
}
