package spikeslab

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// ModelPosterior is the posterior probability of every model. Bit t of a model's index says that term t is in.
type ModelPosterior struct {
	*Posterior
	Ranking    Ranking
	cumulative []float64
	inclusion  []float64 // by term
}

// count takes over each model's log mass.
func (c *ModelPosterior) count(mass []float64) {
	for index := 0; c.Terms.HasHeredity() && index < len(mass); index++ {
		if !c.allows(index) {
			mass[index] = math.Inf(-1)
		}
	}
	floats.AddConst(-slices.Max(mass), mass)
	linalg.Exp(mass, mass)
	c.inclusion = make([]float64, len(c.Terms.Columns))
	c.Ranking = c.rank(mass, sumByTerm(mass, c.inclusion))
	c.cumulative = floats.CumSum(mass, mass)
	for term, sum := range c.inclusion {
		c.inclusion[term] = min(sum/mass[len(mass)-1], 1)
	}
}

// allows reports whether a model keeps heredity.
func (c *ModelPosterior) allows(index int) bool {
	has := func(term int) bool { return index>>term&1 == 1 }
	for term := range c.Terms.Columns {
		if has(term) && !c.Terms.Supported(term, has) {
			return false
		}
	}
	return true
}

// sumByTerm returns the total mass, and adds to each term the mass of the models that hold it.
func sumByTerm(mass, terms []float64) float64 {
	if len(terms) == 0 {
		return mass[0]
	}
	half, top := len(mass)/2, len(terms)-1
	with := sumByTerm(mass[half:], terms[:top])
	terms[top] += with
	return with + sumByTerm(mass[:half], terms[:top])
}

// pick draws a model's index.
func (c *ModelPosterior) pick(rng *random.Rand) int {
	return sort.SearchFloat64s(c.cumulative, (1-rng.Float64())*c.cumulative[len(c.cumulative)-1])
}

// Averages sets dst to the exact inclusion probabilities.
func (c *ModelPosterior) Averages(dst []float64) {
	c.spread(dst, func(term int) float64 { return c.inclusion[term] })
}

// Tune does nothing: independent draws have nothing to adapt.
func (c *ModelPosterior) Tune() {}
