package regression

import (
	"cmp"
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/task"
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
	h := hasher{make([]uint64, len(first)), f.data.Weights, f.options.Control}
	switch x := f.data.X.(type) {
	case design.Full:
		h.full(x, suspects)
	case design.Sparse[int32]:
		hashSparse(h, x)
	case design.Sparse[int64]:
		hashSparse(h, x)
	case *design.Moments:
		copiesInMoments(first, x, suspects)
		return first
	default:
		return first
	}
	seen := make(map[uint64]int, len(suspects))
	for _, j := range suspects {
		if _, ok := seen[h.sums[j]]; !ok {
			seen[h.sums[j]] = j
		}
		first[j] = seen[h.sums[j]]
	}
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
		keys[k] = keyed{problem.Response(k), j}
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

// hasher sums a hash of each non-zero value and its row, so entries may come in any order.
// Two different columns have the same sum with probability 2⁻⁶⁴.
type hasher struct {
	sums    []uint64
	weights []float64
	control *task.Control
}

func (h hasher) add(i, j int, value float64) {
	if value != 0 && (h.weights == nil || h.weights[i] > 0) {
		h.sums[j] += mix(math.Float64bits(value) ^ mix(uint64(i)))
	}
}

// mix is the finaliser of SplitMix64 (Steele, Lea and Flood 2014).
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// full reads a few rows at a time, which suits both C and Fortran order.
func (h hasher) full(x design.Full, columns []int) {
	const block = 16
	rows, _ := x.Dims()
	for top := 0; top < rows; top += block {
		h.control.Poll()
		for _, j := range columns {
			for i := top; i < min(top+block, rows); i++ {
				h.add(i, j, x.At(i, j))
			}
		}
	}
}

func hashSparse[I int32 | int64](h hasher, x design.Sparse[I]) {
	for line := range len(x.Offsets) - 1 {
		h.control.Poll()
		for at := x.Offsets[line]; at < x.Offsets[line+1]; at++ {
			if x.ByRow {
				h.add(line, int(x.Indices[at]), x.Values[at])
			} else {
				h.add(int(x.Indices[at]), line, x.Values[at])
			}
		}
	}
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
