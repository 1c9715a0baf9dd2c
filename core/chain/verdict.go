package chain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"bayesreg/core/diagnostics"
	"bayesreg/core/task"
)

// The targets of Vehtari et al. (2021).
const (
	TargetRHat = 1.01
	TargetESS  = 400
)

const (
	// leaderCount is how many coefficients, those most clearly not zero, are held to the targets
	// with no allowance for being the worst of many.
	leaderCount = 24
	worstCount  = 10
	maxRHat     = 1000 // stands for infinity, which JSON lacks
)

// Verdict says whether the chains converged. Figures are zero if nothing was diagnosed.
type Verdict struct {
	Converged bool `json:"converged"`
	// RHat is the largest and ESS the smallest, leaving out rare terms that passed. In a long
	// run they may be those of a subsample, whose ESS is smaller than that of all the draws.
	RHat float64 `json:"r_hat,omitzero"`
	ESS  float64 `json:"ess,omitzero"`
	// TargetESS is less than the constant if too few draws were asked for to reach that.
	TargetESS float64 `json:"target_ess"`
	// Failures counts the scalars and columns that fell short, and Worst lists up to ten of them.
	Failures int        `json:"failures"`
	Worst    []Offender `json:"worst,omitempty"`

	// About how many times longer the run must be: to converge, and for every last
	// coefficient to meet the targets with no allowance for chance or rarity.
	shortfall, blemish float64
}

// Offender is a scalar or a column that fell short.
type Offender struct {
	// Scalar is a name, or is empty for a coefficient, whose index is then in Column.
	Scalar string  `json:"scalar,omitempty"`
	Column *int    `json:"column,omitempty"`
	RHat   float64 `json:"r_hat"`
	ESS    float64 `json:"ess"`

	shortfall float64
}

// standard is what a quantity must reach: R-hat below 1 + excess, and an ESS above ess.
type standard struct{ excess, ess float64 }

// newStandard returns the targets for the worst of count quantities. The targets are eased
// only as far as chance alone would otherwise fail chains that mix well.
func newStandard(chains, draws, count int) standard {
	// With m half-chains, R̂² − 1 is about (m/ESS)·F − m/total, where F is the ratio of the variances
	// between and within them.
	halves, total := float64(2*chains), float64(chains*draws)
	ratio := distuv.F{D1: halves - 1, D2: min(total-halves, 1e4)}
	worstOf := func(count int) float64 { return ratio.Quantile(1 - 0.01/float64(count)) }
	one := worstOf(1)
	chance := 1.0
	if count > 1 {
		chance = worstOf(count) / one
	}
	// Short chains are asked only for what they would show if most of their draws were effective.
	return standard{
		excess: chance * max(TargetRHat-1, halves/total*(1.5*one-1)/2),
		ess:    min(TargetESS, total/(1.5+30/math.Sqrt(total))) / math.Sqrt(chance),
	}
}

// rarity is how far the targets are eased for a quantity that seldom leaves one value. Its
// diagnostics rest on a few visits, but its probability is then known as closely as that of a
// term that is in a tenth of the models and meets the targets.
func rarity(summary diagnostics.Summary) float64 {
	if summary.Atom <= 0.9 {
		return 1
	}
	return 0.9 * 0.1 / (summary.Atom * (1 - summary.Atom))
}

// assess returns how a quantity stands: it fails if its shortfall is 1 or more.
func (s standard) assess(summary diagnostics.Summary) Offender {
	if math.IsNaN(summary.RHat) { // it is constant
		return Offender{RHat: 1, ESS: summary.Bulk}
	}
	rHat := min(summary.RHat, maxRHat)
	// Chains that never meet say no more of the run that they need than that it is much longer.
	shortfall := max(s.ess/summary.Bulk, min(rHat-1, max(1, 2*s.excess))/s.excess) / rarity(summary)
	return Offender{RHat: rHat, ESS: summary.Bulk, shortfall: shortfall}
}

