package regression

import (
	"cmp"
	"math"
	"slices"

	"bayesreg/core/design"
)

// firstCopies returns, for each column, the first one that equals it in every row of positive
// weight. Only columns that share their product with y are read again.
func (f *fit) firstCopies() []int {
	first := make([]int, f.design.Columns)
	for j := range first {
		first[j] = j
	}
	suspects := f.suspects()
	if len(suspects) == 0 {
		return first
	}
	if moments, ok := f.data.X.(*design.Moments); ok {
		copiesInMoments(first, moments, suspects)
		return first
	}
	seen := make(map[uint64]int, len(suspects))
	design.Scan(f.data.X, suspects, f.options.Control, func(j int, rows []int32, values []float64) bool {
		var sum uint64
		for i, value := range values {
			if rows != nil {
				i = int(rows[i])
			}
			if f.data.Weights == nil || f.data.Weights[i] > 0 {
				sum += design.Hash(i, value)
			}
		}
		if _, ok := seen[sum]; !ok {
			seen[sum] = j
		}
		first[j] = seen[sum]
		return true
	})
	return first
}

// suspects lists, in order, the columns whose product with y equals another's to rounding.
func (f *fit) suspects() []int {
	d := f.design
	if d.ResponseSquares == 0 {
		return d.Kept
	}
	type keyed struct {
		product float64
		column  int
	}
	problem, keys := d.Problem(), make([]keyed, len(d.Kept))
	for k, j := range d.Kept {
		keys[k] = keyed{problem.Xty(k), j}
	}
	slices.SortFunc(keys, func(a, b keyed) int { return cmp.Compare(a.product, b.product) })
	tolerance := 1e-12 * math.Sqrt(float64(d.N)*d.ResponseSquares)
	var suspects []int
	for k := 1; k < len(keys); k++ {
		if keys[k].product-keys[k-1].product <= tolerance {
			suspects = append(suspects, keys[k-1].column, keys[k].column)
		}
	}
	slices.Sort(suspects)
	return slices.Compact(suspects)
}

// copiesInMoments takes columns to be identical if their difference has no mean and no spread.
func copiesInMoments(first []int, m *design.Moments, suspects []int) {
	product := func(a, b int) float64 { return m.Products[a*(m.Cols+1)+b] }
	for k, b := range suspects {
		for _, a := range suspects[:k] {
			shift := m.Means[a] - m.Means[b]
			if product(a, a)-2*product(a, b)+product(b, b)+m.Weight*shift*shift <= 1e-14*product(a, a) {
				first[b] = first[a]
				break
			}
		}
	}
}
