package subset

import (
	"math"
	"slices"
)

const (
	maxLeaps = 32
	// leapReach is how much less probable, in logs, a model may be and still be worth a leap.
	leapReach = 10
	maxClimbs = 5
	noTerm    = -1
)

// A leap is two sets of terms that explain the same thing, such as two ways to write one sum.
// Every path of flips and swaps between them may pass through far less probable models.
type leap [2][]int

// leap exchanges one side of a known leap for the other, if the model holds just one of them.
func (w *Walker) leap() bool {
	sides := w.leaps[w.rng.IntN(len(w.leaps))]
	if w.has(sides[1][0]) {
		sides[0], sides[1] = sides[1], sides[0]
	}
	lacks := func(term int) bool { return !w.has(term) }
	if slices.ContainsFunc(sides[0], lacks) || slices.ContainsFunc(sides[1], w.has) {
		return false
	}
	if w.rng.Accept(w.replace(sides[0], sides[1])) {
		return true
	}
	w.replace(sides[1], sides[0])
	return false
}

// replace takes some terms out and puts others in, and returns the log posterior odds of that.
func (w *Walker) replace(leavers, newcomers []int) (odds float64) {
	for _, term := range leavers {
		odds += w.priceExit(term)
		w.finishExit(term, true)
	}
	for _, term := range newcomers {
		odds += w.priceEntry(term, math.Inf(-1))
		w.model.Commit()
		w.in = append(w.in, term)
	}
	return odds
}

// scout looks for leaps, for about that much work, and leaves the model as it was. From the
// nearest mode it bans one term after another, and sees where climbing then leads.
func (w *Walker) scout(work float64) {
	start, limit := slices.Clone(w.in), w.model.work+work
	w.climb(noTerm)
	mode := slices.Clone(w.in)
	w.rng.Shuffle(len(mode), func(a, b int) { mode[a], mode[b] = mode[b], mode[a] })
	for _, banned := range mode {
		w.replace([]int{banned}, nil)
		w.climb(banned)
		found := w.difference(mode)
		gap := w.replace(found[0], found[1]) // back at the mode
		beyondSwaps := len(found[0]) > 0 && len(found[0])+len(found[1]) > 2
		if gap < leapReach && beyondSwaps && !slices.ContainsFunc(w.leaps, found.equal) {
			w.leaps = append(w.leaps[max(len(w.leaps)+1-maxLeaps, 0):], found)
		}
		if w.model.work > limit {
			break
		}
	}
	back := w.difference(start)
	w.replace(back[0], back[1])
}

// climb makes every flip that raises the posterior, except of the banned term.
func (w *Walker) climb(banned int) {
	for climbs, moved := 0, true; moved && climbs < maxClimbs; climbs++ {
		moved = false
		for term := range w.terms.Columns {
			if w.has(term) {
				moved = w.finishExit(term, w.priceExit(term) > 0) || moved
			} else if term != banned {
				moved = w.finishEntry(term, w.priceEntry(term, 0) > 0) || moved
			}
		}
	}
}

// difference returns the terms that only the model holds, and those that only other holds.
func (w *Walker) difference(other []int) leap {
	sides := leap{
		slices.DeleteFunc(slices.Clone(w.in), func(term int) bool { return slices.Contains(other, term) }),
		slices.DeleteFunc(slices.Clone(other), w.has),
	}
	slices.Sort(sides[0])
	slices.Sort(sides[1])
	return sides
}

func (l leap) equal(other leap) bool {
	return slices.Equal(l[0], other[0]) && slices.Equal(l[1], other[1]) || slices.Equal(l[0], other[1]) && slices.Equal(l[1], other[0])
}
