package spikeslab

import (
	"math"

	"bayesreg/internal/random"
)

// PriorInclusion returns each column's prior probability of being in.
func (p *Posterior) PriorInclusion() []float64 {
	chance := func(term int) float64 {
		if p.Inclusion.Probability != nil {
			return p.Inclusion.Probability[term]
		}
		return p.Inclusion.A / (p.Inclusion.A + p.Inclusion.B)
	}
	if p.Terms.HasHeredity() {
		chances := p.chancesUnderHeredity(chance)
		chance = func(term int) float64 { return chances[term] }
	}
	chances := make([]float64, len(p.Terms.Of))
	p.spread(chances, chance)
	return chances
}

// chancesUnderHeredity has no closed form, so it averages the conditional probabilities of a Gibbs
// sampler on the prior, to about 0.01. It takes each term's chance without heredity.
func (p *Posterior) chancesUnderHeredity(free func(term int) float64) []float64 {
	const visits, leastSweeps, mostSweeps = 2e5, 100, 8000
	count, rng := len(p.Terms.Columns), random.New(0, 0)
	sweeps := min(max(visits/count, leastSweeps), mostSweeps)
	in, chances, size := make([]bool, count), make([]float64, count), 0
	has := func(term int) bool { return in[term] }
	for range sweeps {
		for term := range count {
			if in[term] {
				size--
			}
			chance := free(term)
			switch {
			case p.Terms.Needed(term, has):
				chance = 1
			case !p.Terms.Supported(term, has):
				chance = 0
			case p.Inclusion.Probability == nil:
				chance = (p.Inclusion.A + float64(size)) / (p.Inclusion.A + p.Inclusion.B + float64(count-1))
			}
			if in[term] = rng.Float64() < chance; in[term] {
				size++
			}
			chances[term] += chance / float64(sweeps)
		}
	}
	for term, chance := range chances { // only a forced term is certain
		chances[term] = min(chance, math.Nextafter(1, 0))
	}
	return chances
}
