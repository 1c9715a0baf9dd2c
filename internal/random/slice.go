package random

const (
	maxSteps   = 64
	maxShrinks = 200
)

// Slice moves x by one reversible slice-sampling step, with stepping out and
// shrinkage (Neal 2003). Width should be about three standard deviations.
func (r *Rand) Slice(x, width float64, logDensity func(float64) float64) float64 {
	level := logDensity(x) - r.ExpFloat64()
	low := x - width*r.Float64()
	high := low + width
	left := r.IntN(maxSteps)
	for steps := left; steps > 0 && logDensity(low) > level; steps-- {
		low -= width
	}
	for steps := maxSteps - 1 - left; steps > 0 && logDensity(high) > level; steps-- {
		high += width
	}
	for range maxShrinks {
		next := low + (high-low)*r.Float64()
		switch {
		case logDensity(next) > level:
			return next
		case next < x:
			low = next
		default:
			high = next
		}
	}
	return x
}

// Reflect moves x to its mirror image in a slice. That is reversible, and covers twice the
// squared distance of a fresh draw. The slice's ends are interpolated on a randomly placed grid,
// whose step should be about one standard deviation, and must not depend on x.
func (r *Rand) Reflect(x, step float64, logDensity func(float64) float64) float64 {
	if r.IntN(8) == 0 { // reflections alone would never come in from a tail
		return r.Slice(x, 5*step, logDensity)
	}
	level := logDensity(x) - r.ExpFloat64()
	first := x - step*r.Float64()
	low, high := first, first+step
	atLow, atHigh := logDensity(low)-level, logDensity(high)-level
	inLow, inHigh := atHigh, atLow // at the grid points next to low and high
	for steps := 0; atLow > 0 || atHigh > 0; steps++ {
		switch {
		case steps == maxSteps:
			return x
		case atLow > 0:
			low -= step
			inLow, atLow = atLow, logDensity(low)-level
		default:
			high += step
			inHigh, atHigh = atHigh, logDensity(high)-level
		}
	}
	next := low + high - x
	if inLow > 0 {
		next += step * (inHigh/(inHigh-atHigh) - inLow/(inLow-atLow))
	}
	if low < next && next < high && logDensity(next) > level {
		return next
	}
	return x
}
