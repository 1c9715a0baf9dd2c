package spikeslab

import (
	"math"
	"math/bits"
	"slices"

	"bayesreg/core/task"
	"bayesreg/internal/linear"
	"bayesreg/internal/memory"
	"bayesreg/internal/sampler/subset"
)

// MaxEnumerated is the most selectable terms that Enumerate takes.
const MaxEnumerated = 25

// branchTerms is how many terms one parallel branch of the enumeration varies.
const branchTerms = 14

// Enumeration is the posterior of the models under a fixed weight.
type Enumeration struct {
	*ModelPosterior
	spikeRatio float64
	// choices lists, by term, the columns that a model has if it is out and if it is in.
	choices [][2][]int
}

// Enumerate weighs every model of the data. The weight must be fixed. The spike is that of
// NewContinuous, or a point mass if spikeRatio is 0.
func (p *Posterior) Enumerate(data func() linear.Problem, spikeRatio float64, cores int) (*Enumeration, error) {
	count := len(p.Terms.Columns)
	if err := memory.Require(8*math.Exp2(float64(count)), "the probabilities of all models"); err != nil {
		return nil, err
	}
	mass := slices.Repeat([]float64{math.Inf(-1)}, 1<<count)
	e := &Enumeration{&ModelPosterior{Posterior: p}, spikeRatio, make([][2][]int, count)}
	for term, columns := range p.Terms.Columns {
		e.choices[term][1] = columns
		for _, j := range columns {
			if spikeRatio > 0 {
				e.choices[term][0] = append(e.choices[term][0], len(p.Terms.Of)+j)
			}
		}
	}
	varied := min(count, branchTerms)
	p.Control.Begin(task.Tuning, len(mass)>>varied)
	err := task.Parallel(cores, len(mass)>>varied, func(branch int) {
		modelTree{e, e.load(data()), mass}.visit(branch<<varied, count, varied, 0)
		p.Control.Advance(1)
	})
	if err != nil {
		return nil, err
	}
	e.count(mass)
	return e, nil
}

// load returns the model of the forced columns.
func (e *Enumeration) load(problem linear.Problem) *subset.Model {
	slab, columns := e.Slab(), slices.Clone(e.Terms.Always)
	if e.spikeRatio > 0 {
		problem, slab = withTwins(problem, slab, e.spikeRatio)
		for j, term := range e.Terms.Of {
			if term == subset.Never {
				columns = append(columns, len(e.Terms.Of)+j)
			}
		}
	}
	model := e.newModel(slab)
	model.Load(problem, columns)
	return model
}

// modelTree reaches each model by choosing for one term after another.
type modelTree struct {
	*Enumeration
	model   *subset.Model
	logMass []float64
}

// visit records every model that agrees with index on all terms but the first undecided. It
// leaves out the choices that differ from index on any term from fixed up.
func (t modelTree) visit(index, undecided, fixed int, logMass float64) {
	if undecided == 0 {
		t.logMass[index] = logMass
		return
	}
	term := undecided - 1
	for in, columns := range t.choices[term] {
		if term >= fixed && index>>term&1 != in {
			continue
		}
		chosen, mass := index|in<<term, logMass
		if in == 1 {
			mass += t.odds.ofTerm(term, bits.OnesCount(uint(index>>undecided)))
		}
		if term == 0 && len(columns) == 1 { // a leaf needs only its Bayes factor
			t.logMass[chosen] = mass + t.model.LogBayesFactorAdd(columns[0], math.Inf(-1))
			continue
		}
		for _, j := range columns {
			mass += t.model.Add(j)
		}
		if mass > math.Inf(-1) {
			t.visit(chosen, term, fixed, mass)
		}
		for _, j := range slices.Backward(columns) {
			t.model.Remove(j)
		}
	}
}
