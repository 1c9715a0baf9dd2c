package shrinkage

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
)

// Save implements linear.Proposer.
func (s *Sampler) Save() {
	s.saved = linear.State{Beta: append(s.saved.Beta[:0], s.fit.Beta...), Sigma: s.sigma, Global: s.tau2}
	s.savedLambda2, s.savedCap = append(s.savedLambda2[:0], s.lambda2...), s.Cap
}

// Restore implements linear.Proposer.
func (s *Sampler) Restore() {
	copy(s.fit.Beta, s.saved.Beta)
	copy(s.lambda2, s.savedLambda2)
	s.sigma, s.tau2, s.Cap, s.reported = s.saved.Sigma, s.saved.Global, s.savedCap, false
}

// ScaledCoefficients implements linear.Proposer.
func (s *Sampler) ScaledCoefficients() []float64 { return s.fit.Beta }

// ScaleLogPriorRatio implements linear.Proposer. A learnt τ, and c, is multiplied by factor.
func (s *Sampler) ScaleLogPriorRatio(factor float64) float64 {
	change, tau2 := 0.0, s.tau2
	if s.LogPrior != nil {
		tau2 *= factor * factor
		if change = s.LogPrior(math.Log(tau2)) - s.LogPrior(math.Log(s.tau2)); s.Cap == 0 {
			return change
		}
		if s.LearnsCap {
			return change + s.capPrior(s.Cap/(factor*factor)) - s.capPrior(s.Cap)
		}
	}
	// Each standardised coefficient βⱼ/σ√vⱼ has its square multiplied by ratio.
	ratios, squares := linalg.NewLogProduct(), 0.0
	for j, beta := range s.fit.Beta {
		before := s.variance(j, s.tau2*s.lambda2[j])
		ratio := factor * factor * before / s.variance(j, tau2*s.lambda2[j])
		ratios.Times(ratio)
		squares += (ratio - 1) * beta * beta / before
	}
	return change + (ratios.Value()-squares/(s.sigma*s.sigma))/2
}

// ScaleMove implements linear.Proposer.
func (s *Sampler) ScaleMove(factor float64) {
	s.fit.Scale(factor)
	if s.reported = false; s.LogPrior != nil {
		s.tau2 *= factor * factor
	}
	if s.LearnsCap {
		s.Cap /= factor * factor
	}
}

// Conditional implements linear.Diagonal.
func (s *Sampler) Conditional() linear.Conditional {
	c := &s.conditional
	if c.Scaled == nil {
		c.Scaled, c.Fixed, c.Spiky = make([]float64, len(s.Units)), make([]float64, len(s.Units)), s.Spiky
		if s.LogPrior != nil {
			c.LogPrior = func(logTau float64) float64 { return s.LogPrior(2 * logTau) }
		}
	}
	for j, unit := range s.Units {
		c.Scaled[j], c.Fixed[j] = 1/(unit*s.lambda2[j]), s.Cap/unit
	}
	c.LogScale = math.Log(s.tau2) / 2
	return *c
}

// Place implements linear.Diagonal.
func (s *Sampler) Place(beta []float64, logScale float64) {
	copy(s.fit.Beta, beta)
	if s.fitted, s.reported = false, false; s.LogPrior != nil {
		s.tau2 = math.Exp(2 * logScale)
	}
}
