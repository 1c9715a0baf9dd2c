package design

import (
	"math"
	"slices"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
)

// Unit returns coefficients c with Xc = 1, or nil if it finds none. Such an X holds an intercept by
// another spelling: a constant column, or a dummy for every level. The design must be centred, and
// not recoded. Where there are too many columns to try together, it tries each of the given terms.
func (d *Design) Unit(terms []Term) []float64 {
	unit := make([]float64, d.Columns)
	for j, mean := range d.means[:d.Columns] {
		if _, varies := slices.BinarySearch(d.Kept, j); !varies && mean != 0 {
			unit[j] = 1 / mean
			return unit
		}
	}
	var sets [][]int
	for _, term := range terms {
		sets = append(sets, d.Places(term.Columns))
	}
	if p := len(d.Kept); p < d.N && p <= smallGram {
		sets = append(sets, indices(p))
	}
	problem := d.Problem()
	for _, set := range sets {
		gram := linear.Submatrix(problem, set)
		for _, found := range linalg.Dependences(gram, len(set), momentsShare, d.options.Control.Poll) {
			// The combination does not vary. It is a unit if it is not zero either.
			value, size := 0.0, 0.0
			for k, slope := range found.Combination {
				if math.Abs(slope) < 1e-9 {
					found.Combination[k] = 0
				}
				part := found.Combination[k] * d.Mean[set[k]] / d.Scale[set[k]]
				value, size = value+part, size+math.Abs(part)+math.Abs(slope)
			}
			if math.Abs(value) > 1e-5*size {
				for k, slope := range found.Combination {
					unit[d.Kept[set[k]]] = slope / d.Scale[set[k]] / value
				}
				return unit
			}
		}
	}
	return nil
}

// Places returns where a Problem has those of the given columns of X that it keeps.
func (d *Design) Places(columns []int) (places []int) {
	for _, j := range columns {
		if place, kept := slices.BinarySearch(d.Kept, j); kept {
			places = append(places, place)
		}
	}
	return places
}
