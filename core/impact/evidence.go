package impact

import (
	"math"
	"slices"

	"bayesreg/core/linalg"
	"bayesreg/core/linear"
	"bayesreg/core/subset"
)

// evidence integrates out the coefficients of one set of controls, so that scales can be
// compared with each other.
type evidence struct {
	slab    subset.Slab
	members []int
	weight  float64
	// The lower triangle of the members' prior precision P at weight 1, and room for A and b.
	precision, a, b []float64
	next            []int
}

// follow takes the controls and the slab's weight from a draw, and reports whether they changed.
func (e *evidence) follow(state *linear.State) bool {
	e.next = e.next[:0]
	for j, in := range state.Included {
		if in != 0 {
			e.next = append(e.next, j)
		}
	}
	reweighed := e.weight != state.Global
	if e.weight = state.Global; slices.Equal(e.next, e.members) {
		return reweighed
	}
	e.members, e.next = e.next, e.members
	k := len(e.members)
	e.precision, e.a, e.b = resized(e.precision, k*k), resized(e.a, k*k), resized(e.b, k)
	for i, j := range e.members {
		row := e.precision[i*k:][:i+1]
		if clear(row); e.slab.Coupling != 0 {
			e.slab.Source.Cross(j, e.members[:i], row)
			linalg.Scale(e.slab.Coupling, row)
		}
		row[i] = e.slab.Diagonal[j]
	}
	return true
}

func resized(values []float64, length int) []float64 { return slices.Grow(values[:0], length)[:length] }

// log returns what the members add to the log likelihood, (bᵀA⁻¹b − log|A|)/2 with
// A = XᵀΣ⁻¹X + P and b = XᵀΣ⁻¹y, less the term in |P| that no scale changes.
func (e *evidence) log(problem *whitened) float64 {
	k := len(e.members)
	if k == 0 {
		return 0
	}
	for i, j := range e.members {
		row := e.a[i*k:][:i+1]
		problem.Cross(j, e.members[:i], row)
		row[i], e.b[i] = problem.Square(j), problem.Response(j)
		for l, entry := range e.precision[i*k:][:i+1] {
			row[l] += e.weight * entry
		}
	}
	if !linalg.Cholesky(e.a, k, k) {
		return math.Inf(-1)
	}
	linalg.SolveLower(e.a, k, k, e.b)
	sum := 0.0
	for i, z := range e.b {
		sum += z*z/2 - math.Log(e.a[i*k+i])
	}
	return sum
}
