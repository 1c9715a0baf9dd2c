package oracle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Selection states a spike-and-slab prior, with no defaults.
type Selection struct {
	Terms  [][]int
	Always []int
	// Chances are by term. If nil, the terms share a Beta(A, B) rate.
	Chances []float64
	A, B    float64
	// Weight is fixed if positive, and else Gamma(Shape, Rate) above Min. A Rate of 0 is 1/(2d).
	Weight, Shape, Rate, Min float64
	// Precision is P at weight 1.
	Precision *mat.Dense
	Mean      []float64
	// SpikeRatio is 0 for a point mass.
	SpikeRatio float64
	// Shrinkage reports shrinkage factors in place of indicators.
	Shrinkage bool
}

// Enumerate sums over every model, and over a grid of log weights.
func (d *Data) Enumerate(s Selection) *Posterior {
	posterior := d.Quadrature()
	for index := range 1 << len(s.Terms) {
		columns, logPrior, in := slices.Clone(s.Always), 0.0, 0.0
		for term, members := range s.Terms {
			if index>>term&1 == 1 {
				columns, in = append(columns, members...), in+1
				if s.Chances != nil {
					logPrior += math.Log(s.Chances[term] / (1 - s.Chances[term]))
				}
			}
		}
		if s.Chances == nil && len(s.Terms) > 0 {
			logPrior = mathext.Lbeta(s.A+in, s.B+float64(len(s.Terms))-in)
		}
		if s.Weight > 0 {
			s.add(posterior, columns, s.Weight, logPrior)
			continue
		}
		law := distuv.Gamma{Alpha: s.Shape, Beta: s.Rate}
		if s.Rate == 0 {
			law.Beta = 1 / (2 * float64(max(len(columns), 1)))
		}
		const step = 0.2
		for x := math.Log(max(s.Min, 1e-10)) + step/2; x < 7; x += step {
			s.add(posterior, columns, math.Exp(x), logPrior+law.LogProb(math.Exp(x))+x-math.Log(law.Survival(s.Min)))
		}
	}
	return posterior
}

func (s Selection) add(posterior *Posterior, columns []int, weight, logPrior float64) {
	d := posterior.data
	covariance, mean, included := mat.NewDense(d.P, d.P, nil), make([]float64, d.P), make([]int8, d.P)
	for j := 0; j < d.P && s.SpikeRatio > 0; j++ {
		spikeWeight := s.Weight
		if spikeWeight == 0 {
			spikeWeight = 1
		}
		covariance.Set(j, j, 1/(s.SpikeRatio*spikeWeight*s.Precision.At(j, j)))
	}
	if k := len(columns); k > 0 {
		slab := mat.NewDense(k, k, nil)
		slab.Apply(func(a, b int, _ float64) float64 { return weight * s.Precision.At(columns[a], columns[b]) }, slab)
		if mat.Cond(slab, 2) > 1e12 || slab.Inverse(slab) != nil {
			return
		}
		for a, i := range columns {
			if included[i] = 1; s.Mean != nil {
				mean[i] = s.Mean[i]
			}
			for b, j := range columns {
				covariance.Set(i, j, slab.At(a, b))
			}
		}
	}
	facts := map[string]float64{LogGlobal: math.Log(weight)}
	for j, in := range included {
		if facts[Average(j)] = float64(in); s.Shrinkage {
			facts[Average(j)] = 1 / (1 + d.G.At(j, j)/(weight*s.Precision.At(j, j)))
		}
	}
	if !s.Shrinkage {
		facts[Model(included)] = 1
	}
	posterior.Add(Component{logPrior, mean, covariance, facts})
}
