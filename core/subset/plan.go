package subset

import (
	"math"

	"bayesreg/core/random"
)

// coreProbability is the inclusion probability above which a term is flipped in every pass.
const coreProbability = 0.03

// plan is how a walker spends a sweep.
type plan struct {
	probability []float64 // by term, as far as is known; nil before the first Tune
	core, tail  []int
	inTail      []bool
	// Births and swaps propose a term in proportion to its appeal.
	appeal           []float64
	tailAppeal       float64
	births, swapIn   random.Alias
	tailMoves, swaps int // in each pass
	passes           int
}

func firstPlan(terms int) plan {
	p := plan{passes: 1, core: make([]int, terms), inTail: make([]bool, terms), appeal: make([]float64, terms)}
	for term := range terms {
		p.core[term], p.appeal[term] = term, 1
	}
	if terms > 1 {
		p.swapIn, p.swaps = random.NewAlias(p.appeal), (terms+3)/4
	}
	return p
}

// Tune plans the sweeps to come from those since the last Tune. If the caller spends otherWork
// between sweeps, a sweep may spend as much, so far as its slowest term can use it.
func (w *Walker) Tune(otherWork float64) {
	count := len(w.terms.Columns)
	if count > 1 {
		w.plan = newPlan(w.estimate())
		w.plan.budget(&w.tally)
		w.plan.passes = int(max(1, min(otherWork*w.tally.passes/(w.tally.work+1), w.tally.slowest())))
	}
	w.tally = newTally(count)
}

// estimate returns inclusion probabilities that err on the side of visiting a term.
func (w *Walker) estimate() []float64 {
	probability := w.standIns()
	for term, standIn := range probability {
		probability[term] = max(w.Probability(term), min(standIn, 1)/4)
		if w.plan.probability != nil {
			probability[term] = 0.7*probability[term] + 0.3*w.plan.probability[term]
		}
	}
	return probability
}

func newPlan(probability []float64) plan {
	count := len(probability)
	p := plan{passes: 1, probability: probability, inTail: make([]bool, count), appeal: make([]float64, count)}
	// A third of the appeal is spread evenly, so that no term is out of reach.
	even := (p.uncertainty() + 0.01) / float64(2*count)
	var tailAppeal []float64
	for term, chance := range probability {
		p.appeal[term] = chance*(1-chance) + even
		if p.inTail[term] = chance < coreProbability; p.inTail[term] {
			p.tail = append(p.tail, term)
			tailAppeal = append(tailAppeal, p.appeal[term])
			p.tailAppeal += p.appeal[term]
		} else {
			p.core = append(p.core, term)
		}
	}
	p.births, p.swapIn = random.NewAlias(tailAppeal), random.NewAlias(p.appeal)
	return p
}

// uncertainty returns the total variance of the indicators.
func (p *plan) uncertainty() float64 {
	sum := 0.0
	for _, chance := range p.probability {
		sum += chance * (1 - chance)
	}
	return sum
}

// budget sizes the random moves, so that a pass renews the tail's members about once.
func (p *plan) budget(seen *tally) {
	if len(p.tail) > 0 {
		living := 0.0
		for _, term := range p.tail {
			living += p.probability[term]
		}
		acceptance := (seen.tail.accepted + 1) / (seen.tail.tried + 4)
		p.tailMoves = int(math.Ceil(min(2*living/acceptance, 4+40*living, float64(len(p.tail))))) + 1
	}
	acceptance := (seen.swaps.accepted + 1) / (seen.swaps.tried + 4)
	p.swaps = int(min(p.uncertainty()/(4*acceptance), float64(len(p.core)+p.tailMoves)/3)) + 1
}
