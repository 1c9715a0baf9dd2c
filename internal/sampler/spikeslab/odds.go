package spikeslab

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"bayesreg/internal/sampler/subset"
)

// Inclusion is the prior on which terms are in: independent, or sharing a Beta(A, B) rate.
type Inclusion struct {
	// Probability is by term, below 1, and nil for a shared rate.
	Probability []float64
	A, B        float64
}

// oddsTable holds the parts of p(γ)·p(weight | γ) that do not change, for all chains.
type oddsTable struct {
	terms  *subset.Terms
	byTerm []float64 // log odds of each term, or nil
	bySize []float64 // log odds of one more term, (A + k)/(B + q − k − 1), with k of q in
	// log p(weight | d columns) = normaliser[d] − rate[d]·weight + const. Nil if d does not matter.
	normaliser, rate []float64
}

func newOddsTable(terms *subset.Terms, inclusion Inclusion, weight Weight) *oddsTable {
	t := &oddsTable{terms: terms}
	for _, chance := range inclusion.Probability {
		t.byTerm = append(t.byTerm, math.Log(chance/(1-chance)))
	}
	if count := len(terms.Columns); t.byTerm == nil {
		for in := range min(count, subset.MaxSize+1) {
			t.bySize = append(t.bySize, math.Log((inclusion.A+float64(in))/(inclusion.B+float64(count-in-1))))
		}
	}
	if weight.Fixed == 0 && weight.Rate == 0 && !weight.HalfCauchy {
		widest := 0
		for _, columns := range terms.Columns {
			widest = max(widest, len(columns))
		}
		for d := range min(len(terms.Of), subset.MaxSize+widest) + 1 {
			rate := weight.RateAt(d)
			kept := mathext.GammaIncRegComp(weight.Shape, weight.Min*rate)
			t.normaliser, t.rate = append(t.normaliser, weight.Shape*math.Log(rate)-math.Log(kept)), append(t.rate, rate)
		}
	}
	return t
}

// ofTerm returns the log odds, in p(γ) alone, of adding term to a model of that many terms.
func (t *oddsTable) ofTerm(term, terms int) float64 {
	if t.byTerm != nil {
		return t.byTerm[term]
	}
	return t.bySize[terms]
}

// modelPrior is the prior on γ given a model's current weight.
type modelPrior struct {
	*oddsTable
	model *subset.Model
}

// logOdds is a subset.Prior's LogOdds.
func (p modelPrior) logOdds(term, terms, columns int) float64 {
	odds := p.ofTerm(term, terms)
	if p.rate != nil {
		more := columns + len(p.terms.Columns[term])
		odds += p.normaliser[more] - p.normaliser[columns] - (p.rate[more]-p.rate[columns])*p.model.Weight
	}
	return odds
}
