package prior_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/design"
	"bayesreg/core/family"
	"bayesreg/core/prior"
	"bayesreg/core/regression"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

// Under a Gamma of shape 2, the oracle's own grid is good to rounding.
func TestALearntWeightIsIntegratedToRounding(t *testing.T) {
	mean := []float64{1, 0.5, -0.5, 0, 0.3, -1}
	for _, n := range []int{14, 5} {
		for _, w := range []float64{0, 0.5} {
			data := oracle.NewData(t, n, 6, 0.8, false)
			exact := data.Enumerate(oracle.Selection{
				Terms: singles(6), A: 1, B: 3, Shape: 2, Rate: 1, Mean: mean, Precision: data.Precision(1, w),
			})
			slab := prior.Normal{WeightPrior: &prior.Gamma{Shape: 2, Rate: 1}, DiagonalShrinkage: &w, Mean: mean}
			plan, err := prior.SpikeSlab{Slab: slab}.Plan(data.Setting("exact", true))
			if err != nil {
				t.Fatal(err)
			}
			chances := make([]float64, data.P)
			plan.NewSampler(random.New(1, 0)).Averages(chances)
			for j, got := range chances {
				if want, _ := exact.Mean(oracle.Average(j)); !(math.Abs(got-want) < 1e-8) {
					t.Errorf("n = %d, w = %v: column %d has probability %v, but should have %v", n, w, j, got, want)
				}
			}
		}
	}
}

// Half a million times the rounding in the residual must not pass for evidence.
func TestAPerfectFitToAMillionRowsTakesNoSpareColumn(t *testing.T) {
	const rows, columns = 1_000_000, 6
	rng, x, y := random.New(1, 0), make([]float64, rows*columns), make([]float64, rows)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	for i := range y {
		y[i] = x[i*columns] + 2*x[i*columns+1]
	}
	source := design.Dense{Data: x, Rows: rows, Cols: columns, RowStride: columns, ColStride: 1}
	options := regression.Defaults()
	options.Prior = prior.SpikeSlab{Slab: prior.Normal{}}
	result, err := regression.Fit(regression.Data{X: source, Outcome: family.Outcome{Y: y}}, options)
	if err != nil {
		t.Fatal(err)
	}
	if pip := result.Columns.Averages; result.Algorithm != "enumeration" || !floats.EqualApprox(pip, []float64{1, 1, 0, 0, 0, 0}, 1e-5) {
		t.Errorf("%s gives the inclusion probabilities %v", result.Algorithm, pip)
	}
}

func TestEnumerationIsChosenWhereItIsCheap(t *testing.T) {
	for columns, want := range map[int]string{6: "enumeration", 14: "collapsed", 40: "collapsed"} {
		plan, err := prior.SpikeSlab{Slab: prior.Normal{}}.Plan(oracle.NewData(t, 30, columns, 0.5, false).Setting("auto", true))
		if err != nil || plan.Algorithm != want {
			t.Errorf("%d columns: %+v, %v", columns, plan, err)
		}
	}
}

func TestEnumerationNamesItsLimits(t *testing.T) {
	for _, c := range []struct {
		prior   prior.Prior
		columns int
		cause   string
	}{
		{prior.SSVS{}, 3, "fixed weight"},
		{prior.SpikeSlab{}, 17, "at most 16 selectable terms"},
		{prior.SpikeSlab{}, 26, "at most 25 selectable terms"},
		{prior.SpikeSlab{Slab: prior.Normal{WeightPrior: &prior.Gamma{Shape: 1e30, Rate: 1}}}, 3, "shape of at most 100"},
	} {
		_, err := c.prior.Plan(oracle.NewData(t, 30, c.columns, 0.5, false).Setting("exact", true))
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v gives the error %v, which should mention %q", c.prior, err, c.cause)
		}
	}
}
