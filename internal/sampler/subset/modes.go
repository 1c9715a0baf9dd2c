package subset

import (
	"cmp"
	"math"
	"slices"
)

const (
	// reach is how much less probable, in logs, a mode may be and still be worth a jump.
	reach     = 10
	maxClimbs = 5
	// margin is the log odds by which a term must earn its place in a mode. Flips see to the weaker ones.
	margin = 2
	// Random restarts are made among up to restartTerms terms, and end after patience of them
	// find nothing new, or once they have had restartWork beyond their share.
	restartTerms, patience, restartWork = 64, 3, 1e5
	// linkedModes is how many of the best modes are linked to each other, and not only to the chain's own.
	linkedModes = 8
	noTerm      = -1
)

// modeSearch is one look for modes. Its first is the one nearest to the chain.
type modeSearch struct {
	*Walker
	modes []*point
	best  *point
}

// findModes climbs from many starts, and learns the jumps between the modes that it reaches. Beyond
// the prior's own starts it spends about that much work. It leaves the model as it was, unless
// some mode is so much better that the chain should start again from there.
func (w *Walker) findModes(work float64) {
	var start point
	if w.here(&start); math.IsNaN(start.logMass - start.logMass) {
		return
	}
	w.climb(noTerm)
	home := new(point)
	w.here(home)
	s := modeSearch{w, []*point{home}, home}
	for _, start := range w.Starts {
		terms := w.terms.Holding(start.Columns)
		s.try(terms, nil)
		s.tryBesideHome(terms)
	}
	if w.Starts != nil && len(w.terms.Columns) <= restartTerms {
		// Restarts find modes by chance, so those of the last search are kept.
		for _, mode := range w.modes {
			s.try(mode.terms, mode)
		}
		s.restartAtRandom(w.model.work + restartWork + work)
	}
	s.exploreHome(w.model.work + work)
	s.link()
	if s.best.logMass > home.logMass+reach {
		w.visit(s.best)
	} else {
		w.visit(&start)
	}
}

// try climbs from a model, at the scales of an earlier mode or else with its coefficients unshrunk
// at first, since terms that cancel need huge ones. It reports whether it found a new mode.
func (s *modeSearch) try(terms []int, earlier *point) bool {
	from := point{terms: terms, weight: s.modes[0].weight}
	switch {
	case !s.fits(terms):
		return false
	case earlier != nil:
		from = *earlier
	case s.Local != nil:
		from.weight, from.precisions = flatPrecision, slices.Repeat([]float64{flatPrecision}, len(terms))
	case s.Scales != nil:
		from.weight = flatPrecision
	}
	if s.visit(&from); s.model.singular {
		return false
	}
	s.prune()
	var pruned point
	if s.here(&pruned); !s.isNew(&pruned) {
		return false
	}
	s.collapse(&pruned)
	// Climbing visits every term, which is only worth it if there are few, or from a good model.
	if len(s.terms.Columns) > restartTerms && !(pruned.logMass > s.best.logMass-2*reach) {
		return false
	}
	s.climb(noTerm)
	return s.note()
}

func (s *modeSearch) tryBesideHome(terms []int) {
	home := s.modes[0].terms
	if added := slices.DeleteFunc(slices.Clone(terms), func(term int) bool { return slices.Contains(home, term) }); len(added) > 0 {
		s.try(append(added, home...), nil)
	}
}

// collapse drops, from a point far below the best, the sets of new terms that only hold each other in.
func (s *modeSearch) collapse(p *point) {
	const mostTried = 12
	added := between(p, s.modes[0])[0].terms
	for i := 0; i < len(added) && len(added) <= mostTried && p.logMass < s.best.logMass-reach; i++ {
		if s.has(added[i]) {
			var without point
			s.remove(added[i])
			s.prune()
			if s.here(&without); without.logMass > p.logMass {
				*p = without
			}
			s.visit(p)
		}
	}
}

