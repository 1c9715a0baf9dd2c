package spikeslab

import (
	"bayesreg/internal/linear"
	"bayesreg/internal/moves"
	"bayesreg/internal/random"
	"bayesreg/internal/sampler/subset"
)

// enumerated makes independent draws from an Enumeration. It is bound only to the enumerated data.
type enumerated struct {
	*Enumeration
	rng   *random.Rand
	model *subset.Model
	index int
	state linear.State
}

// NewSampler starts a stream of draws.
func (e *Enumeration) NewSampler(rng *random.Rand) linear.Sampler {
	return &enumerated{Enumeration: e, rng: rng, state: e.newDraw().State}
}

// Bind implements linear.Sampler.
func (e *enumerated) Bind(problem linear.Problem) {
	e.model, e.index = e.load(problem), 0
	for _, choice := range e.choices {
		for _, j := range choice[0] {
			e.model.Add(j)
		}
	}
}

// Sweep implements linear.Sampler.
func (e *enumerated) Sweep() float64 {
	moves.Enumerated.Count()
	index := e.pick(e.rng)
	// All removals come first, since the union of two models may be singular.
	e.eachChange(e.index, index, e.model.Remove)
	e.eachChange(index, e.index, func(j int) { e.model.Add(j) })
	if e.index = index; e.model.Worn() {
		e.model.Factor()
	}
	e.state.Sigma, e.state.Global = e.model.DrawSigma(e.rng), e.model.Weight
	clear(e.state.Beta)
	clear(e.state.Included)
	for i, beta := range e.model.DrawBeta(e.rng, e.state.Sigma) {
		if j, p := e.model.Members()[i], len(e.state.Beta); j < p {
			e.state.Beta[j], e.state.Included[j] = beta, 1
		} else {
			e.state.Beta[j-p] = beta
		}
	}
	return e.model.TakeWork()
}

// eachChange visits the columns that the model index has and the other lacks.
func (e *enumerated) eachChange(index, other int, visit func(j int)) {
	for term := range e.choices {
		if (index^other)>>term&1 == 1 {
			for _, j := range e.choices[term][index>>term&1] {
				visit(j)
			}
		}
	}
}

// State implements linear.Sampler.
func (e *enumerated) State() *linear.State { return &e.state }
