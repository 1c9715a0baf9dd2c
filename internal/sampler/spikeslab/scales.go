package spikeslab

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/sampler/subset"
)

// normalScales is the learnt weight of a normal slab, as subset.Scales.
type normalScales struct{ *Sampler }

// LogDensity implements subset.Scales. LogOdds holds how the density changes with the model's size.
func (s normalScales) LogDensity([]int) float64 {
	return s.Weight.LogDensity(math.Log(s.model.Weight), len(s.Terms.Always))
}

// Estimate implements subset.Scales.
func (s normalScales) Estimate([]int) {
	beta, sigma := s.model.Estimate()
	s.model.Weight = s.Weight.estimate(len(beta), s.model.Energy(beta)/(sigma*sigma))
}

// studentScales makes the slab a Student t with ν degrees of freedom. A term's k coefficients are
// N(mean, σ²/(weight·ω)), where ω ~ Gamma(ν/2, rate ν/2) is the term's own, and is the slab's Diagonal.
// A large effect then lowers its own ω, and leaves the weight to the others.
type studentScales struct {
	*Sampler
	terms   []termScale // of the draw
	squares []float64   // room for those of the terms with one column
}

// termScale is a term's ω, and ‖β − mean‖²/σ² over its columns.
type termScale struct {
	term           int
	omega, squares float64
}

func (s *studentScales) size(term int) float64 { return float64(len(s.Terms.Columns[term])) }

func (s *studentScales) omega(term int) float64 {
	return s.model.Slab.Diagonal[s.Terms.Columns[term][0]]
}

func (s *studentScales) setOmega(term int, omega float64) {
	for _, j := range s.Terms.Columns[term] {
		s.model.Slab.Diagonal[j] = omega
	}
}

// leastOmega keeps a draw of ω from underflowing.
const leastOmega = 1e-40

// Precision implements subset.Local.
func (s *studentScales) Precision(term int) float64 { return s.model.Weight * s.omega(term) }

// SetPrecision implements subset.Local.
func (s *studentScales) SetPrecision(term int, precision float64) {
	s.setOmega(term, precision/s.model.Weight)
}

// Refresh implements subset.Local. It draws from the prior, so LogOdds needs no correction.
func (s *studentScales) Refresh(term int) {
	s.setOmega(term, s.rng.ChiSquared(s.TailDF)/s.TailDF+leastOmega)
}

// LogDensity implements subset.Scales.
func (s *studentScales) LogDensity(terms []int) float64 {
	shape := s.TailDF / 2
	logGamma, _ := math.Lgamma(shape)
	sum := normalScales{s.Sampler}.LogDensity(terms)
	for _, term := range terms {
		sum += shape*(math.Log(shape*s.omega(term))-s.omega(term)) - logGamma
	}
	return sum
}

// Estimate implements subset.Scales, by the EM algorithm from the typical size of the coefficients.
func (s *studentScales) Estimate(terms []int) {
	const rounds, leastSquare = 8, 1e-3
	beta, sigma := s.model.Estimate()
	scales, logTypical := s.measure(nil, terms, beta, sigma), 0.0
	for _, t := range scales {
		logTypical += math.Log(t.squares/s.size(t.term)+leastSquare) / float64(len(scales))
	}
	weight := math.Exp(-logTypical)
	for range rounds {
		energy := 0.0
		for _, t := range scales {
			s.setOmega(t.term, (s.TailDF+s.size(t.term))/(s.TailDF+weight*t.squares))
			energy += s.omega(t.term) * t.squares
		}
		weight = s.Weight.estimate(len(beta), energy)
	}
	s.model.Weight = weight
}

// measure appends the scales of the model's terms, given its members' coefficients.
func (s *studentScales) measure(dst []termScale, terms []int, beta []float64, sigma float64) []termScale {
	for _, term := range terms {
		dst = append(dst, termScale{term, s.omega(term), s.model.Squares(beta, s.Terms.Columns[term]) / (sigma * sigma)})
	}
	return dst
}

// redraw updates the weight with every ω integrated out, and then draws those. A term's density is
// then proportional to weight^(k/2)·(1 + weight·squares/ν)^(−(ν + k)/2).
func (s *studentScales) redraw(weight float64, columns int) float64 {
	if columns == 0 {
		return s.Weight.draw(s.rng, weight, 0, 0)
	}
	nu := s.TailDF
	s.squares = s.squares[:0]
	for _, t := range s.terms {
		if s.size(t.term) == 1 {
			s.squares = append(s.squares, t.squares)
		}
	}
	grouped := len(s.squares) < len(s.terms)
	weight = math.Exp(s.rng.Slice(math.Log(weight), 8/math.Sqrt(float64(len(s.terms)+1)), func(x float64) float64 {
		factor := math.Exp(x) / nu
		twice := float64(columns)*x - (nu+1)*linalg.SumLog1p(factor, s.squares)
		for i := 0; grouped && i < len(s.terms); i++ {
			if k := s.size(s.terms[i].term); k > 1 {
				twice -= (nu + k) * math.Log1p(factor*s.terms[i].squares)
			}
		}
		return s.Weight.LogDensity(x, columns) + twice/2
	}))
	for i := range s.terms {
		t := &s.terms[i]
		t.omega = s.rng.ChiSquared(nu+s.size(t.term))/(nu+weight*t.squares) + leastOmega
	}
	return weight
}

// apply writes the draw's ω to the model.
func (s *studentScales) apply() {
	for _, t := range s.terms {
		s.setOmega(t.term, t.omega)
	}
}

// omegaLogPriorRatio returns the change in the log density of log ω, if every ω is divided by divisor.
func (s *studentScales) omegaLogPriorRatio(divisor float64) (change float64) {
	for _, t := range s.terms {
		change += t.omega * (1 - 1/divisor)
	}
	return s.TailDF / 2 * (change - float64(len(s.terms))*math.Log(divisor))
}

// prior returns what the walker needs of the sampler's prior.
func (s *Sampler) prior() subset.Prior {
	prior := subset.Prior{LogOdds: modelPrior{s.odds, s.model}.logOdds, Starts: s.Starts}
	if s.student != nil {
		prior.Scales, prior.Local = s.student, s.student
	} else if s.Weight.Fixed == 0 {
		prior.Scales = normalScales{s}
	}
	return prior
}
