package prior_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/prior"
	"bayesreg/internal/linear"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

// withScaleMoves follows each sweep with Metropolis scale moves, as a family does on its own likelihood.
type withScaleMoves struct {
	linear.Proposer
	data linear.Problem
	rng  *random.Rand
}

func (s withScaleMoves) logLikelihood(beta []float64) float64 {
	s.data.SetFit(beta)
	_, yf, ff := s.data.Sums()
	return yf - ff/2
}

func (s withScaleMoves) Sweep() float64 {
	work := s.Proposer.Sweep()
	for range 3 {
		factor, beta := math.Exp(s.rng.NormFloat64()/2), slices.Clone(s.State().Beta)
		before := s.logLikelihood(beta)
		floats.AddScaled(beta, factor-1, s.ScaledCoefficients())
		if s.rng.Accept(s.ScaleLogPriorRatio(factor) + s.logLikelihood(beta) - before) {
			s.ScaleMove(factor)
		}
	}
	return work
}

func TestAScaleMoveAboutTheSlabsMeanKeepsThePosterior(t *testing.T) {
	mean, data := []float64{1, 0.5, -0.5, 2}, oracle.NewData(t, 8, 4, 0.7, true)
	for _, weight := range []*float64{nil, new(3.0)} {
		point := prior.SpikeSlab{Inclusion: []float64{0.5}, Slab: prior.Normal{Weight: weight, Mean: mean}}
		for ratio, p := range map[float64]prior.Prior{0: point, 15: prior.SSVS{SpikeSlab: point, SpikeRatio: new(15.0)}} {
			selection := oracle.Selection{
				Terms: singles(4), Chances: []float64{0.5, 0.5, 0.5, 0.5}, Shape: 0.5, Min: 0.01,
				Precision: data.Precision(1, 0.5), Mean: mean, SpikeRatio: ratio,
			}
			if weight != nil {
				selection.Weight = *weight
			}
			setting := data.Setting("mcmc", false)
			plan, err := p.Plan(setting)
			if err != nil {
				t.Fatal(err)
			}
			sampler := withScaleMoves{plan.NewSampler(random.New(1, 0)).(linear.Proposer), setting.Data(), random.New(1, 1)}
			data.Enumerate(selection).Check(t, sampler, sweeps/2, nil)
		}
	}
}