func (s standard) blemish(summary diagnostics.Summary) float64 {
	summary.Atom = 0
	return s.assess(summary).shortfall
}

// leaders returns the indices of the leaderCount largest scores, of those that are positive.
func leaders(count int, score func(j int) float64) []int {
	var best []int
	var scores []float64
	for j := range count {
		s := score(j)
		if !(s > 0) || len(best) == leaderCount && s <= scores[0] {
			continue
		}
		at, _ := slices.BinarySearch(scores, s)
		best, scores = slices.Insert(best, at, j), slices.Insert(scores, at, s)
		if len(best) > leaderCount {
			best, scores = best[1:], scores[1:]
		}
	}
	return best
}

func summarize[T float64 | int8](values []T, chains, draws int, options diagnostics.Options) []diagnostics.Summary {
	summaries, err := diagnostics.Summarize(values, chains, draws, options)
	must(err)
	return summaries
}

// judge diagnoses every stored scalar and column. Thinning loses information, so a long run
// whose thinned draws pass with room to spare needs no closer look.
func (r *run) judge() Verdict {
	const enoughDraws, roomToSpare = 4000, 0.75
	if thin := r.Draws / max(enoughDraws/r.Chains, 500); thin > 2 {
		if verdict := r.judgeEvery(thin); max(verdict.shortfall, verdict.blemish) < roomToSpare {
			return verdict
		}
	}
	return r.judgeEvery(1)
}

func (r *run) judgeEvery(thin int) Verdict {
	out, options := r.store, diagnostics.Options{Thin: thin, Cores: r.Cores, Control: r.Control}
	var flags []int8
	if !r.model.Sparse { // a sparse coefficient's own draws show when it is in
		flags = out.Included
	}
	r.Control.Begin(task.Diagnosing, (len(out.Scalars)+len(out.Beta)+len(flags))/out.total)
	scalars := summarize(out.Scalars, r.Chains, r.Draws, options)
	columns := summarize(out.Beta, r.Chains, r.Draws, options)
	indicators := summarize(flags, r.Chains, r.Draws, options)

	strict := newStandard(r.Chains, r.Draws, 1)
	eased := newStandard(r.Chains, r.Draws, r.model.Columns-leaderCount)
	leading := leaders(len(columns), func(j int) float64 { return math.Abs(columns[j].Mean) / columns[j].SD })
	verdict := Verdict{TargetESS: strict.ess}
	for k, summary := range scalars {
		o := strict.assess(summary)
		o.Scalar = r.model.Scalars[k]
		verdict.add(o, summary)
	}
	for j, summary := range columns {
		standard := eased
		if slices.Contains(leading, j) {
			standard = strict
		}
		o := standard.assess(summary)
		verdict.blemish = max(verdict.blemish, strict.blemish(summary))
		if indicators != nil {
			verdict.blemish = max(verdict.blemish, strict.blemish(indicators[j]))
			if other := standard.assess(indicators[j]); other.shortfall > o.shortfall {
				o, summary = other, indicators[j]
			}
		}
		if o.Column = new(j); out.Compact {
			*o.Column = out.Columns[j]
		}
		verdict.add(o, summary)
	}
	slices.SortStableFunc(verdict.Worst, func(a, b Offender) int { return cmp.Compare(b.shortfall, a.shortfall) })
	verdict.Failures, verdict.Converged = len(verdict.Worst), len(verdict.Worst) == 0
	verdict.Worst = verdict.Worst[:min(verdict.Failures, worstCount)]
	return verdict
}

func (v *Verdict) add(o Offender, summary diagnostics.Summary) {
	v.shortfall = max(v.shortfall, o.shortfall)
	if o.shortfall >= 1 {
		v.Worst = append(v.Worst, o)
	}
	if o.shortfall >= 1 || rarity(summary) == 1 {
		v.RHat, v.ESS = max(v.RHat, o.RHat), min(cmp.Or(v.ESS, o.ESS), o.ESS)
	}
}
