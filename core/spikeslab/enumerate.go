package spikeslab

import (
	"math"
	"slices"
	"sort"

	"bayesreg/core/linalg"
	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/subset"
	"bayesreg/core/task"
)

// MaxEnumerated is the most selectable terms that Enumerate takes.
const MaxEnumerated = 25

// branchTerms is how many terms one parallel branch of the enumeration varies.
const branchTerms = 14

// Enumeration is the probability of every model. Bit t of a model's index says that term t is in.
type Enumeration struct {
	*Posterior
	cumulative []float64
	inclusion  []float64 // by term
}

// Enumerate weighs every model of the data. The weight must be fixed.
func (p *Posterior) Enumerate(data func() linear.Problem, cores int) (*Enumeration, error) {
	count := len(p.Terms.Columns)
	varied := min(count, branchTerms)
	mass := make([]float64, 1<<count)
	p.Control.Begin(task.Tuning, len(mass)>>varied)
	err := task.Parallel(cores, len(mass)>>varied, func(branch int) {
		tree := modelTree{modelPrior{p.odds, p.newModel()}, mass}
		tree.model.Load(data(), p.Terms.Always)
		index, terms, logMass := branch<<varied, 0, 0.0
		for term := varied; term < count; term++ {
			if index>>term&1 == 1 {
				logMass += tree.add(term, terms)
				terms++
			}
		}
		tree.visit(index, varied, terms, logMass)
		p.Control.Advance(1)
	})
	if err != nil {
		return nil, err
	}
	peak := slices.Max(mass)
	for index := range mass {
		mass[index] -= peak
	}
	linalg.Exp(mass, mass)
	e := &Enumeration{p, mass, make([]float64, count)}
	sumByTerm(mass, e.inclusion)
	for index := 1; index < len(mass); index++ {
		mass[index] += mass[index-1]
	}
	for term, sum := range e.inclusion {
		e.inclusion[term] = min(sum/mass[len(mass)-1], 1)
	}
	return e, nil
}

// sumByTerm returns the total mass, and adds to each term the mass of the models that hold it.
func sumByTerm(mass, terms []float64) float64 {
	if len(terms) == 0 {
		return mass[0]
	}
	half, top := len(mass)/2, len(terms)-1
	with := sumByTerm(mass[half:], terms[:top])
	terms[top] += with
	return with + sumByTerm(mass[:half], terms[:top])
}

// modelTree reaches each model by adding one term to another.
type modelTree struct {
	modelPrior
	logMass []float64
}

func (t modelTree) add(term, terms int) float64 {
	change := t.LogOdds(term, terms, len(t.model.Members()))
	for _, j := range t.terms.Columns[term] {
		change += t.model.Add(j)
	}
	return change
}

// visit records the current model, and all that add terms numbered under below.
func (t modelTree) visit(index, below, terms int, logMass float64) {
	if math.IsInf(logMass, -1) {
		for offset := range 1 << below {
			t.logMass[index+offset] = logMass
		}
		return
	}
	t.logMass[index] = logMass
	for term, columns := range t.terms.Columns[:below] {
		if term == 0 && len(columns) == 1 { // half of all models are these leaves, which need only a price
			t.logMass[index|1] = logMass + t.LogOdds(0, terms, len(t.model.Members())) + t.model.PriceAdd(columns[0], math.Inf(-1))
			continue
		}
		t.visit(index|1<<term, term, terms+1, logMass+t.add(term, terms))
		for _, j := range slices.Backward(columns) {
			t.model.Remove(j)
		}
	}
}

// Exact makes independent draws from an Enumeration. It is bound only to the enumerated data.
type Exact struct {
	*Enumeration
	rng   *random.Rand
	model *subset.Model
	index int
	draw  sparseDraw
}

// NewSampler starts a stream of draws.
func (e *Enumeration) NewSampler(rng *random.Rand) *Exact {
	return &Exact{Enumeration: e, rng: rng, model: e.newModel(), draw: e.newDraw()}
}

// Bind implements linear.Sampler.
func (e *Exact) Bind(problem linear.Problem) {
	e.model.Load(problem, e.Terms.Always)
	e.index = 0
}

// Sweep implements linear.Sampler.
func (e *Exact) Sweep() float64 {
	u := (1 - e.rng.Float64()) * e.cumulative[len(e.cumulative)-1]
	index := sort.SearchFloat64s(e.cumulative, u)
	e.eachColumn(e.index&^index, e.model.Remove)
	e.eachColumn(index&^e.index, func(j int) { e.model.Add(j) })
	if e.index = index; e.model.Worn() {
		e.model.Factor()
	}
	e.draw.Sigma, e.draw.Global = e.model.DrawSigma(e.rng), e.model.Weight
	e.draw.set(e.model.Members(), e.model.DrawBeta(e.rng, e.draw.Sigma))
	return e.model.TakeWork()
}

func (e *Exact) eachColumn(terms int, do func(j int)) {
	for term, columns := range e.Terms.Columns {
		if terms>>term&1 == 1 {
			for _, j := range columns {
				do(j)
			}
		}
	}
}

// State implements linear.Sampler.
func (e *Exact) State() *linear.State { return &e.draw.State }

// Averages sets dst to the exact inclusion probabilities.
func (e *Exact) Averages(dst []float64) {
	e.spread(dst, func(term int) float64 { return e.inclusion[term] })
}

// Tune does nothing: there is nothing to adapt.
func (e *Exact) Tune() {}
