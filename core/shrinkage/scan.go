package shrinkage

import (
	"math"

	"bayesreg/core/linalg"
	"bayesreg/core/linear"
)

// scan updates each column's pair (λⱼ, βⱼ) twice: once with βⱼ integrated out, which frees
// a small coefficient, and once given βⱼ, which suits a large one.
func (s *Sampler) scan(backward bool) {
	for step := range s.lambda2 {
		j := step
		if backward {
			j = len(s.lambda2) - 1 - step
			s.updateLocal(j)
		}
		evidence := s.fit.Partial(j)
		s.fit.Set(j, evidence.Draw(s.rng, s.sigma, s.proposeLocal(j, evidence)))
		if !backward {
			s.updateLocal(j)
		}
		s.Control.Poll()
	}
	s.work += s.scanWork()
}

// proposeLocal offers λⱼ a draw from its prior and returns vⱼ. With d = ⟨xⱼ, xⱼ⟩ and
// c = ⟨xⱼ, residual⟩, the likelihood of v is (1 + dv)^−½ exp(c²v / 2σ²(1 + dv)).
func (s *Sampler) proposeLocal(j int, evidence linear.Partial) float64 {
	current := s.variance(j, s.tau2*s.lambda2[j])
	if s.Local == nil {
		return current
	}
	lambda2 := s.Local.Draw(s.rng)
	proposed := s.variance(j, s.tau2*lambda2)
	before, after := 1+evidence.Square*current, 1+evidence.Square*proposed
	// Twice the log ratio is gain − log(after/before), and 1 − 1/x ≤ log x ≤ x − 1.
	z, inverse := evidence.Dot/s.sigma, 1/(before*after)
	slack := z*z*(proposed-current)*inverse + 2*s.rng.ExpFloat64()
	ratio := after * after * inverse
	if slack > ratio-1 || slack > 1-before*before*inverse && slack > math.Log(ratio) {
		s.lambda2[j] = lambda2
		return proposed
	}
	return current
}

// updateLocal moves λⱼ given βⱼ. Regularising multiplies its density by √(1 + τ²λⱼ²/c²).
func (s *Sampler) updateLocal(j int) {
	if s.Local == nil {
		return
	}
	beta, current := s.fit.Beta[j], s.lambda2[j]
	proposed := s.Local.Update(s.rng, current, beta*beta/(s.sigma*s.sigma*s.tau2*s.Units[j]))
	if s.Cap != 0 {
		if u := s.rng.Float64(); u*u*(1+s.Cap*s.tau2*current) > 1+s.Cap*s.tau2*proposed {
			return
		}
	}
	s.lambda2[j] = proposed
}

// recentre moves τ² and divides every λⱼ² by the same factor, which the data cannot see.
// Ridge regression has no λⱼ to give way, and moves τ² given β.
func (s *Sampler) recentre(bool) {
	if s.LogPrior == nil {
		return
	}
	p, logTau2, squares := float64(len(s.lambda2)), math.Log(s.tau2), 0.0
	if s.Local == nil {
		for j, beta := range s.fit.Beta {
			squares += beta * beta / (s.sigma * s.sigma * s.tau2 * s.Units[j])
		}
	}
	factor := math.Exp(s.rng.Slice(0, 6/math.Sqrt(p+1), func(x float64) float64 {
		s.work += 40 + 2*p
		if s.Local == nil {
			return s.LogPrior(logTau2+x) - (p*x+squares*math.Exp(-x))/2
		}
		return s.LogPrior(logTau2+x) + s.Local.LogDensity(s.lambda2, math.Exp(-x))
	}))
	s.tau2 *= factor
	if s.Local != nil {
		linalg.Scale(1/factor, s.lambda2)
	}
}
