package impact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bayesreg/internal/linalg"
)

// intervalFinder finds the rank-th smallest and largest of one sample after another. Successive
// samples have much the same shape, so the last one says which few values are worth sorting.
type intervalFinder struct {
	rank int
	// Where the two tails began last time, in standard deviations from the mean.
	lowCut, highCut float64
	kept            []float64
}

func newIntervalFinder(rank, size int) *intervalFinder {
	return &intervalFinder{rank: rank, kept: make([]float64, size)}
}

// find returns the mean of values and both ends.
func (f *intervalFinder) find(values []float64) (mean, low, high float64) {
	mean = floats.Sum(values) / float64(len(values))
	few := f.kept[:copy(f.kept, values[:min(len(values), 512)])]
	floats.AddConst(-mean, few)
	spread := math.Sqrt(linalg.Dot(few, few) / float64(len(few)))
	lows, highs := f.tails(values, mean-f.lowCut*spread, mean+f.highCut*spread)
	if min(len(lows), len(highs)) < f.rank {
		lows, highs = f.kept[:copy(f.kept, values)], f.kept
	}
	low, high = nthSmallest(lows, f.rank-1), nthSmallest(highs, len(highs)-f.rank)
	const margin = 0.3
	f.lowCut, f.highCut = (mean-low)/spread-margin, (high-mean)/spread-margin
	return mean, low, high
}

// tails returns the values below low and those above high, give or take rounding.
func (f *intervalFinder) tails(values []float64, low, high float64) (lows, highs []float64) {
	middle, reach := (low+high)/2, (high-low)*(high-low)/4
	kept, count := f.kept, 0
	for _, value := range values {
		kept[count] = value
		count += oneIf((value-middle)*(value-middle) > reach)
	}
	below := partition(kept[:count], middle)
	return kept[:below], kept[below:count]
}

// partition moves the values below pivot to the front, and counts them.
func partition(values []float64, pivot float64) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		below += oneIf(value < pivot)
	}
	return below
}

// oneIf compiles to no branch, which random data would mispredict.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// nthSmallest returns what sorting would put at index n, by quickselect. It reorders values.
func nthSmallest(values []float64, n int) float64 {
	for len(values) > 8 {
		pivot := values[len(values)/2]
		below := partition(values, pivot)
		switch {
		case n < below:
			values = values[:below]
		case below > 0:
			values, n = values[below:], n-below
		default: // the pivot is the least, or NaN: try another, without it
			if n == 0 {
				return pivot
			}
			least := max(slices.Index(values, pivot), 0)
			values[least], values[0] = values[0], values[least]
			values, n = values[1:], n-1
		}
	}
	slices.Sort(values)
	return values[n]
}
