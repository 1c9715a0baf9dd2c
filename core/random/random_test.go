package random

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestAliasCellsAddUpToTheWeights(t *testing.T) {
	rng := New(1, 0)
	var alias Alias
	for range 500 {
		weights := make([]float64, 1+rng.IntN(30))
		for i := range weights {
			weights[i] = math.Pow(rng.ExpFloat64(), float64(rng.IntN(5)))
		}
		alias.Set(len(weights), func(i int) float64 { return weights[i] })
		shares := make([]float64, len(weights))
		for i, cell := range alias.cells {
			shares[i] += min(cell.keep, 1)
			shares[cell.other] += 1 - min(cell.keep, 1)
		}
		floats.Scale(floats.Sum(weights)/float64(len(weights)), shares)
		if !floats.EqualApprox(shares, weights, 1e-9) {
			t.Fatalf("the table draws %v for the weights %v", shares, weights)
		}
	}
}

func TestGammaAboveFollowsTheTruncatedLaw(t *testing.T) {
	const count = 20_000
	rng := New(1, 0)
	for _, shape := range []float64{0.3, 1, 4.5, 60} {
		for _, lower := range []float64{0, 0.5 * shape, shape + 3*math.Sqrt(shape), 4*shape + 20} {
			law, tails := distuv.Gamma{Alpha: shape, Beta: 1}, make([]float64, count)
			for i := range tails {
				tails[i] = law.Survival(rng.GammaAbove(shape, lower)) / law.Survival(lower)
			}
			slices.Sort(tails)
			for i, tail := range tails {
				// Kolmogorov's statistic passes 2.5/√n once in 100,000 times.
				if math.Abs(tail-float64(i)/count) > 2.5/math.Sqrt(count) {
					t.Fatalf("shape %v above %v: the quantile %v is at %v", shape, lower, float64(i)/count, tail)
				}
			}
		}
	}
}
