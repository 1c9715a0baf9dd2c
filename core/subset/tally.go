package subset

// tally is what a walker has seen since it was last tuned.
type tally struct {
	sweeps      float64
	terms       []termTally
	tail, swaps moveTally
	cursor      int // the next term of the tail to survey
}

type termTally struct {
	sum, count float64 // of its conditional probabilities of being in
	sweepsIn   float64
}

type moveTally struct{ tried, accepted, work float64 }

func newTally(terms int) tally { return tally{terms: make([]termTally, terms)} }

func (t *tally) note(term int, probability float64) {
	t.terms[term].sum += probability
	t.terms[term].count++
}

func (t *moveTally) add(accepted bool, work float64) {
	t.tried++
	t.work += work
	if accepted {
		t.accepted++
	}
}

// observe ends a sweep. It surveys the next few terms of the tail, in a fixed order: births
// choose terms by the state, so their odds would give a biased average.
func (w *Walker) observe() {
	w.tally.sweeps++
	for _, term := range w.in {
		w.tally.terms[term].sweepsIn++
	}
	for range (w.plan.tailMoves + 7) / 8 {
		w.tally.cursor = (w.tally.cursor + 1) % len(w.plan.tail)
		w.survey(w.plan.tail[w.tally.cursor])
	}
}

func (w *Walker) survey(term int) {
	_, in := w.weigh(term)
	w.finish(term, in, false)
}

// Probability returns a term's inclusion probability, over the sweeps since the last Tune.
// It is the average conditional probability (Rao-Blackwellised), unless the term was in
// the model for more sweeps than it was weighed, when the share of those sweeps says more.
func (w *Walker) Probability(term int) float64 {
	seen := &w.tally.terms[term]
	if seen.sweepsIn > max(seen.count, rareShare*w.tally.sweeps) {
		return seen.sweepsIn / w.tally.sweeps
	}
	if seen.count == 0 {
		w.survey(term)
	}
	return seen.sum / seen.count
}

// rareShare is the share of sweeps under which a term's visits are too few to count on.
const rareShare = 0.002
