package spikeslab

import (
	"slices"

	"bayesreg/internal/linalg"
)

// MaxRanked is the most models that a Ranking holds.
const MaxRanked = 1000

// ForcedBit is set in every ranked model, and stands for the forced columns.
const ForcedBit = 1 << MaxEnumerated

// Ranking is the most probable models of a ModelPosterior, best first.
// Model m holds column j if Models[m]&Bits[j] is not zero.
type Ranking struct {
	Models      []int
	Probability []float64
	Bits        []int
}

// rank takes each model's mass, and their total. It leaves out models that have none.
func (c *ModelPosterior) rank(mass []float64, total float64) Ranking {
	best := slices.DeleteFunc(linalg.Largest(mass, MaxRanked), func(index int) bool { return mass[index] == 0 })
	r := Ranking{Models: best, Bits: slices.Repeat([]int{ForcedBit}, len(c.Terms.Of))}
	for m, index := range r.Models {
		r.Models[m], r.Probability = index|ForcedBit, append(r.Probability, mass[index]/total)
	}
	for term, columns := range c.Terms.Columns {
		for _, j := range columns {
			r.Bits[j] = 1 << term
		}
	}
	return r
}
