package subset

import (
	"math"
	"slices"

	"bayesreg/core/linear"
	"bayesreg/core/random"
)

// Walker moves a Model through its posterior. It flips each likely term in turn, lets the
// long tail of unlikely terms in and out by births and deaths, and exchanges terms, or sets
// of them, that stand in for each other.
type Walker struct {
	model *Model
	terms *Terms
	prior Prior
	rng   *random.Rand
	in    []int // the terms in the model
	leaps []leap
	plan  plan
	tally tally
	tuned bool
}

// NewWalker returns a walker that flips every term in each sweep until it is tuned.
func NewWalker(model *Model, terms *Terms, prior Prior, rng *random.Rand) *Walker {
	count := len(terms.Columns)
	first := firstPlan(count)
	// In one order, every chain would fall into the first of several modes, and they would agree.
	rng.Shuffle(len(first.core), func(a, b int) { first.core[a], first.core[b] = first.core[b], first.core[a] })
	return &Walker{model: model, terms: terms, prior: prior, rng: rng, plan: first, tally: tally{terms: make([]termTally, count)}}
}

// Load puts the model on the given columns, which are whole terms and all forced columns.
func (w *Walker) Load(problem linear.Problem, columns []int) {
	w.model.Load(problem, columns)
	w.in = w.in[:0]
	for _, j := range w.model.members {
		if term := w.terms.Of[j]; term != Forced && w.terms.Columns[term][0] == j {
			w.in = append(w.in, term)
		}
	}
}

// Sweep makes the planned passes. A backward sweep is the time reversal of a forward one.
func (w *Walker) Sweep(backward bool) {
	before := w.model.work
	for range w.plan.passes {
		w.pass(backward)
	}
	w.tally.work += w.model.work - before
}

func (w *Walker) pass(backward bool) {
	if backward {
		w.jump()
		for _, term := range slices.Backward(w.plan.core) {
			w.flip(term)
		}
	} else {
		for _, term := range w.plan.core {
			w.flip(term)
		}
		w.jump()
	}
	w.observe()
}

// jump makes the births, deaths and swaps of one sweep, in random order.
func (w *Walker) jump() {
	moves := w.plan.tailMoves + w.plan.swaps
	for range moves {
		before := w.model.work
		if w.rng.IntN(moves) < w.plan.swaps {
			w.tally.swaps.add(w.swap(), w.model.work-before)
		} else {
			w.tally.tail.add(w.birthOrDeath(), w.model.work-before)
		}
	}
}

func (w *Walker) has(term int) bool { return w.model.Has(w.terms.Columns[term][0]) }

// priceEntry returns the log posterior odds of adding term, as Model.PriceAdd does for floor.
// Follow it with finishEntry.
func (w *Walker) priceEntry(term int, floor float64) float64 {
	columns := w.terms.Columns[term]
	last := len(columns) - 1
	odds := w.prior.LogOdds(term, len(w.in), len(w.model.members))
	for _, j := range columns[:last] {
		odds += w.model.Add(j)
	}
	return odds + w.model.PriceAdd(columns[last], floor-odds)
}

func (w *Walker) finishEntry(term int, accept bool) bool {
	if accept {
		w.model.Commit()
		w.in = append(w.in, term)
		w.tally.terms[term].entries++
		return true
	}
	columns := w.terms.Columns[term]
	for _, j := range slices.Backward(columns[:len(columns)-1]) {
		w.model.Remove(j)
	}
	return false
}

// priceExit returns the log posterior odds of removing term. Follow it with finishExit.
func (w *Walker) priceExit(term int) float64 {
	columns := w.terms.Columns[term]
	odds := -w.prior.LogOdds(term, len(w.in)-1, len(w.model.members)-len(columns))
	for _, j := range columns[1:] {
		odds += w.model.PriceRemove(j)
		w.model.Remove(j)
	}
	return odds + w.model.PriceRemove(columns[0])
}

func (w *Walker) finishExit(term int, accept bool) bool {
	columns := w.terms.Columns[term]
	if accept {
		w.model.Remove(columns[0])
		w.in[slices.Index(w.in, term)] = w.in[len(w.in)-1]
		w.in = w.in[:len(w.in)-1]
		return true
	}
	for _, j := range columns[1:] {
		w.model.Add(j)
	}
	return false
}

// weigh returns the posterior odds of flipping term, and notes its conditional probability
// of being in. Follow it with finish.
func (w *Walker) weigh(term int) (odds float64, in bool) {
	const maxLogOdds = 700 // keeps the odds finite
	if in = w.has(term); in {
		odds = math.Exp(min(w.priceExit(term), maxLogOdds))
		w.tally.note(term, 1/(1+odds))
	} else {
		odds = math.Exp(min(w.priceEntry(term, math.Inf(-1)), maxLogOdds))
		w.tally.note(term, odds/(1+odds))
	}
	return odds, in
}

func (w *Walker) finish(term int, in, accept bool) {
	if in {
		w.finishExit(term, accept)
	} else {
		w.finishEntry(term, accept)
	}
}

// flip is a Metropolised Gibbs update (Liu 1996), made a little lazy so that a term at even
// odds does not alternate forever. At odds r it accepts with a(r) = r/(max(r, 1) + min(r, 1)/8),
// which keeps the balance a(r) = r·a(1/r).
func (w *Walker) flip(term int) {
	odds, in := w.weigh(term)
	w.finish(term, in, w.rng.Float64()*(max(odds, 1)+min(odds, 1)/8) < odds)
}

// birthOrDeath proposes a term of the tail in proportion to how often it has been wanted
// (Griffin, Łatuszyński and Steel 2021), or the removal of one that is in.
func (w *Walker) birthOrDeath() bool {
	living, chosen := 0, 0
	for _, term := range w.in {
		if w.plan.inTail(term) {
			living++
		}
	}
	if w.rng.Coin() {
		term := w.plan.tail[w.plan.births.Draw(w.rng)]
		if w.has(term) {
			return false
		}
		floor := math.Log(float64(living+1)*w.plan.appeal(term)/w.plan.tailAppeal) - w.rng.ExpFloat64()
		return w.finishEntry(term, w.priceEntry(term, floor) > floor)
	}
	if living == 0 {
		return false
	}
	for skip := w.rng.IntN(living); skip >= 0; chosen++ {
		if w.plan.inTail(w.in[chosen]) {
			skip--
		}
	}
	term := w.in[chosen-1]
	proposal := math.Log(float64(living) * w.plan.appeal(term) / w.plan.tailAppeal)
	return w.finishExit(term, w.rng.Accept(w.priceExit(term)+proposal))
}
