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

// Stretched implements linear.Proposer. A stretch is about the slab's mean.
func (s *Sampler) Stretched() []float64 {
	s.chooseStretch()
	if s.mean == nil {
		return s.draw.Beta
	}
	return s.aboutMean(s.draw.Beta)
}

// chooseStretch lets ω give way half of the time, since the weight has a floor.
func (s *Sampler) chooseStretch() { s.stretchesOmega = s.student != nil && s.rng.Coin() }

// aboutMean returns beta less the slab's mean for the members, and zeros for the rest.
func (s *Sampler) aboutMean(beta []float64) []float64 {
	s.stretched = slices.Grow(s.stretched[:0], len(beta))[:len(beta)]
	clear(s.stretched)
	for _, j := range s.draw.members {
		s.stretched[j] = beta[j] - s.meanOf(j)
	}
	return s.stretched
}

func (s *Sampler) meanOf(j int) float64 {
	if s.mean == nil {
		return 0
	}
	return s.mean[j]
}

// afterStretch returns what a stretch makes of coefficient j.
func (s *Sampler) afterStretch(j int, beta, factor float64) float64 {
	return s.meanOf(j) + factor*(beta-s.meanOf(j))
}

// PriceStretch implements linear.Proposer. A learnt weight, or else every ω, is divided by factor².
func (s *Sampler) PriceStretch(factor float64) float64 {
	k, logWeight := len(s.draw.members), math.Log(s.draw.Global)
	if s.stretchesOmega {
		return s.student.priceDivision(factor * factor)
	}
	if s.Weight.Fixed > 0 {
		return float64(k)*math.Log(factor) - s.Weight.Fixed*s.energy*(factor*factor-1)/2
	}
	return s.Weight.LogDensity(logWeight-2*math.Log(factor), k) - s.Weight.LogDensity(logWeight, k)
}

// Stretch implements linear.Proposer.
func (s *Sampler) Stretch(factor float64) {
	for _, j := range s.draw.members {
		s.draw.Beta[j] = s.afterStretch(j, s.draw.Beta[j], factor)
	}
	square := factor * factor
	s.energy *= square
	s.stale = s.Weight.Fixed == 0
	if s.stale && !s.stretchesOmega {
		s.draw.Global /= square
	}
	for i := 0; s.student != nil && i < len(s.student.terms); i++ {
		t := &s.student.terms[i]
		t.squares *= square
		if s.stretchesOmega {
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

// Stretched implements linear.Proposer. The spikes do not stretch.
func (c *Continuous) Stretched() []float64 {
	c.slab.chooseStretch()
	return c.slab.aboutMean(c.fit.Beta)
}

// PriceStretch implements linear.Proposer.
func (c *Continuous) PriceStretch(factor float64) float64 { return c.slab.PriceStretch(factor) }

// Stretch implements linear.Proposer.
func (c *Continuous) Stretch(factor float64) {
	c.slab.Stretch(factor)
	for _, j := range c.slab.draw.members {
		c.fit.Set(j, c.slab.afterStretch(j, c.fit.Beta[j], factor))
	}
}
