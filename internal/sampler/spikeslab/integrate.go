package spikeslab

import (
	"math"
	"slices"

	"bayesreg/core/task"
	"bayesreg/internal/linear"
	"bayesreg/internal/memory"
	"bayesreg/internal/moves"
	"bayesreg/internal/random"
)

// The most selectable terms and columns, and the largest shape of the weight's Gamma, that Integrate takes.
const (
	MaxIntegrated        = 16
	MaxIntegratedColumns = 64
	MaxIntegratedShape   = 100
)

// Integration is the posterior of the models under a learnt weight, which is integrated out of each.
type Integration struct {
	*ModelPosterior
	models []marginal
}

// Integrate weighs every model of the data, under the point-mass spike. The slab must be
// P = weight·[(1 − w)G/n + wI], as that of a learnt weight is.
func (p *Posterior) Integrate(data func() linear.Problem, cores int) (*Integration, error) {
	count, columns := 1<<len(p.Terms.Columns), len(p.Terms.Of)
	meanSize := float64(columns+len(p.Terms.Always)) / 2
	if err := memory.Require(8*float64(count)*(24+meanSize*float64(columns+5)), "the posteriors of all models"); err != nil {
		return nil, err
	}
	g, mass := &Integration{&ModelPosterior{Posterior: p}, make([]marginal, count)}, make([]float64, count)
	batch := min(count, 64)
	p.Control.Begin(task.Tuning, count)
	err := task.Parallel(cores, count/batch, func(item int) {
		problem := data()
		for index := item * batch; index < (item+1)*batch; index++ {
			mass[index] = g.weigh(problem, index)
			p.Control.Advance(1)
		}
	})
	if err != nil {
		return nil, err
	}
	g.count(mass)
	return g, nil
}

// weigh prepares one model, and returns its log mass.
func (g *Integration) weigh(problem linear.Problem, index int) (logMass float64) {
	if !g.allows(index) {
		return math.Inf(-1)
	}
	columns, terms := slices.Clone(g.Terms.Always), 0
	for term, members := range g.Terms.Columns {
		if index>>term&1 == 1 {
			logMass += g.odds.ofTerm(term, terms)
			columns, terms = append(columns, members...), terms+1
		}
	}
	s, ok := newSpectrum(problem, g.Slab(), columns, g.Weight.Min)
	if !ok {
		return math.Inf(-1)
	}
	m := &g.models[index]
	*m = marginal{spectrum: s, noise: g.Noise, shape: g.Weight.Shape, rate: g.Weight.RateAt(len(columns)), floor: g.Weight.Min}
	if g.odds.rate != nil {
		logMass += g.odds.normaliser[len(columns)] - m.rate*m.floor
	}
	return logMass + m.integrate()
}

// integrated makes independent draws from an Integration: a model, its weight, σ and then β.
type integrated struct {
	*Integration
	rng           *random.Rand
	draw          sparseDraw
	mean          []float64 // the slab's, or nil
	beta, scratch []float64
}

// NewSampler starts a stream of draws.
func (g *Integration) NewSampler(rng *random.Rand) linear.Sampler {
	columns := len(g.Terms.Of)
	return &integrated{g, rng, g.newDraw(), g.Slab().Mean, make([]float64, columns), make([]float64, columns)}
}

// Bind does nothing: the sampler holds all that it needs of the data that were integrated.
func (s *integrated) Bind(linear.Problem) {}

// Sweep implements linear.Sampler.
func (s *integrated) Sweep() float64 {
	moves.Integrated.Count()
	m := &s.models[s.pick(s.rng)]
	excess, residual := m.draw(s.rng)
	s.draw.Global, s.draw.Sigma = m.floor+excess, s.Noise.Draw(s.rng, residual)
	beta := s.beta[:len(m.columns)]
	m.drawBeta(beta, s.scratch, s.rng, s.draw.Sigma, excess)
	if s.mean != nil {
		for i, j := range m.columns {
			beta[i] += s.mean[j]
		}
	}
	s.draw.set(m.columns, beta)
	return float64(300 + 20*len(beta))
}

// State implements linear.Sampler.
func (s *integrated) State() *linear.State { return &s.draw.State }
