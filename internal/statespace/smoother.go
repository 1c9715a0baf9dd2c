package statespace

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// DrawLast turns state from the mean of the last state, which Innovate gave, into a draw of it.
// That is all a forecast needs of the past.
func (f *Filter) DrawLast(rng *random.Rand, state []float64) {
	if f.Seasons == 0 {
		state[0] += math.Sqrt(f.cov[0]) * rng.NormFloat64()
		return
	}
	size := f.Size()
	if !f.rooted {
		f.factor()
	}
	for i := range size {
		linalg.Axpy(rng.NormFloat64(), f.root[i*size+i:(i+1)*size], state[i:])
	}
}

// factor sets root to the upper triangular U with UᵀU = cov. The slots sum to zero, so cov
// is singular, and a pivot that is only rounding leaves a row of zeros.
func (f *Filter) factor() {
	size := f.Size()
	copy(f.root, f.cov)
	for i := range size {
		row := f.root[i*size+i : (i+1)*size]
		if !(row[0] > 1e-9*f.cov[i*size+i] && row[0] > 0) {
			clear(row)
			continue
		}
		linalg.Scale(1/math.Sqrt(row[0]), row)
		for below := 1; below < len(row); below++ {
			linalg.Axpy(-row[below], row[below:], f.root[(i+below)*(size+1):])
		}
	}
	f.rooted = true
}

// Smoother finds the signal μₜ + τₜ at every time, given the whole series, at the current
// scales of its filter.
type Smoother struct {
	filter                *Filter
	state                 []float64
	errors, level, season []float64
}

// NewSmoother returns a smoother on filter.
func NewSmoother(filter *Filter) *Smoother {
	n := len(filter.observed)
	return &Smoother{filter, make([]float64, filter.Size()), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// AddMean adds the mean of the signal given y to dst. A backward pass finds the mean of each
// disturbance, and a forward pass sums them (Koopman 1993).
func (s *Smoother) AddMean(dst, y []float64) {
	f, size := s.filter, s.filter.Size()
	f.Innovate(s.errors, s.state, y)
	r := s.state
	clear(r)
	for t := len(s.errors) - 1; t >= 0; t-- {
		surprise := s.errors[t]*f.precision[t] - linalg.Dot(r, f.gains[t*size:])
		r[0] += surprise
		s.level[t] = f.scales.Level * f.scales.Level * r[0]
		if f.Seasons > 0 {
			now, next := f.slots(t)
			r[now] += surprise
			s.season[t] = f.scales.Season * f.scales.Season * (r[now] - r[next])
		}
	}
	f.timesStart(r)
	for t := range s.errors {
		if t > 0 {
			f.advance(s.state, t, s.level[t], s.season[t])
		}
		dst[t] += f.signal(s.state, t)
	}
}

// Draw sets dst to a draw of the signal given y, and overwrites y. It simulates a series from
// the model and smooths its difference from y (Durbin and Koopman 2002).
func (s *Smoother) Draw(rng *random.Rand, dst, y []float64) {
	f := s.filter
	for i := range s.state {
		s.state[i] = rng.NormFloat64()
	}
	f.start(s.state)
	for t := range s.errors {
		if t > 0 {
			season := 0.0
			if f.Seasons > 0 {
				season = f.scales.Season * rng.NormFloat64()
			}
			f.advance(s.state, t, f.scales.Level*rng.NormFloat64(), season)
		}
		dst[t] = f.signal(s.state, t)
		y[t] -= dst[t] + f.scales.Noise*rng.NormFloat64()
	}
	s.AddMean(dst, y)
}
