package spikeslab

import (
	"cmp"

	"bayesreg/internal/linear"
	"bayesreg/internal/sampler/subset"
)

// withTwins gives each column j of p a twin p + j, whose prior is the continuous spike.
// A model of the continuous spike is then a subset: one of each pair.
func withTwins(problem linear.Problem, slab subset.Slab, spikeRatio float64) (linear.Problem, subset.Slab) {
	p := len(slab.Diagonal)
	doubled := subset.Slab{Diagonal: make([]float64, 2*p), Coupling: slab.Coupling}
	for j, precision := range slab.Diagonal {
		doubled.Diagonal[j], doubled.Diagonal[p+j] = precision, spikeRatio*precision
	}
	if slab.Mean != nil {
		doubled.Mean = append(slab.Mean[:p:p], make([]float64, p)...)
	}
	doubled.Source = &twinPrior{twinMatrix{source: cmp.Or[linear.Crosser](slab.Source, problem), p: p}}
	return &twinProblem{problem, twinMatrix{source: problem, p: p}}, doubled
}

// twinMatrix gives a twin the entries of its original.
type twinMatrix struct {
	source    linear.Crosser
	p         int
	originals []int
}

func (t *twinMatrix) cross(j int, members []int, dst []float64) {
	t.originals = t.originals[:0]
	for _, member := range members {
		t.originals = append(t.originals, member%t.p)
	}
	t.source.Cross(j%t.p, t.originals, dst)
}

// twinProblem serves a subset.Model without a running fit.
type twinProblem struct {
	linear.Problem
	twinMatrix
}

func (t *twinProblem) XtX(j int) float64                         { return t.Problem.XtX(j % t.p) }
func (t *twinProblem) Xty(j int) float64                         { return t.Problem.Xty(j % t.p) }
func (t *twinProblem) Cross(j int, members []int, dst []float64) { t.cross(j, members, dst) }

// twinPrior leaves each spike independent of all else.
type twinPrior struct{ twinMatrix }

func (t *twinPrior) Cross(j int, members []int, dst []float64) {
	t.cross(j, members, dst)
	for i, member := range members {
		if max(j, member) >= t.p {
			dst[i] = 0
		}
	}
}
