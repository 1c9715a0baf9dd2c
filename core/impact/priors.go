package impact

import (
	"fmt"
	"math"
	"slices"

	"bayesreg/internal/sampler/spikeslab"
	"bayesreg/internal/sampler/subset"
	"bayesreg/internal/statespace"
)

// priors is one setting of every prior, in units of the pre-period's standard deviations.
type priors struct {
	model statespace.Model
	// origin is the mean of the level at time 0.
	origin float64
	// scales returns the scales that a point stands for, and the point's log prior density.
	scales func(at point) (statespace.Scales, float64)
	// start is about where the posterior usually lies.
	start      point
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

// noiseFloor keeps a perfect fit proper, and its likelihood clear of rounding.
const noiseFloor = 1e-5

// calibrated learns every scale. Its priors are on v, the error of a forecast one step ahead of
// level plus noise, and on the ratios σ_level/σ and σ_season/v. That of v is Jeffreys', fading out
// beyond the series' own size. A point holds the log of about that error with the seasons' share
// added, and the ratios as a driftPrior codes them: the data inform these almost independently.
func calibrated(data *standardised, seasons int) *priors {
	n, p := float64(data.count), len(data.controls)
	drift := driftPrior{scale: min(0.5, 50/n)} // the least drift that n values reveal falls as 1/n
	// Among many wandering controls some follow the noise, or a drift, by chance. A rate of
	// Beta(1, pᵘ) with u > 1 keeps them out (Castillo, Schmidt-Hieber and van der Vaart 2015).
	rate := spikeslab.Inclusion{A: 1, B: math.Pow(float64(p), 1.5)}
	slab := subset.Slab{Diagonal: slices.Repeat([]float64{1}, p)}
	return &priors{
		model: statespace.Model{Seasons: seasons, StartLevel: 5, StartSeason: 5},
		scales: func(at point) (s statespace.Scales, logDensity float64) {
			v := math.Exp(at[0])
			ratio, density := drift.decode(at[1])
			if seasons > 0 {
				ratio, factor := drift.decode(at[2])
				v /= errorOverNoise(ratio) // a shift of log v, so there is no Jacobian
				s.Season, density = ratio*v, density*factor
			}
			s.Noise = v / errorOverNoise(ratio)
			s.Level = ratio * s.Noise
			return s, math.Log(density/(1+v*v/4)) - n*noiseFloor*noiseFloor/(2*v*v)
		},
		start: point{-1, 0, 0},
		regression: spikeslab.Config{
			Terms:     subset.Singles(p),
			Inclusion: rate,
			Weight:    spikeslab.Weight{Shape: 0.5},
			Slab:      func() subset.Slab { return slab },
		},
		inclusion: rate.A / (rate.A + rate.B),
	}
}

// errorOverNoise returns v/σ at the filter's steady state, for a level whose steps are ratio·σ.
func errorOverNoise(ratio float64) float64 {
	return math.Sqrt(1 + ratio*(ratio+math.Sqrt(ratio*ratio+4))/2)
}

// stillOdds are the prior odds that a state does not drift at all. Lower odds make intervals
// too wide when it does not, and higher ones too narrow when it drifts too faintly to be seen.
const stillOdds = 1.5

// driftPrior is the prior of a drift ρ, relative to the noise: either 0, or half-Cauchy with this
// scale and at least 0.3 times it. The data cannot refute a fainter drift, so weight spent there
// would widen the intervals of every still series.
//
// It is coded as one number x with a density, so that no sampler has to jump between the two
// cases: ρ = scale·sinh(x + asinh 0.3) if x is positive, and 0 if not.
type driftPrior struct{ scale float64 }

var faintestDrift = math.Asinh(0.3)

func (p driftPrior) decode(x float64) (ratio, density float64) {
	grown := math.Exp(math.Abs(x) + faintestDrift)
	if density = 1 / (grown + 1/grown); x <= 0 {
		return 0, stillOdds * density
	}
	return p.scale * (grown - 1/grown) / 2, density
}

// causalImpact is the setting of R's CausalImpact 1.4 (Brodersen et al. 2015).
// A point holds the logarithms of the scales.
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
		scales: func(at point) (s statespace.Scales, logDensity float64) {
			var densities point
			s.Noise, densities[0] = noise.decode(at[0])
			s.Level, densities[1] = level.decode(at[1])
			if seasons > 0 {
				s.Season, densities[2] = season.decode(at[2])
			}
			return s, densities[0] + densities[1] + densities[2]
		},
		start: point{-1, -3, -4},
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

func (p scalePrior) decode(logSigma float64) (sigma, logDensity float64) {
	if sigma = math.Exp(logSigma); sigma > p.limit {
		return sigma, math.Inf(-1)
	}
	return sigma, -p.shape * (2*logSigma + p.guess*p.guess/(sigma*sigma))
}
