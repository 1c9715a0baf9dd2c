package random

import "math"

// SliceSampler slice-samples one number, with a width that it learns at each Tune.
type SliceSampler struct {
	width           float64
	distance, moves float64
}

// Move returns the next value and how often it evaluated logDensity.
func (s *SliceSampler) Move(rng *Rand, x float64, logDensity func(float64) float64) (next, evaluations float64) {
	if s.width == 0 {
		s.width = 1
	}
	next = rng.Slice(x, s.width, func(x float64) float64 {
		evaluations++
		return logDensity(x)
	})
	s.distance, s.moves = s.distance+math.Abs(next-x), s.moves+1
	return next, evaluations
}

// Tune fits the width to the moves since the last Tune.
func (s *SliceSampler) Tune() {
	if s.moves >= 4 && s.distance > 0 {
		*s = SliceSampler{width: 4 * s.distance / s.moves}
	}
}
