package varying

import (
	"math"

	"bayesreg/internal/linalg"
)

// Name returns that of effect k, as "x|g".
func (t Term) Name(k int) string { return t.Columns[k].Name + "|" + t.Factor }

// Scalars names each effect's standard deviation, as "x|g_sigma", and each correlation, as "1,x|g_corr".
func (m *Model) Scalars() (names []string) {
	for r := range m.Count() {
		t := m.terms[r]
		for k := range t.q {
			names = append(names, t.Name(k)+"_sigma")
			for l := 0; l < k && !t.Independent; l++ {
				names = append(names, t.Columns[l].Name+","+t.Name(k)+"_corr")
			}
		}
	}
	return names
}

// Vectors names the effects, as "x|g", and Sizes gives the number of levels of each.
func (m *Model) Vectors() (names []string) {
	for r := range m.Count() {
		for k := range m.terms[r].q {
			names = append(names, m.terms[r].Name(k))
		}
	}
	return names
}

// Sizes is explained at [Model.Vectors].
func (m *Model) Sizes() (sizes []int) {
	for r := range m.Count() {
		for range m.terms[r].q {
			sizes = append(sizes, m.terms[r].Levels)
		}
	}
	return sizes
}

// Record writes a state's scalars and, unless they are nil, its vectors, for the user's own columns.
// Sigma is in the design's units, and unit is what y was divided by.
func (m *Model) Record(scalars []float64, vectors [][]float64, s State, sigma, unit float64) {
	var root, rows [MaxColumns * MaxColumns]float64
	for r := range m.Count() {
		t, scale := m.terms[r], sigma*unit
		if t.spectrum != nil {
			scale /= math.Sqrt(t.spectrum.variance)
		}
		q := t.q
		t.root(root[:q*q], s.parameters[r])
		for k := range q {
			// The user's effects are codingᵀ·u, so row k of codingᵀ·Λ is a root of the variance of effect k.
			row := rows[k*q:][:q]
			if clear(row); vectors != nil {
				clear(vectors[k])
			}
			for l := k; l < q; l++ {
				if linalg.Axpy(t.coding[l*q+k], root[l*q:][:q], row); vectors != nil {
					linalg.Axpy(unit*t.coding[l*q+k], s.effects[r][l*t.Levels:][:t.Levels], vectors[k])
				}
			}
			length := math.Sqrt(linalg.Dot(row, row))
			linalg.Scale(1/length, row)
			scalars[0], scalars = scale*length, scalars[1:]
			for l := 0; l < k && !t.Independent; l++ {
				scalars[0], scalars = linalg.Dot(row, rows[l*q:]), scalars[1:]
			}
		}
		if vectors != nil {
			vectors = vectors[q:]
		}
	}
}
