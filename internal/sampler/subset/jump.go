package subset

import (
	"math"
	"slices"

	"bayesreg/internal/moves"
)

const (
	maxJumps = 96
	// leastJumpGain bounds the log odds by which jumps are chosen, so that none is out of reach.
	leastJumpGain = -12
	// Two scales differ if their logarithms do by this much: the weight, and a term's own precision.
	weightGap, precisionGap = 1.5, 3
)

// point is a model with the scales of its slab.
type point struct {
	terms      []int
	precisions []float64 // by entry of terms, if the prior is Local
	weight     float64
	logMass    float64
}

// modeJump is the difference between two modes, such as two ways to write one sum, or a pair of
// columns that matter only together. Every path of flips and swaps between them may pass through
// far less probable models. Each side lists the terms that only it holds, or holds at another scale.
type modeJump [2]point

// here sets dst to the current point. It factors the model afresh.
func (w *Walker) here(dst *point) {
	w.mark(dst)
	dst.logMass = w.model.LogEvidence() + w.logPrior()
}

// mark is here, without the point's logMass.
func (w *Walker) mark(dst *point) {
	dst.terms, dst.precisions, dst.weight = append(dst.terms[:0], w.in...), dst.precisions[:0], w.model.Weight
	for i := 0; w.Local != nil && i < len(w.in); i++ {
		dst.precisions = append(dst.precisions, w.Local.Precision(w.in[i]))
	}
}

// visit moves to a point, and returns its log posterior density.
func (w *Walker) visit(p *point) float64 {
	w.model.Weight, w.in = p.weight, append(w.in[:0], p.terms...)
	for i, precision := range p.precisions {
		w.Local.SetPrecision(p.terms[i], precision)
	}
	w.columns = w.terms.AppendColumns(w.columns[:0], w.in)
	return w.model.Load(w.model.problem, w.columns) + w.logPrior()
}

func (w *Walker) logPrior() (sum float64) {
	columns := len(w.terms.Always)
	for count, term := range w.in {
		sum += w.LogOdds(term, count, columns)
		columns += len(w.terms.Columns[term])
	}
	if w.Scales != nil {
		sum += w.Scales.LogDensity(w.in)
	}
	return sum
}

// chance weighs the jump from one side to the other. It is zero unless the model is on that side.
// Jumps to poorer modes are seldom tried (Zanella 2020).
func (w *Walker) chance(from, to *point) float64 {
	for _, term := range from.terms {
		if !w.has(term) {
			return 0
		}
	}
	for _, term := range to.terms {
		if w.has(term) && !slices.Contains(from.terms, term) {
			return 0
		}
	}
	return math.Exp(min(max(to.logMass-from.logMass, leastJumpGain), 0) / 2)
}

// chooseJump returns the total chance of all jumps, with 1 for making none, and the jump that the
// share u of that total falls on, if any.
func (w *Walker) chooseJump(u float64) (from, to *point, total float64) {
	w.chances, total = w.chances[:0], 1
	for i := range 2 * len(w.jumps) {
		sides := &w.jumps[i/2]
		w.chances = append(w.chances, w.chance(&sides[i%2], &sides[1-i%2]))
		total += w.chances[i]
	}
	u *= total
	for i, chance := range w.chances {
		if u -= chance; u < 0 {
			return &w.jumps[i/2][i%2], &w.jumps[i/2][1-i%2], total
		}
	}
	return nil, nil, total
}

// jump is a Metropolis-Hastings step along a known jump. It exchanges the terms of one side for those of
// the other, with precisions drawn near that side's, and multiplies the weight by the ratio of theirs.
func (w *Walker) jump() {
	from, to, total := w.chooseJump(w.rng.Float64())
	if from == nil || !w.admits(from.terms, to.terms) {
		return
	}
	logRatio := -math.Log(w.chance(from, to) / total)
	current, next := &w.current, &w.proposed
	w.here(current)
	noise := w.noiseToFollow()
	next.terms, next.precisions, next.weight = next.terms[:0], next.precisions[:0], current.weight*to.weight/from.weight
	for i, term := range current.terms {
		leaving := slices.Index(from.terms, term)
		switch {
		case leaving < 0:
			next.add(current, i)
		case w.Local != nil:
			logRatio += w.logProposal(term, current.precisions[i]/from.precisions[leaving])
		}
	}
	for i, term := range to.terms {
		if next.add(to, i); w.Local != nil {
			factor := w.rng.Gamma(w.proposalShape(term)) / w.proposalShape(term)
			next.precisions[len(next.terms)-1] *= factor
			logRatio -= w.logProposal(term, factor)
		}
	}
	if !w.fits(next.terms) {
		return
	}
	moves.ModeJump.Count()
	logRatio += w.visit(next) - current.logMass
	_, _, total = w.chooseJump(1)
	w.decide(logRatio+math.Log(w.chance(to, from)/total), noise)
}

