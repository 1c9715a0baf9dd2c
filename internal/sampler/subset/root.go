package subset

import (
	"math"

	"bayesreg/internal/linalg"
)

// root is a square root T of the inverse of a positive definite matrix M: TᵀT = M⁻¹.
//
// Unlike a Cholesky factor it need not be triangular, so any row and column of M can leave
// in O(k²), and every use is a matrix-vector product, with no chain of dependent steps.
type root struct {
	size, stride int
	vectors      []float64 // row i is the column of T that belongs to member i
	diagonal     []float64 // of M⁻¹
	scratch      []float64
}

func (r *root) grow(stride int) {
	r.vectors = widen(r.vectors, r.size, r.stride, stride)
	r.diagonal = extend(r.diagonal, stride)
	r.scratch = make([]float64, stride)
	r.stride = stride
}

func (r *root) vector(i int) []float64 { return r.vectors[i*r.stride:][:r.size] }

// apply sets dst = Tx.
func (r *root) apply(dst, x []float64) { linalg.Combine(dst, r.vectors, r.stride, x) }

// applyTrans sets dst = Tᵀx.
func (r *root) applyTrans(dst, x []float64) { linalg.Project(dst, r.vectors, r.stride, x) }

// pivot returns the Schur complement of member i given the others: 1/(M⁻¹)ᵢᵢ.
func (r *root) pivot(i int) float64 { return 1 / linalg.Dot(r.vector(i), r.vector(i)) }

// push borders M with a column m and a corner. It takes image = Tm and pivot = corner − ‖Tm‖².
func (r *root) push(image []float64, pivot float64) {
	k := r.size
	solved := r.scratch[:k]
	r.applyTrans(solved, image)
	scale := 1 / math.Sqrt(pivot)
	for i, value := range solved {
		entry := -value * scale
		r.vectors[i*r.stride+k] = entry
		r.diagonal[i] += entry * entry
	}
	r.size++
	last := r.vector(k)
	clear(last)
	last[k], r.diagonal[k] = scale, scale*scale
}

// drop removes member i, whose place the last member takes. A Householder reflection turns
// its vector onto the last axis, which is then cut off. A rider Tb, if any, turns with it.
// It returns the largest diagonal entry of M⁻¹ that the reflection mixed with the others.
func (r *root) drop(i int, rider []float64) (largest float64) {
	last := r.size - 1
	normal := r.vector(last)
	if i != last {
		for l, leaving := 0, r.vector(i); l <= last; l++ {
			leaving[l], normal[l] = normal[l], leaving[l]
		}
		r.diagonal[i] = r.diagonal[last]
	}
	// The vector of a member that has just been pushed lies on the axis already.
	if off := linalg.Dot(normal[:last], normal[:last]); off > 0 {
		for _, entry := range r.diagonal[:last] {
			if entry > largest {
				largest = entry
			}
		}
		length := math.Copysign(math.Sqrt(off+normal[last]*normal[last]), normal[last])
		normal[last] += length
		scale := -1 / (length * normal[last])
		along := r.scratch[:last]
		linalg.Project(along, r.vectors, r.stride, normal)
		linalg.Scale(scale, along)
		linalg.RankOne(r.vectors, r.stride, along, normal)
		if rider != nil {
			linalg.Axpy(scale*linalg.Dot(rider, normal), normal, rider)
		}
	}
	r.size = last
	for l := range last {
		cut := r.vectors[l*r.stride+last]
		r.diagonal[l] = max(r.diagonal[l]-cut*cut, 0)
	}
	return largest
}

// widen copies the leading size × size block of a matrix into one with a larger stride.
func widen(matrix []float64, size, stride, wider int) []float64 {
	grown := make([]float64, wider*wider)
	for i := range size {
		copy(grown[i*wider:], matrix[i*stride:][:size])
	}
	return grown
}

func extend(values []float64, length int) []float64 {
	return append(values, make([]float64, length-len(values))...)
}
