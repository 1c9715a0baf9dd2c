package spikeslab

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

// marginal is the posterior of x = log(weight − floor) in one model, with β and σ integrated out.
//
// In k columns its log density f never rises faster than shape + k/2, or 1, since R only grows
// with the weight. So values on a grid bound it everywhere, however many modes it has.
type marginal struct {
	spectrum
	noise              linear.Noise
	shape, rate, floor float64
	// f ≤ ceiling, and low ≤ (x − mode)·exp((f − ceiling)/2) ≤ high.
	mode, ceiling, low, high float64
}

// logDensity returns f, and the excess of the weight and the R that go with it.
func (m *marginal) logDensity(x float64) (f, excess, residual float64) {
	excess = math.Exp(x)
	logRatio, residual := m.at(m.floor, excess)
	return x + (m.shape-1)*math.Log(m.floor+excess) - m.rate*excess + logRatio + m.logLikelihood(residual), excess, residual
}

// logLikelihood is relative to that of no residual, which keeps it precise under a strong prior on σ.
func (m *marginal) logLikelihood(residual float64) float64 { return m.noise.LogRatio(0, -residual) }

// logMassBelow bounds the logarithm of the mass below x, by each factor's largest value there.
func (m *marginal) logMassBelow(x float64) float64 {
	excess := math.Exp(x)
	logRatio, _ := m.at(m.floor, excess)
	return x + max((m.shape-1)*math.Log(m.floor), (m.shape-1)*math.Log(m.floor+excess)) + logRatio + m.logLikelihood(m.residual)
}

// integrate returns the logarithm of the whole mass, and finds the bounds that draw needs.
// On so smooth a density the trapezoid rule converges geometrically (Trefethen and Weideman
// 2014): at this step its error is about 1e-11.
func (m *marginal) integrate() float64 {
	const negligible, run = 30, 16 // a share of exp(−30) is rounding; the tail is bounded after each run of points
	slope := max(m.shape+float64(len(m.axes))/2, 1)
	step := min(0.35, 0.5/slope)
	// Past the top, f falls at least as fast as the tail of Gamma(slope, rate).
	top := math.Log((slope + 8*math.Sqrt(slope) + negligible) / m.rate)
	point := func(i int) float64 { return top - step*float64(i) }
	values, peak := make([]float64, 0, 12*run), math.Inf(-1)
	for m.logMassBelow(point(len(values))) > peak-negligible {
		for range run {
			f, _, _ := m.logDensity(point(len(values)))
			values, peak = append(values, f), max(peak, f)
		}
	}
	m.mode, m.ceiling = point(slices.Index(values, peak)), peak+slope*step
	floats.AddConst(-peak, values)
	linalg.Scale(0.5, values)
	linalg.Exp(values, values)
	for i, root := range values {
		m.low, m.high = min(m.low, (point(i)-m.mode)*root), max(m.high, (point(i)+step-m.mode)*root)
	}
	return peak + math.Log(step*linalg.Dot(values, values))
}

// draw returns the excess of the weight, and its R, by the ratio of uniforms (Kinderman and Monahan 1977).
func (m *marginal) draw(rng *random.Rand) (excess, residual float64) {
	for {
		u := 1 - rng.Float64()
		f, excess, residual := m.logDensity(m.mode + (m.low+(m.high-m.low)*rng.Float64())/u)
		if u*u < math.Exp(f-m.ceiling) {
			return excess, residual
		}
	}
}
