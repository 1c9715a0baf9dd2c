package family

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"bayesreg/core/design"
	"bayesreg/core/prior"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

func TestBadOutcomesAreRefusedByCauseAndRow(t *testing.T) {
	type v = []float64
	for _, c := range []struct {
		family  string
		outcome Outcome
		want    string
	}{
		{"poisson", Outcome{Y: v{1}}, `"negative_binomial"`},
		{"gaussian", Outcome{}, "no rows"},
		{"gaussian", Outcome{Y: v{1, math.NaN()}}, "y must be finite, but row 1"},
		{"gaussian", Outcome{Y: v{1, 2}, Offset: v{1}}, "offset has 1 rows but y has 2"},
		{"gaussian", Outcome{Y: v{1, 2}, Trials: v{3, 3}}, "trials are only for the binomial"},
		{"student_t", Outcome{Y: v{1, 2}, Weights: v{1, -1}}, "weights must not be negative, but row 1"},
		{"student_t", Outcome{Y: v{1, 2}, Weights: v{0, 0}}, "all zero"},
		{"bernoulli", Outcome{Y: v{0, 1, 2}}, "0 or 1 for the bernoulli family, but row 2"},
		{"bernoulli", Outcome{Y: v{1, 1}}, "one class"},
		{"bernoulli", Outcome{Y: v{0, 1}, Weights: v{1, 0}}, "one class"},
		{"bernoulli", Outcome{Y: v{0, 1}, Weights: v{1, 1e300}}, "weights must be at most 1e+15, but row 1"},
		{"binomial", Outcome{Y: v{0, 1}}, "needs trials"},
		{"binomial", Outcome{Y: v{0, 4}, Trials: v{3, 3}}, "row 1 has more successes than trials"},
		{"binomial", Outcome{Y: v{0, 1}, Trials: v{2.5, 3}}, "trials must hold counts, but row 0 is fractional"},
		{"negative_binomial", Outcome{Y: v{1, -1}}, "row 1 is negative"},
		{"negative_binomial", Outcome{Y: v{1, 0.5}}, "row 1 is fractional"},
		{"negative_binomial", Outcome{Y: v{1, 1e16}}, "at most 1e+15"},
		{"negative_binomial", Outcome{Y: v{0, 0}}, "all zero"},
		{"negative_binomial", Outcome{Y: v{1, 2}, Offset: v{5000, 1}}, "offset must be a logarithm"},
	} {
		if _, err := New(c.family, c.outcome); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.family, c.outcome, err, c.want)
		}
	}
	if _, err := FromMoments("bernoulli"); !errors.Is(err, design.ErrNeedsRows) {
		t.Errorf("moments with bernoulli: got %v", err)
	}
}

func TestNoiseFollowsItsDefinition(t *testing.T) {
	x := design.Dense{Data: []float64{1, 2, 4, 8, 9}, Rows: 5, Cols: 1, RowStride: 1, ColStride: 1}
	model := must(New("gaussian", Outcome{Y: []float64{3, 1, 4, 1, 5}, Weights: []float64{1, 1, 1, 1, 0}}))
	d := model.Force(must(model.Design(x, design.Options{Intercept: true})), nil, nil)
	// y is scaled so that its four rows have a sum of squares of 4, and so a variance of 4/3.
	for p, want := range map[*NoisePrior]linear.Noise{
		nil:                       {DF: 3, Squares: 4e-12},
		{DF: 6, ExpectedR2: 0.75}: {DF: 9, Squares: 2},
	} {
		if got := must(model.Noise(d, p)); got.DF != want.DF || math.Abs(got.Squares/want.Squares-1) > 1e-12 {
			t.Errorf("noise under %v is %v, want %v", p, got, want)
		}
	}
	for _, bad := range []NoisePrior{{DF: 0}, {DF: math.NaN()}, {DF: 1, ExpectedR2: 1}} {
		if _, err := model.Noise(d, &bad); err == nil {
			t.Errorf("%v is accepted", bad)
		}
	}
	if _, err := must(New("bernoulli", Outcome{Y: []float64{0, 1}})).Noise(d, &NoisePrior{DF: 1}); err == nil {
		t.Error("bernoulli accepts a prior on σ")
	}
}

func TestDispersionReachesThePoissonLimitWithoutRounding(t *testing.T) {
	y, eta := []float64{0, 3, 2900, 3100}, []float64{-1, 1, 8, 8}
	x := design.Dense{Data: eta, Rows: 4, Cols: 1, RowStride: 1, ColStride: 1}
	c, _, _ := startChain("negative_binomial", Outcome{Y: y}, x, true, prior.Normal{}, 1)
	d := c.(*logitChain).parameter.(*dispersion)
	d.update(random.New(1, 0), eta)
	// To first order in 1/φ, the log likelihood is Poisson's plus Σ[(y − μ)² − y]/2φ.
	var poisson, excess float64
	for i, y := range y {
		mean := math.Exp(eta[i])
		poisson, excess = poisson-mean, excess+((y-mean)*(y-mean)-y)/2
	}
	for _, phi := range []float64{1e9, 1e11, 0.9 * maxDispersion} {
		got := d.logDensity(math.Log(phi)) + 1/math.Sqrt(phi) + math.Log(phi)/2
		if want := poisson + excess/phi; math.Abs(got-want) > 1e-9 {
			t.Errorf("at φ = %g the log likelihood is %.12f, want %.12f", phi, got, want)
		}
	}
}

func TestSweepsDoNotAllocateOrWriteTheOutcome(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, drops pooled buffers at random")
	}
	for _, family := range []string{"binomial", "negative_binomial", "student_t"} {
		e, untouched := newExample(family, true), newExample(family, true)
		for _, p := range []prior.Prior{prior.SpikeSlab{}, prior.Horseshoe{}} {
			c, _, _ := startChain(family, e.Outcome, e.dense(), true, p, 1)
			warmUp(c)
			if count := testing.AllocsPerRun(20, func() {
				for range 20 {
					c.Sweep()
				}
			}); count > 0 {
				t.Errorf("%s with %T allocates %v times in 20 sweeps", family, p, count)
			}
		}
		values := func(e *example) []float64 { return slices.Concat(e.Y, e.Trials, e.Weights, e.Offset) }
		if !slices.Equal(values(e), values(untouched)) {
			t.Errorf("%s wrote to its outcome", family)
		}
	}
}
