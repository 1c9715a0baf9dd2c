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
