package prior_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"bayesreg/core/design"
	"bayesreg/core/prior"
	"bayesreg/internal/linear"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

// heavyPosterior weighs draws from the default slab's prior, with each term in at even odds. If heredity
// is set, the last term needs the first two.
func heavyPosterior(data *oracle.Data, terms [][]int, heredity string, spikeRatio float64) *oracle.Posterior {
	posterior, rng := data.ImportanceSample(), rand.New(rand.NewPCG(1, 2))
	df, least := 1.0, 0.0
	if data.Noise.Known {
		df, least = 2, 0.01
	}
	for range 60_000 {
		in := slices.DeleteFunc(slices.Clone(terms), func([]int) bool { return rng.IntN(2) == 0 })
		columns, included := slices.Concat(in...), make([]int8, data.P)
		for _, j := range columns {
			included[j] = 1
		}
		if lower := included[terms[0][0]] + included[terms[1][0]]; included[data.P-1] == 1 && lower < map[string]int8{"strong": 2, "weak": 1}[heredity] {
			continue
		}
		weight := 0.0
		for weight <= least {
			weight = distuv.Gamma{Alpha: 0.5, Beta: 1 / (8 * float64(max(len(columns), 1))), Src: rng}.Rand()
		}
		variances := make([]float64, data.P)
		if spikeRatio > 0 {
			variances = slices.Repeat([]float64{1 / spikeRatio}, data.P)
		}
		for _, term := range in {
			omega := distuv.ChiSquared{K: df, Src: rng}.Rand() / df
			for _, j := range term {
				variances[j] = 1 / (weight * omega)
			}
		}
		facts := map[string]float64{oracle.LogGlobal: math.Log(weight), oracle.Model(included): 1}
		for j := range variances {
			variances[j] *= float64(data.N) / data.G.At(j, j)
			facts[oracle.Average(j)] = float64(included[j])
		}
		posterior.Add(oracle.Component{Covariance: mat.NewDiagDense(data.P, variances), Facts: facts})
	}
	return posterior
}

func TestTheDefaultSlabMatchesImportanceSampling(t *testing.T) {
	grouped := [][]int{{0}, {1, 2}, {3}, {4}}
	for _, c := range []struct {
		name, heredity string
		n              int
		knownSigma     bool
		terms          [][]int
	}{
		{"correlated", "none", 14, false, singles(5)},
		{"p > n", "none", 4, false, singles(5)},
		{"strong heredity", "strong", 14, false, grouped},
		{"weak heredity, known σ", "weak", 10, true, grouped},
	} {
		for _, ratio := range []float64{0, 15} {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				data := oracle.NewData(t, c.n, 5, 0.9, c.knownSigma)
				setting := data.Setting("auto", false)
				setting.Terms = []design.Term{{Columns: c.terms[0]}, {Columns: c.terms[1]}, {Columns: []int{4}, Lower: []int{0, 1}}}
				var p prior.Prior = prior.SpikeSlab{Inclusion: []float64{0.5}, Heredity: c.heredity}
				if ratio > 0 {
					p = prior.SSVS{SpikeSlab: p.(prior.SpikeSlab), SpikeRatio: &ratio}
				}
				exact := heavyPosterior(data, c.terms, c.heredity, ratio)
				check(t, exact, p, setting, "collapsed")
				if plan, _ := p.Plan(setting); c.knownSigma {
					exact.Check(t, withScaleMoves{plan.NewSampler(random.New(1, 0)).(linear.Proposer), setting.Data(), random.New(1, 1)}, sweeps/2, nil)
				}
			})
		}
	}
}

func TestPriorInclusionAllowsForHeredity(t *testing.T) {
	setting := oracle.NewData(t, 14, 3, 0.5, false).Setting("mcmc", true)
	setting.Terms = []design.Term{{Columns: []int{0}}, {Columns: []int{1}}, {Columns: []int{2}, Lower: []int{0, 1}}}
	// Of a, b and a:b, strong heredity allows five models and weak heredity seven.
	for heredity, want := range map[string][]float64{"strong": {0.6, 0.6, 0.2}, "weak": {4.0 / 7, 4.0 / 7, 3.0 / 7}, "none": {0.5, 0.5, 0.5}} {
		plan, err := prior.SpikeSlab{Inclusion: []float64{0.5}, Heredity: heredity}.Plan(setting)
		if err != nil {
			t.Fatal(err)
		}
		for j, got := range plan.Inclusion {
			if math.Abs(got-want[j]) > 0.015 { // five standard errors
				t.Errorf("%s: column %d has %v, want %v", heredity, j, got, want[j])
			}
		}
	}
}