// Each coefficient of a background tells of σ as a row of data does, which would bar a jump that changes σ
// much. So half of the jumps multiply those coefficients by the ratio of the two models' own noise.

// noiseToFollow returns the model's own noise if the background is to follow it, and otherwise 0.
func (w *Walker) noiseToFollow() float64 {
	if w.ScaleBackground == nil || w.model.Noise.Known || w.rng.Coin() {
		return 0
	}
	return w.model.ownNoise()
}

// decide accepts the jump that has been made from w.current, whose noiseToFollow is given, or else returns there.
func (w *Walker) decide(logRatio, noise float64) {
	m, factor := w.model, 1.0
	if noise > 0 && logRatio > math.Inf(-1) {
		factor = m.ownNoise() / noise
		logRatio += float64(len(m.slots))*math.Log(factor) - m.Noise.LogLikelihood(m.residual)
		w.ScaleBackground(factor)
		moves.ScaledSpikes.Count()
		logRatio += m.Noise.LogLikelihood(m.residual)
	}
	if w.rng.Accept(logRatio) {
		return
	}
	if factor != 1 {
		w.ScaleBackground(1 / factor)
	}
	w.visit(&w.current)
}

// add appends entry i of another point.
func (p *point) add(other *point, i int) {
	if p.terms = append(p.terms, other.terms[i]); len(other.precisions) > 0 {
		p.precisions = append(p.precisions, other.precisions[i])
	}
}

// fits reports whether a model can hold the terms.
func (w *Walker) fits(terms []int) bool {
	w.columns = w.terms.AppendColumns(w.columns[:0], terms)
	return len(w.columns) <= MaxSize
}

// proposalShape is that of the Gamma factor, of mean 1, on a precision that a jump proposes.
// It is a little less than the shape of the precision's posterior given the coefficients.
func (w *Walker) proposalShape(term int) float64 {
	return max(1, float64(len(w.terms.Columns[term]))/3)
}

// logProposal returns the log density of the logarithm of that factor.
func (w *Walker) logProposal(term int, factor float64) float64 {
	shape := w.proposalShape(term)
	logGamma, _ := math.Lgamma(shape)
	return shape*(math.Log(shape*factor)-factor) - logGamma
}

// between returns the jump between two points.
func between(a, b *point) (sides modeJump) {
	for s, p := range [2]*point{a, b} {
		other := [2]*point{b, a}[s]
		sides[s] = point{weight: 1, logMass: p.logMass}
		if math.Abs(math.Log(a.weight/b.weight)) > weightGap {
			sides[s].weight = p.weight
		}
		for i, term := range p.terms {
			k := slices.Index(other.terms, term)
			if k < 0 || len(p.precisions) > 0 && math.Abs(math.Log(p.precisions[i]/other.precisions[k])) > precisionGap {
				sides[s].add(p, i)
			}
		}
	}
	return sides
}

// size counts what a jump changes. A change of weight counts as more than a swap.
func (j *modeJump) size() int {
	size := len(j[0].terms) + len(j[1].terms)
	if j[0].weight != j[1].weight {
		size += 3
	}
	return size
}

func sameTerms(a, b []int) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(term int) bool { return !slices.Contains(b, term) })
}

// learn keeps a jump that flips and swaps cannot make, in place of any between the same terms.
func (w *Walker) learn(jump modeJump) {
	// A swap draws its newcomer's precision from the prior, which seldom suits a large effect.
	large := slices.ContainsFunc(jump[0].precisions, func(precision float64) bool { return precision < w.model.Weight/10 })
	if swap := len(jump[0].terms) == 1 && jump.size() == 2; jump.size() < 2 || swap && !large && !w.terms.grouped {
		return
	}
	same := func(a, b *point) bool { return sameTerms(a.terms, b.terms) }
	w.jumps = slices.DeleteFunc(w.jumps, func(old modeJump) bool {
		return same(&old[0], &jump[0]) && same(&old[1], &jump[1]) || same(&old[0], &jump[1]) && same(&old[1], &jump[0])
	})
	w.jumps = append(w.jumps[max(len(w.jumps)+1-maxJumps, 0):], jump)
}
