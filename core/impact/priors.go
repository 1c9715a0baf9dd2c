package impact

import (
	"fmt"
	"math"
	"slices"

	"bayesreg/core/spikeslab"
	"bayesreg/core/statespace"
	"bayesreg/core/subset"
)

// priors is one setting of every prior, in units of the pre-period's standard deviations.
type priors struct {
	model statespace.Model
	// origin is the mean of the level at time 0.
	origin float64
	// logDensity is the joint density of the scales' logarithms.
	logDensity func(at point, scales statespace.Scales) float64
	regression spikeslab.Config
	// noiseUnits says that the slab is stated for β/σ, not for β.
	noiseUnits bool
	// inclusion is each control's prior inclusion probability.
	inclusion float64
}

func newPriors(name string, data *standardised, seasons int) (*priors, error) {
	switch name {
	case "calibrated":
		return calibrated(data, seasons), nil
	case "causalimpact":
		return causalImpact(data, seasons), nil
	}
	return nil, fmt.Errorf(`priors must be "calibrated" or "causalimpact", not %q`, name)
}

const (
	// noiseFloor keeps a perfect fit proper, and its likelihood clear of rounding.
	noiseFloor = 1e-5
	// faintDrift, over the number of observations, is a drift far too small for them to reveal.
	faintDrift = 0.01
)

// calibrated learns every scale. The size v of a step's surprise, v² = σ² + σ²_level, has
// Jeffreys' prior. The ratios σ_level/σ and σ_season/v are about log-uniform from a faint drift
// up to 1, so that a still level and a wandering one are both likely beforehand.
func calibrated(data *standardised, seasons int) *priors {
	n, p := float64(data.count), len(data.controls)
	faint := faintDrift / n
	plateau := func(ratio float64) float64 { return ratio / ((ratio + faint) * (1 + ratio)) }
	slab := subset.Slab{Diagonal: slices.Repeat([]float64{1}, p)}
	inclusion := min(0.5, 3/float64(p))
	return &priors{
		model: statespace.Model{Seasons: seasons, StartLevel: 5, StartSeason: 5},
		logDensity: func(_ point, s statespace.Scales) float64 {
			total := s.Noise*s.Noise + s.Level*s.Level
			density := plateau(s.Level/s.Noise) / (1 + total/4)
			if seasons > 0 {
				density *= plateau(s.Season / math.Sqrt(total))
			}
			return math.Log(density) - n*noiseFloor*noiseFloor/(2*total)
		},
		regression: spikeslab.Config{
			Terms:     subset.Singles(p),
			Inclusion: spikeslab.Inclusion{A: 1, B: 1/inclusion - 1},
			Weight:    spikeslab.Weight{Shape: 0.5},
			Slab:      func() subset.Slab { return slab },
		},
		inclusion: inclusion,
	}
}

// causalImpact is the setting of R's CausalImpact 1.4 (Brodersen et al. 2015).
func causalImpact(data *standardised, seasons int) *priors {
	n, p := float64(data.count), len(data.controls)
	noise := scalePrior{shape: 0.005, guess: 1, limit: 1.2}
	if p > 0 {
		noise = scalePrior{shape: 25, guess: math.Sqrt(1 - 0.8), limit: 1.2}
	}
	level, season := scalePrior{shape: 16, guess: 0.01, limit: 1}, scalePrior{shape: 0.005, guess: 0.01, limit: 1}
	slab := subset.Slab{Diagonal: slices.Repeat([]float64{(n - 1) / n}, p), Coupling: 0.5 / n, Source: data}
	result := &priors{
		model:  statespace.Model{Seasons: seasons, StartLevel: 1, StartSeason: 1},
		origin: data.y.fitted[slices.Index(data.observed, true)],
		logDensity: func(at point, s statespace.Scales) float64 {
			sum := noise.logDensity(at[0], s.Noise) + level.logDensity(at[1], s.Level)
			if seasons > 0 {
				sum += season.logDensity(at[2], s.Season)
			}
			return sum
		},
		regression: spikeslab.Config{
			Terms:  subset.NewTerms(slices.Repeat([]int{subset.Forced}, p)),
			Weight: spikeslab.Weight{Fixed: 0.01},
			Slab:   func() subset.Slab { return slab },
		},
		noiseUnits: true,
		inclusion:  min(1, 3/float64(p)),
	}
	if result.inclusion < 1 {
		result.regression.Terms = subset.Singles(p)
		result.regression.Inclusion.Probability = slices.Repeat([]float64{result.inclusion}, p)
	}
	return result
}

// scalePrior is 1/σ² ~ Gamma(shape, rate shape·guess²), cut off at σ = limit.
type scalePrior struct{ shape, guess, limit float64 }

func (p scalePrior) logDensity(logSigma, sigma float64) float64 {
	if sigma > p.limit {
		return math.Inf(-1)
	}
	return -p.shape * (2*logSigma + p.guess*p.guess/(sigma*sigma))
}
