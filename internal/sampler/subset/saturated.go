package subset

import (
	"math"
	"slices"

	"bayesreg/internal/moves"

	"gonum.org/v1/gonum/stat/combin"
)

// maxSaturated is the most rows at which models that fit them all are proposed. With more, the usual
// priors on the model's size leave such models no mass.
const maxSaturated = 48

// largestSaturated returns the most terms that jumpSaturated proposes, or 0 if it is of no use here.
func (w *Walker) largestSaturated() int {
	n, p := w.model.problem.Dims()
	if w.Starts == nil || n > maxSaturated || 2*p < n {
		return 0
	}
	return min(len(w.terms.Columns), 2*n)
}

// jumpSaturated crosses between the modes and the models with about as many columns as rows. Any of
// those fits y, so none stands out as a mode, but they are so many that together they can outweigh the
// modes, while the sizes in between are far less probable. This is an independence step, whose proposal
// is half of the time a mode, and otherwise a random model of a random size.
func (w *Walker) jumpSaturated() {
	next := w.proposed.terms[:0]
	if w.rng.Coin() {
		next = append(next, w.modes[w.rng.IntN(len(w.modes))].terms...)
	} else {
		for size := w.rng.IntN(w.plan.saturated + 1); len(next) < size; {
			if term := w.rng.IntN(len(w.terms.Columns)); !slices.Contains(next, term) {
				next = append(next, term)
			}
		}
	}
	w.proposed.terms = next
	logRatio := w.logSaturatedProposal(w.in) - w.logSaturatedProposal(next)
	if math.IsInf(logRatio, -1) || !w.admits(w.in, next) || !w.fits(next) {
		return
	}
	moves.SaturatedJump.Count()
	w.mark(&w.current)
	noise := w.noiseToFollow()
	for _, term := range w.current.terms {
		if !slices.Contains(next, term) {
			logRatio += w.logOddsRemove(term)
			w.finishExit(term, true)
		}
	}
	for _, term := range next {
		if !w.has(term) && logRatio > math.Inf(-1) {
			w.refresh(term)
			logRatio += w.logOddsAdd(term, math.Inf(-1))
			w.finishEntry(term, logRatio > math.Inf(-1))
		}
	}
	w.decide(logRatio, noise)
}

// logSaturatedProposal returns the log probability of proposing a model, up to a constant.
func (w *Walker) logSaturatedProposal(terms []int) float64 {
	chance := 0.0
	if size := len(terms); size <= w.plan.saturated {
		chance = math.Exp(-combin.LogGeneralizedBinomial(float64(len(w.terms.Columns)), float64(size))) / float64(w.plan.saturated+1)
	}
	for _, mode := range w.modes {
		if sameTerms(mode.terms, terms) {
			chance += 1 / float64(len(w.modes))
		}
	}
	return math.Log(chance)
}
