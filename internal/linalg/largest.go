package linalg

import (
	"cmp"
	"math"
	"slices"
)

// Largest returns the indices of up to count values that are largest in size, largest first.
func Largest(values []float64, count int) []int {
	best, floor := make([]int, 0, min(len(values), 2*count)), -1.0
	trim := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(math.Abs(values[b]), math.Abs(values[a])), a-b) })
		best = best[:min(len(best), count)]
	}
	for j, value := range values {
		if math.Abs(value) > floor {
			if best = append(best, j); len(best) == 2*count {
				trim()
				floor = math.Abs(values[best[count-1]])
			}
		}
	}
	trim()
	return best
}
