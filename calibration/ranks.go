package calibration

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"bayesreg/core/chain"
	"bayesreg/core/family"
	"bayesreg/core/regression"
)

// draws is the number of posterior draws that the truth is ranked among.
const draws = 9

// Ranks holds, for each test quantity, a rank from each simulation, scaled to lie between 0 and 1.
type Ranks map[string][]float64

// Run simulates and fits count data sets, each after tune sweeps of warm-up.
func (c Case) Run(count, tune int, seed uint64) (Ranks, error) {
	m, ranks := newModel(c, seed), Ranks{}
	for simulation := range count {
		truth, y := m.simulate()
		result, err := regression.Fit(m.request(y, tune))
		if err != nil {
			return nil, fmt.Errorf("simulation %d: %w", simulation, err)
		}
		var posterior []map[string]float64
		for draw := range draws {
			p := parameters{result.Draws.Beta[draw*m.P:][:m.P], map[string]float64{}}
			for k, name := range result.Scalars {
				p.scalars[name] = result.Draws.Scalars[draw*len(result.Scalars)+k]
			}
			if m.possible(p) {
				posterior = append(posterior, m.quantities(p, y))
			}
		}
		actual := m.quantities(truth, y)
		for _, name := range append([]string{"first_coefficient", "signal", "log_likelihood"}, result.Scalars...) {
			ranks[name] = append(ranks[name], m.rank(name, actual, posterior))
		}
	}
	return ranks, nil
}

// request asks for one chain on the outcome y.
func (m *model) request(y []float64, tune int) (regression.Data, regression.Options) {
	data := regression.Data{X: m.source(), Outcome: family.Outcome{Y: y, Offset: m.offset}}
	options := regression.Defaults()
	options.Prior, options.Family, options.Intercept = m.Prior, m.Family, !m.NoIntercept
	options.Options = chain.Options{Chains: 1, Cores: 1, Draws: draws, Tune: &tune, Thin: m.Thin, Seed: m.rng.Uint64()}
	if m.Exact {
		options.Method = "exact"
	}
	if m.Weighted {
		data.Weights = m.weights
	}
	if m.Family == "binomial" {
		data.Trials = slices.Repeat([]float64{binomialTrials}, m.N)
	}
	if m.NoiseDF > 0 {
		// The library scales this prior by (1 − R²)·var(y), which is hereby 1 whatever y is.
		options.Noise = &family.NoisePrior{DF: m.NoiseDF, ExpectedR2: 1 - 1/stat.Variance(y, nil)}
	}
	return data, options
}

// quantities returns what is ranked. The log likelihood catches a sampler that slights the
// data, which the parameters alone cannot (Modrák et al. 2025).
func (m *model) quantities(p parameters, y []float64) map[string]float64 {
	var signal, logLikelihood float64
	for j, beta := range p.beta {
		signal += beta * beta * m.gram.At(j, j)
	}
	for i, y := range y {
		logLikelihood += m.law(p, i).LogProb(y)
	}
	values := map[string]float64{"first_coefficient": p.beta[0], "signal": signal / (p.sigma() * p.sigma()), "log_likelihood": logLikelihood}
	maps.Copy(values, p.scalars)
	return values
}

// rank breaks ties at random and spreads each rank evenly over its share of the unit interval.
// It is NaN if a value is missing or NaN.
func (m *model) rank(name string, actual map[string]float64, posterior []map[string]float64) float64 {
	truth, known := actual[name]
	below, tied := 0.0, 1.0
	for _, draw := range posterior {
		switch value := draw[name]; {
		case !known || math.IsNaN(value) || math.IsNaN(truth):
			return math.NaN()
		case value < truth:
			below++
		case value == truth:
			tied++
		}
	}
	return (below + tied*m.rng.Float64()) / float64(len(posterior)+1)
}

// Departure is Neyman's (1937) smooth test of uniformity. Shift and Spread are the first two
// Legendre components, which are independent standard normals if the ranks are uniform.
// A positive Shift says that the draws are too low, and a positive Spread too narrow.
type Departure struct{ Shift, Spread float64 }

// Depart tests ranks.
func Depart(ranks []float64) (d Departure) {
	count := float64(len(ranks))
	for _, rank := range ranks {
		x := 2*rank - 1
		d.Shift += math.Sqrt(3/count) * x
		d.Spread += math.Sqrt(5/count) * (3*x*x - 1) / 2
	}
	return d
}

// PValue is the tail of χ² with two degrees of freedom.
func (d Departure) PValue() float64 { return math.Exp(-(d.Shift*d.Shift + d.Spread*d.Spread) / 2) }
