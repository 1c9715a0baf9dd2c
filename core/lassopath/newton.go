package lassopath

import (
	"math"
	"slices"

	"bayesreg/core/linalg"
	"bayesreg/core/linear"
)

const (
	maxNewton = 4096 // non-zero coefficients; bounds the factor at 128 MiB
	// The damping makes a singular support solvable. The step is then long in a direction that
	// leaves the fit alone and lowers the penalty, and ends when a coefficient reaches zero.
	minDamping, maxDamping = 1e-13, 1e-6
)

// newton minimises over the non-zero coefficients with their signs held, where the objective
// is quadratic (Osborne, Presnell and Turlach 2000). It works on columns scaled to length 1.
type newton struct {
	support []int
	factor  []float64 // Cholesky factor of the support's damped correlation matrix
	stride  int
}

func newtonCost(support int, costs linear.Costs) float64 {
	if support > maxNewton {
		return math.Inf(1)
	}
	k := float64(support)
	return k*k/2*costs.Cross + k*k*k/100
}

// step goes towards the minimum, dropping each coefficient that reaches zero on the way.
func (n *newton) step(d *descent) {
	n.support = n.support[:0]
	for _, j := range d.working {
		if d.beta[j] != 0 {
			n.support = append(n.support, j)
		}
	}
	for damping := minDamping; !n.factorise(d, damping); damping *= 100 {
		if damping > maxDamping {
			return
		}
	}
	slope := make([]float64, len(n.support))
	for i, j := range n.support {
		d.poll(i)
		slope[i] = (d.gradient(j) - math.Copysign(d.penalty*d.multipliers[j], d.beta[j])) / d.norms[j]
	}
	var direction []float64
	for len(slope) > 0 {
		d.control.Poll()
		direction = append(direction[:0], slope...)
		linalg.SolveLower(n.factor, len(slope), n.stride, direction)
		linalg.SolveLowerTrans(n.factor, len(slope), n.stride, direction)
		length, blocker := 1.0, -1
		for i, j := range n.support {
			direction[i] /= d.norms[j]
			penalised := d.penalty*d.multipliers[j] > 0
			if reach := -d.beta[j] / direction[i]; penalised && reach >= 0 && reach < length {
				length, blocker = reach, i
			}
		}
		for i, j := range n.support {
			d.beta[j] += length * direction[i]
		}
		if blocker < 0 {
			break
		}
		d.beta[n.support[blocker]] = 0
		n.drop(blocker)
		slope = slices.Delete(slope, blocker, blocker+1)
		linalg.Scale(1-length, slope)
	}
	d.problem.SetFit(d.beta)
}

func (n *newton) factorise(d *descent, damping float64) bool {
	k := len(n.support)
	n.factor, n.stride = slices.Grow(n.factor[:0], k*k)[:k*k], k
	for i, j := range n.support {
		d.control.Poll()
		row := n.factor[i*k:][:i+1]
		d.problem.Cross(j, n.support[:i], row[:i])
		for m, other := range n.support[:i] {
			row[m] /= d.norms[j] * d.norms[other]
		}
		row[i] = 1 + damping
	}
	return linalg.Cholesky(n.factor, k, k)
}

// drop removes a member's row from the factor, and restores the triangle by Givens rotations.
func (n *newton) drop(member int) {
	n.support = slices.Delete(n.support, member, member+1)
	k := len(n.support)
	for i := member; i < k; i++ {
		copy(n.factor[i*n.stride:][:i+2], n.factor[(i+1)*n.stride:])
	}
	for j := member; j < k; j++ {
		pivot := n.factor[j*n.stride+j:]
		radius := math.Hypot(pivot[0], pivot[1])
		cos, sin := pivot[0]/radius, pivot[1]/radius
		for i := j; i < k; i++ {
			pair := n.factor[i*n.stride+j:][:2]
			pair[0], pair[1] = cos*pair[0]+sin*pair[1], cos*pair[1]-sin*pair[0]
		}
	}
}
