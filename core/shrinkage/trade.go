package shrinkage

import (
	"math"

	"bayesreg/core/subset"
)

const (
	// tradeThreshold is the ⟨xⱼ, xⱼ⟩·vⱼ from which a scan seldom reaches a variance.
	tradeThreshold = 20
	// farOut is the multiple of the threshold beyond which a variance cannot be traded as a small one.
	farOut = 100
)

// tradeMove changes which columns are large, by the flips and swaps of spike-and-slab.
//
// Each column gets both a small pair (λⱼ², sⱼ) and a large λⱼ². The one that its label does not
// use is a fresh draw from a pseudo-prior (Carlin and Chib 1995): the prior itself for the small
// pair, and a log-logistic around the typical large variance. Given them, the labels follow a
// point-mass spike for β − s, with response y − Xs. A proposal from the prior would offer
// a column a large variance only about once in p sweeps.
type tradeMove struct {
	labels
	walker       *subset.Walker
	largeLambda2 []float64
	shifted      []float64 // −s
	pinned       []float64 // ±Inf for a column whose label cannot change, else 0
	typical      float64   // the pseudo-prior's median variance
	logLarge     average
}

func newTradeMove(s *Sampler) *tradeMove {
	p := len(s.Units)
	t := &tradeMove{labels: newLabels(s), largeLambda2: make([]float64, p), shifted: make([]float64, p), pinned: make([]float64, p)}
	t.walker = subset.NewWalker(t.model, subset.Singles(p), t, s.rng)
	return t
}

func (t *tradeMove) median() float64 { return max(t.typical, 2*t.threshold) }

// LogOdds implements subset.Prior: p(large)·g(large) / q(large)·(1 − g(small)).
func (t *tradeMove) LogOdds(j, terms, _ int) float64 {
	if t.pinned[j] != 0 {
		return t.pinned[j]
	}
	if terms >= t.most {
		return math.Inf(-1)
	}
	u, median := t.Units[j]*t.tau2*t.largeLambda2[j], t.median()
	// The log-logistic density of log u is u·median/(u + median)².
	odds := (u + median) * (u + median) / (median * (u + t.threshold)) * (1 + t.raw(j)/t.threshold)
	return t.Local.LogDensity(t.largeLambda2[j:j+1], 1, 0) + math.Log(odds)
}

// complete draws the unused variables. It leaves the small ones in lambda2 and the fit.
func (t *tradeMove) complete() {
	squares, median, limit := 0.0, t.median()/t.tau2, farOut*t.threshold/t.tau2
	for j, unit := range t.Units {
		in := t.model.Has(j)
		if in {
			t.largeLambda2[j], t.lambda2[j] = t.lambda2[j], t.Local.Draw(t.rng)
		} else {
			u := t.rng.Float64() + 0x1p-54
			t.largeLambda2[j] = median * u / ((1 + 0x1p-52 - u) * unit)
			t.model.Slab.Diagonal[j] = 1 / t.variance(j, t.tau2*t.largeLambda2[j])
		}
		small := t.lambda2[j]
		t.pinned[j] = 0
		if unit*small > limit {
			// So huge an sⱼ would drown the fit in rounding.
			t.pinned[j] = math.Inf(-1)
			if in {
				t.pinned[j], small = math.Inf(1), limit/unit
			}
		}
		variance := t.variance(j, t.tau2*small)
		if in {
			t.fit.Set(j, t.sigma*math.Sqrt(variance)*t.rng.NormFloat64())
		}
		t.shifted[j] = -t.fit.Beta[j]
		squares += t.shifted[j] * t.shifted[j] / variance
	}
	t.model.Shift(t.shifted, t.Noise.Given(len(t.Units), squares))
	t.work += 12 * float64(len(t.Units))
}

// givenBoth calls step while each column has both a small pair and a large variance.
func (t *tradeMove) givenBoth(step func()) {
	if !t.draw() {
		return
	}
	t.walker.Load(t.fit.Problem, t.large)
	t.complete()
	step()
	for _, j := range t.model.Members() {
		t.lambda2[j] = t.largeLambda2[j]
	}
	t.drawLarge()
}

func (t *tradeMove) move(backward bool) {
	t.givenBoth(func() {
		t.walker.Sweep(backward)
		t.sigma = t.model.DrawSigma(t.rng)
	})
	if members := t.model.Members(); len(members) > 0 {
		t.logLarge.add(math.Log(t.raw(members[t.rng.IntN(len(members))])))
	}
}

// tune plans the walk, which until then would flip every column in every sweep.
func (t *tradeMove) tune() {
	if t.logLarge.count > 0 {
		t.typical, t.logLarge = math.Exp(t.logLarge.mean()), average{}
	}
	t.setThreshold(tradeThreshold)
	t.most = min(t.most, 16+int(t.rows)/2) // the data cannot choose among larger models
	t.givenBoth(func() { t.walker.Tune(1.5 * t.scanWork()) })
}
