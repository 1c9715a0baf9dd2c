package linalg

import "slices"

// Orthogonalize is Gram-Schmidt on vectors that are known by their Gram matrix. Row i of the unit
// lower triangular matrix residuals combines the vectors into what vector i adds to those before it,
// and squares[i] is the squared length of that. A vector whose square is no more than its entry
// of floors is not taken out of later ones. Poll is called once for each vector.
func Orthogonalize(gram, floors []float64, poll func()) (residuals, squares []float64) {
	order := len(floors)
	residuals, squares = make([]float64, order*order), make([]float64, order)
	slopes := make([]float64, order)
	for i := range order {
		Project(slopes[:i], residuals, order, gram[i*order:][:i])
		left := gram[i*order+i]
		for l, product := range slopes[:i] {
			slopes[l] = 0
			if squares[l] > floors[l] {
				slopes[l] = -product / squares[l]
			}
			left += product * slopes[l]
		}
		Combine(residuals[i*order:][:i], residuals, order, slopes[:i])
		residuals[i*order+i], squares[i] = 1, max(left, 0)
		poll()
	}
	return residuals, squares
}

// Dependence is a vector that those before it span, with the combination of them all that is zero.
type Dependence struct {
	Index       int
	Combination []float64
}

// Dependences returns the vectors that add no more than the share tolerance of their squares to
// those before them. Poll is as in [Orthogonalize].
func Dependences(gram []float64, order int, tolerance float64, poll func()) (found []Dependence) {
	// A Cholesky factor is much the quicker way to see that there are none.
	lower, floors := slices.Clone(gram), make([]float64, order)
	independent := Cholesky(lower, order, order)
	for i := range floors {
		floors[i] = tolerance * gram[i*order+i]
		independent = independent && lower[i*order+i]*lower[i*order+i] > floors[i]
	}
	if independent {
		return nil
	}
	residuals, squares := Orthogonalize(gram, floors, poll)
	for i, square := range squares {
		if !(square > floors[i]) {
			found = append(found, Dependence{i, residuals[i*order:][:i+1]})
		}
	}
	return found
}

// Transpose transposes a square matrix in place.
func Transpose(a []float64, order int) {
	for i := range order {
		for j := range i {
			a[i*order+j], a[j*order+i] = a[j*order+i], a[i*order+j]
		}
	}
}
