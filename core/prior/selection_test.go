package prior_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"bayesreg/core/prior"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

const sweeps = 60_000

func singles(p int) (terms [][]int) {
	for j := range p {
		terms = append(terms, []int{j})
	}
	return terms
}

// check tests the algorithm that p picks in the setting, which must be the named one.
func check(t *testing.T, exact *oracle.Posterior, p prior.Prior, setting prior.Setting, algorithm string) {
	t.Helper()
	plan, err := p.Plan(setting)
	if err != nil {
		t.Fatal(err)
	}
	if plan.Algorithm != algorithm {
		t.Fatalf("the algorithm is %s, not %s", plan.Algorithm, algorithm)
	}
	exact.Check(t, plan.NewSampler(random.New(1, 0)), sweeps, nil)
}

func TestSelectionPriorsMatchEnumeration(t *testing.T) {
	mean := []float64{1, 0.5, -0.5, 0, 0.3, -1}
	cases := []struct {
		name        string
		n           int
		correlation float64
		knownSigma  bool
		prior       prior.SpikeSlab
		w           float64
		exact       oracle.Selection
	}{
		{name: "a normal slab", n: 14, correlation: 0.9, w: 0.5, exact: oracle.Selection{Terms: singles(6), A: 1, B: 3, Shape: 0.5}},
		{name: "p > n", n: 5, correlation: 0.5, w: 0.5, exact: oracle.Selection{Terms: singles(6), A: 1, B: 3, Shape: 0.5}},
		{
			name: "known σ cuts off the weight", n: 14, correlation: 0.7, knownSigma: true, w: 0.5,
			exact: oracle.Selection{Terms: singles(6), A: 1, B: 3, Shape: 0.5, Min: 0.01},
		},
		{
			name: "groups and forced columns", n: 14, correlation: 0.8, w: 0.5,
			prior: prior.SpikeSlab{Groups: [][]int{{0, 3}, {1, 5}}, Always: []int{2}, ExpectedSize: new(1.0)},
			exact: oracle.Selection{Terms: [][]int{{0, 3}, {1, 5}, {4}}, Always: []int{2}, A: 1, B: 2, Shape: 0.5},
		},
		{
			name: "g-prior of deficient rank", n: 5, correlation: 0.5,
			prior: prior.SpikeSlab{Inclusion: []float64{0.6}, Slab: prior.Normal{Weight: new(1.0), DiagonalShrinkage: new(0.0)}},
			exact: oracle.Selection{Terms: singles(6), Chances: []float64{0.6, 0.6, 0.6, 0.6, 0.6, 0.6}, Weight: 1},
		},
		{
			name: "a mean, and a chance by column", n: 14, correlation: 0.8, w: 0.2,
			prior: prior.SpikeSlab{
				Inclusion: []float64{0.5, 0.02, 0.02, 1, 0.01, 0.3}, Groups: [][]int{{1, 2}},
				Slab: prior.Normal{Weight: new(3.0), DiagonalShrinkage: new(0.2), Mean: mean},
			},
			exact: oracle.Selection{
				Terms: [][]int{{0}, {1, 2}, {4}, {5}}, Always: []int{3}, Chances: []float64{0.5, 0.02, 0.01, 0.3}, Weight: 3, Mean: mean,
			},
		},
		{
			name: "a Gamma weight on a diagonal slab with a mean", n: 14, correlation: 0.95, w: 1,
			prior: prior.SpikeSlab{
				InclusionPrior: &prior.Beta{A: 2, B: 9},
				Slab:           prior.Normal{WeightPrior: &prior.Gamma{Shape: 2, Rate: 1}, DiagonalShrinkage: new(1.0), Mean: mean},
			},
			exact: oracle.Selection{Terms: singles(6), A: 2, B: 9, Shape: 2, Rate: 1, Mean: mean},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			data := oracle.NewData(t, c.n, 6, c.correlation, c.knownSigma)
			if c.prior.Slab == nil {
				c.prior.Slab = prior.Normal{}
			}
			c.exact.Precision = data.Precision(1, c.w)
			exact := data.Enumerate(c.exact)
			t.Run("reversible", func(t *testing.T) { check(t, exact, c.prior, data.Setting("mcmc", false), "collapsed") })
			t.Run("directed", func(t *testing.T) { check(t, exact, c.prior, data.Setting("mcmc", true), "collapsed") })
			t.Run("exact", func(t *testing.T) { check(t, exact, c.prior, data.Setting("exact", true), "enumeration") })
			c.exact.SpikeRatio = 15
			exact, ssvs := data.Enumerate(c.exact), prior.SSVS{SpikeSlab: c.prior, SpikeRatio: new(15.0)}
			t.Run("continuous", func(t *testing.T) { check(t, exact, ssvs, data.Setting("auto", false), "collapsed") })
			if c.exact.Weight > 0 {
				t.Run("continuous, exact", func(t *testing.T) { check(t, exact, ssvs, data.Setting("auto", true), "enumeration") })
			}
		})
	}
}

func TestNormalMatchesQuadrature(t *testing.T) {
	all, mean := []int{0, 1, 2, 3, 4, 5}, []float64{1, 0.5, -0.5, 0, 0.3, -1}
	banded := mat.NewDense(6, 6, nil)
	banded.Apply(func(i, j int, _ float64) float64 { return max(0, 3-2*float64(max(i-j, j-i))/1.1) }, banded)
	for _, n := range []int{14, 5} {
		data := oracle.NewData(t, n, 6, 0.7, false)
		data.LightTails = true
		cases := []struct {
			name      string
			prior     prior.Normal
			gaussian  bool
			algorithm string
			exact     oracle.Selection
		}{
			{
				"ridge", prior.Normal{WeightPrior: &prior.Gamma{Shape: 3, Rate: 1}}, true, "tridiagonal",
				oracle.Selection{Shape: 3, Rate: 1, Precision: data.Precision(1, 1)},
			},
			{
				"coupled, with a mean", prior.Normal{Weight: new(4.0), DiagonalShrinkage: new(0.3), Mean: mean}, true, "tridiagonal",
				oracle.Selection{Weight: 4, Precision: data.Precision(1, 0.3), Mean: mean},
			},
			{
				"coupled and learnt", prior.Normal{WeightPrior: &prior.Gamma{Shape: 3, Rate: 1}, DiagonalShrinkage: new(0.3)}, true, "tridiagonal",
				oracle.Selection{Shape: 3, Rate: 1, Precision: data.Precision(1, 0.3)},
			},
			{
				"ridge as a proposal", prior.Normal{WeightPrior: &prior.Gamma{Shape: 3, Rate: 1}}, false, "global-local",
				oracle.Selection{Shape: 3, Rate: 1, Precision: data.Precision(1, 1)},
			},
			{
				"coupled as a proposal", prior.Normal{WeightPrior: &prior.Gamma{Shape: 3, Rate: 1}, DiagonalShrinkage: new(0.3)}, false, "conjugate",
				oracle.Selection{Shape: 3, Rate: 1, Precision: data.Precision(1, 0.3)},
			},
			{
				"a whole precision", prior.Normal{Precision: banded.RawMatrix().Data, Mean: mean}, true, "conjugate",
				oracle.Selection{Weight: 1, Precision: banded, Mean: mean},
			},
		}
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				c.exact.Always, c.exact.Shrinkage = all, true
				check(t, data.Enumerate(c.exact), c.prior, data.Setting("auto", c.gaussian), c.algorithm)
			})
		}
	}
}
