package family

import (
	"math"

	"bayesreg/core/random"
)

// slider slice-samples one number, with a width that it learns at each tune.
type slider struct {
	width           float64
	distance, moves float64
}

// move returns the next value and how often it evaluated logDensity.
func (s *slider) move(rng *random.Rand, x float64, logDensity func(float64) float64) (next, evaluations float64) {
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

func (s *slider) tune() {
	if s.moves >= 4 && s.distance > 0 {
		*s = slider{width: 4 * s.distance / s.moves}
	}
}
