package unshrunk

import (
	"errors"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

// factors are what it takes to integrate the forced columns out, under one set of weights. With the prior
// b ~ N(0, σ²P⁻¹) on the forced columns F, where P may be zero, FᵀF + P = LLᵀ.
type factors struct {
	*Block
	prior
	crosser  linear.Crosser
	lower    []float64 // L
	response []float64 // L⁻¹Fᵀy
	images   []float64 // row j is L⁻¹Fᵀxⱼ, of the scaled free column, if known[j]
	known    []bool
	epoch    int // counts the resets
}

func (b *Block) newFactors(p prior) *factors {
	f := len(b.Forced)
	return &factors{
		Block: b, prior: p, lower: make([]float64, f*f), response: make([]float64, f),
		images: make([]float64, f*len(b.Free)), known: make([]bool, len(b.Free)),
	}
}

// reset reads a problem on all the design's columns. The crosser gives its inner products.
func (s *factors) reset(inner linear.Problem, crosser linear.Crosser) {
	f := len(s.Forced)
	for i, j := range s.Forced {
		crosser.Cross(j, s.Forced, s.lower[i*f:])
		s.lower[i*f+i], s.response[i] = inner.XtX(j), inner.Xty(j)
	}
	linalg.Axpy(1, s.precision, s.lower)
	factorize(s.lower, f)
	linalg.SolveLower(s.lower, f, f, s.response)
	clear(s.known)
	s.crosser = crosser
	s.epoch++
}

var errRounding = errors.New("the columns that are in every model are linearly dependent to within rounding: " +
	"drop the redundant ones from always")

func factorize(matrix []float64, order int) {
	if !linalg.Cholesky(matrix, order, order) {
		task.Fail(errRounding)
	}
}

func (s *factors) Image(j int) []float64 {
	f := len(s.Forced)
	image := s.images[j*f:][:f]
	if !s.known[j] {
		s.crosser.Cross(s.Free[j], s.Forced, image)
		linalg.SolveLower(s.lower, f, f, image)
		linalg.Scale(s.Scale[j], image)
		s.known[j] = true
	}
	return image
}

// draw sets dst to the forced coefficients given the free ones: b = L⁻ᵀ(L⁻¹Fᵀ(y − Xβ) + σe).
func (s *factors) draw(dst []float64, rng *random.Rand, beta []float64, sigma float64) {
	if s == nil {
		return
	}
	for i, value := range s.response {
		dst[i] = value + sigma*rng.NormFloat64()
	}
	for j, coefficient := range beta {
		if coefficient != 0 {
			linalg.Axpy(-coefficient, s.Image(j), dst)
		}
	}
	linalg.SolveLowerTrans(s.lower, len(dst), len(dst), dst)
}

// Draw sets dst to the forced coefficients, given the free ones and σ, on the data's own problem.
func (b *Block) Draw(dst []float64, rng *random.Rand, beta []float64, sigma float64) {
	b.data.draw(dst, rng, beta, sigma)
}
