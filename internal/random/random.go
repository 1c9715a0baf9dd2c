// Package random draws from the distributions that the samplers need, without allocating.
package random

import (
	"math"
	"math/rand/v2"
)

// Rand is one stream of random numbers. It is not safe for concurrent use.
type Rand struct {
	rand.Rand
	source rand.PCG
	_      [96]byte // keeps the states of two chains off one cache line
}

// New returns the given stream of a seed.
func New(seed, stream uint64) *Rand {
	// ChaCha8 spreads nearby seeds and streams over PCG's whole state.
	var key [32]byte
	for i := range 8 {
		key[i], key[8+i] = byte(seed>>(8*i)), byte(stream>>(8*i))
	}
	spread := rand.NewChaCha8(key)
	r := new(Rand)
	r.source.Seed(spread.Uint64(), spread.Uint64())
	r.Rand = *rand.New(&r.source)
	return r
}

// Float64 returns a uniform draw from [0, 1), straight from the source.
func (r *Rand) Float64() float64 { return float64(int64(r.source.Uint64()>>11)) * 0x1p-53 }

// Accept makes a Metropolis decision: true with probability min(1, exp(logRatio)), and never for NaN.
func (r *Rand) Accept(logRatio float64) bool {
	return logRatio >= 0 || logRatio > -r.ExpFloat64()
}

// Coin returns true half of the time.
func (r *Rand) Coin() bool { return r.source.Uint64()&1 == 0 }

// Gamma draws from Gamma(shape, rate 1) (Marsaglia and Tsang 2000).
func (r *Rand) Gamma(shape float64) float64 {
	if shape < 1 {
		return r.Gamma(shape+1) * math.Exp(-r.ExpFloat64()/shape)
	}
	d := shape - 1.0/3
	c := 1 / math.Sqrt(9*d)
	for {
		x := r.NormFloat64()
		v := 1 + c*x
		if v <= 0 {
			continue
		}
		v = v * v * v
		u := r.Float64()
		// The test is negated so that a NaN shape returns instead of looping.
		if u < 1-0.0331*x*x*x*x || !(math.Log(u) >= x*x/2+d*(1-v+math.Log(v))) {
			return d * v
		}
	}
}

// ChiSquared draws from χ² with that many degrees of freedom.
func (r *Rand) ChiSquared(df float64) float64 {
	switch df {
	case 1:
		z := r.NormFloat64()
		return z * z
	case 2:
		return 2 * r.ExpFloat64()
	}
	return 2 * r.Gamma(df/2)
}

// GammaAbove draws from Gamma(shape, rate 1) given that it is at least lower, in a few tries
// whatever the arguments.
func (r *Rand) GammaAbove(shape, lower float64) float64 {
	if shape < 0.5 && lower > 0 && lower < 1 {
		return r.smallGammaAbove(shape, lower)
	}
	if !(lower > shape+math.Sqrt(shape)) {
		for {
			if x := r.Gamma(shape); !(x < lower) {
				return x
			}
		}
	}
	// In the tail, reject from the exponential that touches the density at lower.
	slope := max(shape-1, 0) / lower
	for {
		excess := r.ExpFloat64() / (1 - slope)
		if !((shape-1)*math.Log1p(excess/lower)-slope*excess < -r.ExpFloat64()) {
			return lower + excess
		}
	}
}

// smallGammaAbove serves shapes that put nearly all their mass below lower. It rejects from
// x^(shape−1) up to 1, and from exp(−x) beyond (after Ahrens and Dieter 1974).
func (r *Rand) smallGammaAbove(shape, lower float64) float64 {
	span := -math.Expm1(shape * math.Log(lower)) // 1 − lower^shape
	for {
		if r.Float64()*(span+shape/math.E) < span {
			if x := math.Exp(math.Log1p(-span*r.Float64()) / shape); r.Accept(-x) {
				return max(x, lower)
			}
		} else if x := 1 + r.ExpFloat64(); r.Accept((shape - 1) * math.Log(x)) {
			return x
		}
	}
}
