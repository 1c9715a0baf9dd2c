package spikeslab

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"bayesreg/core/random"
	"bayesreg/core/subset"
)

// Inclusion is the prior on which terms are in: independent, or sharing a Beta(A, B) rate.
type Inclusion struct {
	// Probability is by term, below 1, and nil for a shared rate.
	Probability []float64
	A, B        float64
}

// Weight is the prior on the slab's weight: Fixed if that is positive, else
// Gamma(Shape, Rate) cut off below Min.
type Weight struct {
	Fixed float64
	// A Rate of zero stands for 1/(2d), with d the number of columns in the model.
	Shape, Rate float64
	Min         float64
}

// RateAt returns the Gamma's rate in a model of that many columns.
func (w Weight) RateAt(columns int) float64 {
	if w.Rate > 0 {
		return w.Rate
	}
	return 1 / (2 * float64(max(columns, 1)))
}

// LogDensity returns the log density of log(weight) in a model of that many columns, up to a constant.
func (w Weight) LogDensity(logWeight float64, columns int) float64 {
	weight := math.Exp(logWeight)
	if weight < w.Min {
		return math.Inf(-1)
	}
	return w.Shape*logWeight - w.RateAt(columns)*weight
}

// draw returns the weight given energy = (β − mean)ᵀP(β − mean)/σ² at weight 1.
func (w Weight) draw(rng *random.Rand, columns int, energy float64) float64 {
	rate := w.RateAt(columns) + energy/2
	return max(rng.GammaAbove(w.Shape+float64(columns)/2, w.Min*rate)/rate, w.Min)
}

// oddsTable holds the parts of p(γ)·p(weight | γ) that do not change, for all chains.
type oddsTable struct {
	terms  *subset.Terms
	byTerm []float64 // log odds of each term, or nil
	bySize []float64 // log odds of one more term, by the number of terms in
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
	if weight.Fixed == 0 && weight.Rate == 0 {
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

// modelPrior is the prior on γ given a model's current weight.
type modelPrior struct {
	*oddsTable
	model *subset.Model
}

func (p modelPrior) LogOdds(term, terms, columns int) float64 {
	var odds float64
	if p.byTerm != nil {
		odds = p.byTerm[term]
	} else {
		odds = p.bySize[terms]
	}
	if p.rate != nil {
		more := columns + len(p.terms.Columns[term])
		odds += p.normaliser[more] - p.normaliser[columns] - (p.rate[more]-p.rate[columns])*p.model.Weight
	}
	return odds
}