// restartAtRandom tries models of every size, down from as large as the rows allow, until the work reaches limit.
func (s *modeSearch) restartAtRandom(limit float64) {
	n, _ := s.model.problem.Dims()
	count := len(s.terms.Columns)
	for left := patience; left > 0 && s.model.work < limit; left-- {
		size := 1 + max(s.rng.IntN(count), s.rng.IntN(count))
		if s.try(s.terms.Complete(s.rng.Perm(count)[:min(size, max(n-2, 1))]), nil) {
			left = patience*len(s.modes) + 1
		}
	}
}

// exploreHome bans one term of the nearest mode after another, and offers it each term that heredity
// keeps out, with the lower ones, until the work reaches limit.
func (s *modeSearch) exploreHome(limit float64) {
	home := s.modes[0]
	inHome := func(term int) bool { return slices.Contains(home.terms, term) }
	changes := slices.Clone(home.terms)
	for term := range s.terms.lower {
		if !s.terms.Supported(term, inHome) {
			changes = append(changes, term)
		}
	}
	s.rng.Shuffle(len(changes), func(a, b int) { changes[a], changes[b] = changes[b], changes[a] })
	for i := 0; i < len(changes) && (i == 0 || s.model.work < limit); i++ {
		if term := changes[i]; !inHome(term) {
			s.try(s.terms.Complete(append(slices.Clone(home.terms), term)), nil)
		} else {
			s.visit(home)
			s.remove(term)
			s.climb(term)
			s.note()
		}
	}
}

func (s *modeSearch) isNew(p *point) bool {
	return !slices.ContainsFunc(s.modes, func(mode *point) bool {
		jump := between(p, mode)
		return jump.size() == 0
	})
}

// note keeps the current point, and reports whether it is a new mode within reach.
func (s *modeSearch) note() bool {
	p := new(point)
	if s.here(p); !(p.logMass > s.best.logMass-reach) || math.IsInf(p.logMass, 1) || !s.isNew(p) {
		return false
	}
	if s.modes = append(s.modes, p); p.logMass > s.best.logMass {
		s.best = p
	}
	return true
}

// link learns the jumps from every mode to the nearest, and among the best. Those come last, so
// that they are the last to be forgotten.
func (s *modeSearch) link() {
	home := s.modes[0]
	slices.SortStableFunc(s.modes, func(a, b *point) int { return cmp.Compare(b.logMass, a.logMass) })
	for i, mode := range slices.Backward(s.modes) {
		s.learn(between(home, mode))
		for k := 0; k < i && i < linkedModes && mode.logMass > s.best.logMass-reach; k++ {
			s.learn(between(s.modes[k], mode))
		}
	}
	s.Walker.modes = s.modes[:min(len(s.modes), linkedModes)]
}

// remove takes a term out, with those that need it.
func (w *Walker) remove(term int) {
	w.logOddsRemove(term)
	w.finishExit(term, true)
	for i := 0; w.terms.higher != nil && i < len(w.terms.higher[term]); i++ {
		if other := w.terms.higher[term][i]; w.has(other) && !w.terms.Supported(other, w.has) {
			w.remove(other)
		}
	}
}

// estimate suits the scales to the model.
func (w *Walker) estimate() {
	if w.Scales != nil {
		w.Scales.Estimate(w.in)
		w.model.Factor()
	}
}

// prune removes the terms that do not earn their place.
func (w *Walker) prune() {
	w.estimate()
	for rounds, moved := 0, true; moved && rounds < maxClimbs; rounds++ {
		moved = false
		for _, term := range slices.Clone(w.in) {
			moved = !w.blocked(term) && w.finishExit(term, w.logOddsRemove(term) > -margin) || moved
		}
		w.estimate()
	}
}

// climb leaves just the terms that earn their place, but for the banned one.
func (w *Walker) climb(banned int) {
	for climbs, moved := 0, true; moved && climbs < maxClimbs; climbs++ {
		w.prune()
		moved = false
		for term := range w.terms.Columns {
			if term != banned && !w.has(term) && !w.blocked(term) {
				w.refresh(term)
				moved = w.finishEntry(term, w.logOddsAdd(term, margin) > margin) || moved
			}
		}
	}
}
