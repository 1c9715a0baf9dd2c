package oracle

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"bayesreg/internal/linear"
)

const (
	batches = 100
	// tolerance, in standard errors, is passed by chance about once in 300,000 comparisons.
	tolerance = 5
	// rare is the probability below which an event is seen too seldom to have a standard error.
	rare = 0.003
)

// LogGlobal names the logarithm of the hyperparameter.
const LogGlobal = "log global"

// Model names the indicator of a whole model.
func Model(included []int8) string { return fmt.Sprint("model ", included) }

// Average names a column's inclusion indicator or shrinkage factor.
func Average(j int) string { return fmt.Sprint("average ", j) }

// Check runs sampler, tuning it first, and compares every quantity with its exact mean,
// to within the Monte Carlo error of batch means.
func (p *Posterior) Check(t *testing.T, sampler linear.Sampler, sweeps int, afterTune func()) {
	t.Helper()
	sampler.Bind(p.data.design.Problem())
	for range 3 {
		for range 300 {
			sampler.Sweep()
		}
		if sampler.Tune(); afterTune != nil {
			afterTune()
		}
	}
	means := make(map[string][]float64)
	for name := range p.sums {
		means[name] = make([]float64, batches)
	}
	for batch := range batches {
		for name, sum := range p.observe(sampler, sweeps/batches) {
			if means[name] != nil {
				means[name][batch] = sum / float64(sweeps/batches)
			}
		}
	}
	averages := make([]float64, p.data.P)
	sampler.Averages(averages)
	for name, values := range means {
		want, variance := p.Mean(name)
		got, spread := stat.MeanVariance(values, nil)
		var column int
		if _, err := fmt.Sscanf(name, "average %d", &column); err == nil {
			// Conditional averages vary no more than the draws, whose rare events count as Poisson.
			spread = max(spread, 10*want*(1-want)*batches/float64(sweeps))
			compare(t, "conditional "+name, averages[column], want, variance+spread/batches)
		} else if name[:5] == "model" && want < rare {
			continue
		}
		compare(t, name, got, want, variance+spread/batches)
	}
}

func compare(t *testing.T, name string, got, want, variance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Sqrt(variance)+1e-9) {
		t.Errorf("%s is %.5g, but should be %.5g ± %.2g", name, got, want, math.Sqrt(variance))
	}
}

// observe returns each quantity's sum over some sweeps.
func (p *Posterior) observe(sampler linear.Sampler, sweeps int) map[string]float64 {
	d := p.data
	probes, beta := d.probes(), mat.NewVecDense(d.P, nil)
	values, squares, averages := make([]float64, len(probes)), make([]float64, len(probes)), make([]float64, d.P)
	var logVariance, logGlobal float64
	models := make(map[uint64]float64)
	for range sweeps {
		sampler.Sweep()
		state := sampler.State()
		logVariance, logGlobal = logVariance+2*math.Log(state.Sigma), logGlobal+math.Log(state.Global)
		var model uint64
		for j, value := range state.Beta {
			beta.SetVec(j, value/d.design.Scale[j])
			if state.Included != nil {
				model |= uint64(state.Included[j]) << j
				averages[j] += float64(state.Included[j])
			} else {
				averages[j] += state.Shrinkage[j]
			}
		}
		models[model]++
		for i, probe := range probes {
			value := mat.Dot(probe, beta)
			values[i], squares[i] = values[i]+value, squares[i]+value*value
		}
	}
	sums := map[string]float64{"log σ²": logVariance, LogGlobal: logGlobal}
	for i := range probes {
		sums[meanName(i)], sums[squareName(i)] = values[i], squares[i]
	}
	for j, sum := range averages {
		sums[Average(j)] = sum
	}
	for model, count := range models {
		included := make([]int8, d.P)
		for j := range included {
			included[j] = int8(model >> j & 1)
		}
		sums[Model(included)] = count
	}
	return sums
}
