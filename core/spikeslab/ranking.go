package spikeslab

import (
	"cmp"
	"slices"
)

// MaxRanked is the most models that a Ranking holds.
const MaxRanked = 1000

// forcedBit is set in every ranked model, and stands for the forced columns.
const forcedBit = 1 << MaxEnumerated

// Ranking is the most probable models of a Census, best first.
// Model m holds column j if Models[m]&Bits[j] is not zero.
type Ranking struct {
	Models      []int
	Probability []float64
	Bits        []int
}

// rank takes each model's mass, and their total. It leaves out models that have none.
func (c *Census) rank(mass []float64, total float64) Ranking {
	r := Ranking{Models: largest(mass, MaxRanked), Bits: slices.Repeat([]int{forcedBit}, len(c.Terms.Of))}
	for m, index := range r.Models {
		r.Models[m], r.Probability = index|forcedBit, append(r.Probability, mass[index]/total)
	}
	for term, columns := range c.Terms.Columns {
		for _, j := range columns {
			r.Bits[j] = 1 << term
		}
	}
	return r
}

// largest returns the indices of up to count positive values, largest first.
func largest(values []float64, count int) []int {
	best, floor := make([]int, 0, 2*count), 0.0
	trim := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
		best = best[:min(len(best), count)]
	}
	for index, value := range values {
		if value <= floor {
			continue
		}
		if best = append(best, index); len(best) == 2*count {
			trim()
			floor = values[best[count-1]]
		}
	}
	trim()
	return best
}
