package prior_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/design"
	"bayesreg/core/family"
	"bayesreg/core/prior"
	"bayesreg/core/regression"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

// Eight rows stand for 160,000 observations, in which an effect of 0.08 is over ten standard
// errors. A spike that is sized by the rows would take it for nothing.
func TestTheDefaultSpikeCountsObservationsAndNotRows(t *testing.T) {
	const each = 20_000
	var x, successes, failures, counts []float64
	for row := range 8 {
		a, b, c := float64(row&1*2-1), float64(row&2-1), float64(row&4/2-1)
		odds := math.Exp(0.08*a + 0.5*b)
		hits := math.Round(each * odds / (1 + odds))
		x, counts = append(x, a, b, c), append(counts, math.Round(each*odds))
		successes, failures = append(successes, hits), append(failures, each-hits)
	}
	for name, outcome := range map[string]family.Outcome{
		"binomial":          {Y: successes, Trials: slices.Repeat([]float64{each}, 8)},
		"bernoulli":         {Y: append(slices.Repeat([]float64{1}, 8), make([]float64, 8)...), Weights: slices.Concat(successes, failures)},
		"negative_binomial": {Y: counts},
	} {
		options := regression.Defaults()
		options.Prior, options.Family, options.Draws = prior.SSVS{}, name, 100
		source := design.Dense{Data: slices.Concat(x, x), Rows: len(outcome.Y), Cols: 3, RowStride: 3, ColStride: 1}
		result, err := regression.Fit(regression.Data{X: source, Outcome: outcome}, options)
		if err != nil {
			t.Fatal(err)
		}
		if pip := result.Columns.Averages; pip[0] < 0.5 || pip[2] > 0.5 {
			t.Errorf("%s: the inclusion probabilities are %v", name, pip)
		}
	}
}

// As a fixed multiple of so vague a slab, the spike would be wide enough to hold the real effects.
func TestTheDefaultSpikeStaysNarrowUnderAVagueSlab(t *testing.T) {
	setting := oracle.NewData(t, 100, 3, 0, false).Setting("exact", true)
	inclusion := func(p prior.Prior) []float64 {
		plan, err := p.Plan(setting)
		if err != nil {
			t.Fatal(err)
		}
		pip := make([]float64, 3)
		plan.NewSampler(random.New(1, 0)).Averages(pip)
		return pip
	}
	for _, slab := range []prior.Normal{{Weight: new(1e-6)}, {Precision: []float64{1e-6}}} {
		point := prior.SpikeSlab{Slab: slab}
		// A spike of a tenth of a standard error moves a term's log odds by t²/200, and its probability by a quarter of that.
		if got, want := inclusion(prior.SSVS{SpikeSlab: point}), inclusion(point); !floats.EqualApprox(got, want, 0.05) {
			t.Errorf("the inclusion probabilities are %v, but under a point mass %v", got, want)
		}
	}
}
