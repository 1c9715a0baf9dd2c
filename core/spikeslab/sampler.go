package spikeslab

import (
	"math"

	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/subset"
)

// Sampler is a collapsed sampler for the point-mass spike. A sweep walks among models with
// β and σ integrated out, draws both given the model, and draws the weight given them.
type Sampler struct {
	*Posterior
	rng     *random.Rand
	problem linear.Problem
	model   *subset.Model
	walker  *subset.Walker
	loaded  bool // whether the model is on the bound problem and the draw's members

	draw   sparseDraw
	energy float64 // (β − mean)ᵀP(β − mean)/σ² at weight 1
	saved  position
	// mean is the slab's own, or nil, and stretched is room for β − mean.
	mean, stretched []float64
}

// NewSampler starts a chain from the smallest model, at a random weight.
func (p *Posterior) NewSampler(rng *random.Rand) *Sampler {
	s := &Sampler{Posterior: p, rng: rng, model: p.newModel(p.Slab()), draw: p.newDraw()}
	s.mean = s.model.Slab.Mean
	s.walker = subset.NewWalker(s.model, p.Terms, modelPrior{p.odds, s.model}, rng)
	s.draw.set(p.Terms.Always, make([]float64, len(p.Terms.Always)))
	s.draw.Global, s.energy = p.Weight.Fixed, float64(len(p.Terms.Always))
	if p.Weight.Fixed == 0 {
		s.draw.Global = max(math.Exp(rng.NormFloat64()), p.Weight.Min)
	}
	return s
}

// Bind implements linear.Sampler.
func (s *Sampler) Bind(problem linear.Problem) { s.problem, s.loaded = problem, false }

// ready brings the model up to date with the bound problem and the draw.
func (s *Sampler) ready() {
	stale := s.model.Weight != s.draw.Global || s.model.Worn()
	s.model.Weight = s.draw.Global
	switch {
	case !s.loaded:
		s.walker.Load(s.problem, s.draw.members)
		s.loaded = true
	case stale:
		s.model.Factor()
	}
}

// backward tosses for the direction of a sweep, which makes the sweep reversible.
func (s *Sampler) backward() bool { return !s.Directed && s.rng.Coin() }

// Sweep implements linear.Sampler.
func (s *Sampler) Sweep() float64 {
	if s.backward() {
		s.drawWeight()
		s.drawModel(true)
	} else {
		s.drawModel(false)
		s.drawWeight()
	}
	return s.model.TakeWork()
}

func (s *Sampler) drawModel(backward bool) {
	s.ready()
	s.walker.Sweep(backward)
	s.draw.Sigma = s.model.DrawSigma(s.rng)
	s.drawBeta()
}

func (s *Sampler) drawBeta() {
	beta := s.model.DrawBeta(s.rng, s.draw.Sigma)
	s.draw.set(s.model.Members(), beta)
	if s.Weight.Fixed == 0 || !s.Directed {
		s.energy = s.model.Energy(beta) / (s.draw.Sigma * s.draw.Sigma)
	}
}

func (s *Sampler) drawWeight() {
	if s.Weight.Fixed == 0 {
		s.draw.Global = s.Weight.draw(s.rng, len(s.draw.members), s.energy)
	}
}

// Tune implements linear.Sampler.
func (s *Sampler) Tune() {
	s.ready()
	s.walker.Tune(0)
}

// State implements linear.Sampler.
func (s *Sampler) State() *linear.State { return &s.draw.State }

// Averages implements linear.Sampler.
func (s *Sampler) Averages(dst []float64) {
	s.ready()
	s.spread(dst, s.walker.Probability)
}
