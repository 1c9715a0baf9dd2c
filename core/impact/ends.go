package impact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ends finds the rank-th smallest and largest of one sample after another. Samples that follow
// each other have much the same shape, so the last one says which few values are worth sorting.
type ends struct {
	rank int
	// Where the two tails began last time, in standard deviations from the mean.
	lowCut, highCut float64
	low, high       []float64
}

func newEnds(rank, size int) *ends {
	return &ends{rank: rank, low: make([]float64, size), high: make([]float64, size)}
}

// of returns the mean of values and both ends.
func (e *ends) of(values []float64) (mean, low, high float64) {
	mean = floats.Sum(values) / float64(len(values))
	few := values[:min(len(values), 512)]
	squares := 0.0
	for _, value := range few {
		squares += (value - mean) * (value - mean)
	}
	spread := math.Sqrt(squares / float64(len(few)))
	lows, highs := e.tails(values, mean-e.lowCut*spread, mean+e.highCut*spread)
	if min(len(lows), len(highs)) < e.rank {
		lows, highs = e.low[:copy(e.low, values)], e.high[:copy(e.high, values)]
	}
	low, high = nthSmallest(lows, e.rank-1), nthSmallest(highs, len(highs)-e.rank)
	const margin = 0.3
	e.lowCut, e.highCut = (mean-low)/spread-margin, (high-mean)/spread-margin
	return mean, low, high
}

// tails returns the values below low and those above high.
func (e *ends) tails(values []float64, low, high float64) (lows, highs []float64) {
	below, above := 0, 0
	for _, value := range values {
		e.low[below], e.high[above] = value, value
		below += count(value < low)
		above += count(value > high)
	}
	return e.low[:below], e.high[:above]
}

// count compiles to no branch, which random data would mispredict.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// nthSmallest returns what sorting would put at index n, by quickselect. It reorders values.
func nthSmallest(values []float64, n int) float64 {
	for len(values) > 8 {
		pivot, below := values[len(values)/2], 0
		for i, value := range values {
			values[i], values[below] = values[below], value
			below += count(value < pivot)
		}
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
			values[least] = values[0]
			values, n = values[1:], n-1
		}
	}
	slices.Sort(values)
	return values[n]
}
