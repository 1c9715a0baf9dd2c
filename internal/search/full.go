package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
)

const (
	// maxFactored is the most columns whose Gram matrix is inverted, which cannot be cancelled.
	// More are first cut to maxScreened by an iterative fit.
	maxFactored, maxScreened = 2048, 512
	// shortlist is how many columns are left for pruning one at a time.
	shortlist     = 48
	maxIterations = 250
)

// strongestOfFullFit returns the columns that matter most beside all the others, or nil if there
// are too many to fit at once. Columns that cancel each other are plain to see there.
func (s *searcher) strongestOfFullFit() []int {
	_, p := s.problem.Dims()
	freedom := int(s.Freedom)
	var columns []int
	switch {
	case p < 2 || p >= freedom || p > maxFactored && 2*p > freedom+1:
		return nil
	case p <= maxScreened || p <= maxFactored && s.problem.Costs().Gram == 0:
		columns = make([]int, p)
		for j := range columns {
			columns[j] = j
		}
	default:
		columns = linalg.Largest(s.solveIteratively(), maxScreened)
	}
	for len(columns) > shortlist {
		columns = s.strongerHalf(columns)
	}
	return columns
}

// strongerHalf fits some columns, and keeps those with the largest t statistics. It keeps the largest
// coefficients too, since a column that has a near-copy has a small t however much it matters.
func (s *searcher) strongerHalf(columns []int) (kept []int) {
	k := len(columns)
	gram, beta, t := linear.Submatrix(s.problem, columns), make([]float64, k), make([]float64, k)
	var lower []float64
	for ridge := 100 * ridgePerRow; ridge < 1 && (lower == nil || !linalg.Cholesky(lower, k, k)); ridge *= 100 {
		lower = append(lower[:0], gram...)
		for i := range k {
			lower[i*k+i] = lower[i*k+i]*(1+ridge) + 1e-100
		}
		s.Control.Poll()
	}
	for i, j := range columns {
		beta[i] = s.problem.Xty(j)
	}
	linalg.SolveLower(lower, k, k, beta)
	linalg.SolveLowerTrans(lower, k, k, beta)
	// The diagonal of G⁻¹ holds the squared lengths of the columns of L⁻¹.
	gonum.Implementation{}.Dtrtri(blas.Lower, blas.NonUnit, k, lower, k)
	for i := range k {
		for l, entry := range lower[i*k:][:i+1] {
			t[l] += entry * entry
		}
	}
	for i, variance := range t {
		t[i] = beta[i] / math.Sqrt(variance)
	}
	for _, i := range distinct(slices.Concat(linalg.Largest(t, k/2), linalg.Largest(beta, k/8))) {
		kept = append(kept, columns[i])
	}
	return kept
}

// solveIteratively fits every column by conjugate gradients (Hestenes and Stiefel 1952). With twice
// as many rows as columns, each near-dependence adds a few dozen iterations.
func (s *searcher) solveIteratively() []float64 {
	_, p := s.problem.Dims()
	beta, residual, image := make([]float64, p), make([]float64, p), make([]float64, p)
	for j := range residual {
		residual[j] = s.problem.Xty(j)
	}
	direction, squares := slices.Clone(residual), linalg.Dot(residual, residual)
	for iteration, goal := 0, 1e-14*squares; iteration < maxIterations && squares > goal; iteration++ {
		s.problem.SetFit(direction)
		for j := range image {
			image[j] = s.problem.Xtf(j) + s.model.Slab.Diagonal[j]*direction[j]
			s.Control.Poll()
		}
		step, before := squares/linalg.Dot(direction, image), squares
		linalg.Axpy(step, direction, beta)
		linalg.Axpy(-step, image, residual)
		squares = linalg.Dot(residual, residual)
		linalg.Scale(squares/before, direction)
		linalg.Axpy(1, residual, direction)
	}
	return beta
}
