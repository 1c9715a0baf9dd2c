package spikeslab

import (
	"math"
	"slices"
)

type position struct {
	members               []int
	beta                  []float64
	sigma, weight, energy float64
	scales                []termScale
}

// Save implements linear.Proposer.
func (s *Sampler) Save() {
	beta := s.saved.beta[:0]
	for _, j := range s.draw.members {
		beta = append(beta, s.draw.Beta[j])
	}
	s.saved = position{append(s.saved.members[:0], s.draw.members...), beta, s.draw.Sigma, s.draw.Global, s.energy, s.saved.scales}
	if s.student != nil {
		s.saved.scales = append(s.saved.scales[:0], s.student.terms...)
	}
}

// Restore implements linear.Proposer.
func (s *Sampler) Restore() {
	s.draw.set(s.saved.members, s.saved.beta)
	s.draw.Sigma, s.draw.Global, s.energy, s.loaded = s.saved.sigma, s.saved.weight, s.saved.energy, false
	if s.student != nil {
		s.student.terms = append(s.student.terms[:0], s.saved.scales...)
	}
}

// ScaledCoefficients implements linear.Proposer. A scale move is about the slab's mean.
func (s *Sampler) ScaledCoefficients() []float64 {
	s.chooseScaleMove()
	if s.mean == nil {
		return s.draw.Beta
	}
	return s.aboutMean(s.draw.Beta)
}

// chooseScaleMove lets ω give way half of the time, since the weight has a floor.
func (s *Sampler) chooseScaleMove() { s.scalesOmega = s.student != nil && s.rng.Coin() }

// aboutMean returns beta less the slab's mean for the members, and zeros for the rest.
func (s *Sampler) aboutMean(beta []float64) []float64 {
	s.scaled = slices.Grow(s.scaled[:0], len(beta))[:len(beta)]
	clear(s.scaled)
	for _, j := range s.draw.members {
		s.scaled[j] = beta[j] - s.meanOf(j)
	}
	return s.scaled
}

func (s *Sampler) meanOf(j int) float64 {
	if s.mean == nil {
		return 0
	}
	return s.mean[j]
}

// afterScaleMove returns what a scale move makes of coefficient j.
func (s *Sampler) afterScaleMove(j int, beta, factor float64) float64 {
	return s.meanOf(j) + factor*(beta-s.meanOf(j))
}

// ScaleLogPriorRatio implements linear.Proposer. A learnt weight, or else every ω, is divided by factor².
func (s *Sampler) ScaleLogPriorRatio(factor float64) float64 {
	k, logWeight := len(s.draw.members), math.Log(s.draw.Global)
	if s.scalesOmega {
		return s.student.omegaLogPriorRatio(factor * factor)
	}
	if s.Weight.Fixed > 0 {
		return float64(k)*math.Log(factor) - s.Weight.Fixed*s.energy*(factor*factor-1)/2
	}
	return s.Weight.LogDensity(logWeight-2*math.Log(factor), k) - s.Weight.LogDensity(logWeight, k)
}

// ScaleMove implements linear.Proposer.
func (s *Sampler) ScaleMove(factor float64) {
	for _, j := range s.draw.members {
		s.draw.Beta[j] = s.afterScaleMove(j, s.draw.Beta[j], factor)
	}
	square := factor * factor
	s.energy *= square
	s.stale = s.Weight.Fixed == 0
	if s.stale && !s.scalesOmega {
		s.draw.Global /= square
	}
	for i := 0; s.student != nil && i < len(s.student.terms); i++ {
		t := &s.student.terms[i]
		t.squares *= square
		if s.scalesOmega {
			t.omega /= square
		}
	}
}

// Save implements linear.Proposer.
func (c *Continuous) Save() {
	c.slab.Save()
	c.savedBeta = append(c.savedBeta[:0], c.fit.Beta...)
}

// Restore implements linear.Proposer.
func (c *Continuous) Restore() {
	c.slab.Restore()
	copy(c.fit.Beta, c.savedBeta)
}

// ScaledCoefficients implements linear.Proposer. The spikes do not scale.
func (c *Continuous) ScaledCoefficients() []float64 {
	c.slab.chooseScaleMove()
	return c.slab.aboutMean(c.fit.Beta)
}

// ScaleLogPriorRatio implements linear.Proposer.
func (c *Continuous) ScaleLogPriorRatio(factor float64) float64 {
	return c.slab.ScaleLogPriorRatio(factor)
}

// ScaleMove implements linear.Proposer.
func (c *Continuous) ScaleMove(factor float64) {
	c.slab.ScaleMove(factor)
	for _, j := range c.slab.draw.members {
		c.fit.Set(j, c.slab.afterScaleMove(j, c.fit.Beta[j], factor))
	}
}
