package impact

import (
	"math"
	"slices"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
	"bayesreg/internal/sampler/subset"
)

// selection is a set of controls, with the prior of their coefficients.
type selection struct {
	slab    subset.Slab
	members []int
	weight  float64
	// precision is the lower triangle of the members' prior precision P, at weight 1.
	precision []float64
	next      []int
}

// follow takes the controls and the slab's weight of a draw, and reports whether they changed.
func (s *selection) follow(included []int8, weight float64) bool {
	s.next = s.next[:0]
	for j, in := range included {
		if in != 0 {
			s.next = append(s.next, j)
		}
	}
	reweighed := s.weight != weight
	if s.weight = weight; slices.Equal(s.next, s.members) {
		return reweighed
	}
	s.members, s.next = s.next, s.members
	k := len(s.members)
	s.precision = resized(s.precision, k*k)
	for i, j := range s.members {
		row := s.precision[i*k:][:i+1]
		if clear(row); s.slab.Coupling != 0 {
			s.slab.Source.Cross(j, s.members[:i], row)
			linalg.Scale(s.slab.Coupling, row)
		}
		row[i] = s.slab.Diagonal[j]
	}
	return true
}

func resized(values []float64, length int) []float64 { return slices.Grow(values[:0], length)[:length] }

// evidence is the posterior of a selection's coefficients at given scales: N(A⁻¹b, A⁻¹), with
// A = XᵀΣ⁻¹X + P and b = XᵀΣ⁻¹y.
type evidence struct {
	root []float64 // L, where LLᵀ = A
	z    []float64 // L⁻¹b
}

// integrate returns what the selection adds to the log likelihood, (bᵀA⁻¹b − log|A|)/2, less the
// term in |P| that no scale changes.
func (e *evidence) integrate(problem *whitened, s *selection) float64 {
	k := len(s.members)
	if k == 0 {
		return 0
	}
	if len(e.z) != k {
		e.root, e.z = resized(e.root, k*k), resized(e.z, k)
	}
	for i, j := range s.members {
		row := e.root[i*k:][:i+1]
		problem.Cross(j, s.members[:i], row)
		row[i], e.z[i] = problem.XtX(j), problem.Xty(j)
		for l, entry := range s.precision[i*k:][:i+1] {
			row[l] += s.weight * entry
		}
	}
	if !linalg.Cholesky(e.root, k, k) {
		return math.Inf(-1)
	}
	linalg.SolveLower(e.root, k, k, e.z)
	squares, det := 0.0, linalg.NewLogProduct()
	for i, z := range e.z {
		squares += z * z
		det.Times(e.root[i*k+i])
	}
	// Controls cannot explain more than all of y. Where the filter has lost its precision both
	// are huge, and their rounding must not pass for a perfect fit.
	return min(squares, (1-1e-13)*problem.y.square)/2 - det.Value()
}

// draw sets beta to a draw of the members' coefficients.
func (e *evidence) draw(rng *random.Rand, beta []float64) {
	for i, z := range e.z {
		beta[i] = z + rng.NormFloat64()
	}
	linalg.SolveLowerTrans(e.root, len(e.z), len(e.z), beta)
}
