package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"bayesreg/internal/linear"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func near(t tester, what string, got, want, size float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*size) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// table is a data set by columns.
type table struct {
	columns    [][]float64
	y, weights []float64
}

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// randomWeights spans orders of magnitude, with zeros, but keeps the first three rows.
func randomWeights(rng *rand.Rand, n int) []float64 {
	w := normals(rng, n)
	for i := range w {
		if w[i] = math.Exp(w[i]); i > 2 && rng.IntN(5) == 0 {
			w[i] = 0
		}
	}
	return w
}

// randomTable mixes sparse, full, far-off, constant and empty columns.
func randomTable(rng *rand.Rand, n, p int, weighted bool) table {
	data := table{y: normals(rng, n)}
	floats.AddConst(3, data.y)
	if weighted {
		data.weights = randomWeights(rng, n)
	}
	for range p {
		x := normals(rng, n)
		switch rng.IntN(8) {
		case 0:
			clear(x)
		case 1:
			clear(x)
			floats.AddConst(0.1, x)
		case 2:
			floats.AddConst(500, x)
		case 3:
		default:
			for i := range x {
				x[i] = (x[i] + 1) * float64(rng.IntN(3)/2)
			}
		}
		data.columns = append(data.columns, x)
	}
	return data
}

func (data table) dense(rowStride, colStride int) Dense {
	n, p := len(data.y), len(data.columns)
	x := Dense{make([]float64, n*rowStride+p*colStride), n, p, rowStride, colStride}
	for j, values := range data.columns {
		for i, value := range values {
			x.Data[i*rowStride+j*colStride] = value
		}
	}
	return x
}

func (data table) rowMajor() Dense { return data.dense(len(data.columns), 1) }

// frame gives every third column a stride, and holds a column of zeros as integers.
func (data table) frame() Frame {
	x, strided := Frame{Rows: len(data.y)}, data.rowMajor()
	for j, values := range data.columns {
		var field Field = Values[float64]{values, 1}
		if j%3 == 2 {
			field = Values[float64]{strided.Data[j:], strided.RowStride}
		} else if floats.Norm(values, 1) == 0 {
			field = Values[int8]{make([]int8, x.Rows), 1}
		}
		x.Fields = append(x.Fields, field)
	}
	return x
}

// sparseOf lists each line backwards, and splits a third of the values over a repeated index.
func sparseOf[I int32 | int64](data table, byRow bool) Sparse[I] {
	x := Sparse[I]{ByRow: byRow, Rows: len(data.y), Cols: len(data.columns), Offsets: []I{0}}
	lines, length := x.Cols, x.Rows
	if byRow {
		lines, length = length, lines
	}
	for k := range lines {
		for at := length - 1; at >= 0; at-- {
			i, j := at, k
			if byRow {
				i, j = k, at
			}
			if value := data.columns[j][i]; at%3 == 0 && value != 0 {
				x.Indices, x.Values = append(x.Indices, I(at), I(at)), append(x.Values, value/2, value/2)
			} else if value != 0 {
				x.Indices, x.Values = append(x.Indices, I(at)), append(x.Values, value)
			}
		}
		x.Offsets = append(x.Offsets, I(len(x.Values)))
	}
	return x
}

// whiten returns √w∘(x − x̄), or √w∘x without an intercept.
func whiten(x, w []float64, intercept bool) []float64 {
	out := slices.Clone(x)
	if intercept {
		floats.AddConst(-stat.Mean(x, w), out)
	}
	for i := range w {
		out[i] *= math.Sqrt(w[i])
	}
	return out
}

// standardized returns the table in a design's units, worked out plainly.
func (data table) standardized(intercept bool) (out table, kept []int) {
	n := float64(len(data.y) - floats.Count(func(w float64) bool { return w == 0 }, data.weights))
	standardize := func(x []float64) []float64 {
		norm := floats.Norm(whiten(x, data.weights, intercept), 2)
		if norm < 1e-12 {
			return nil
		}
		x = slices.Clone(x)
		if intercept {
			floats.AddConst(-stat.Mean(x, data.weights), x)
		}
		floats.Scale(math.Sqrt(n)/norm, x)
		return x
	}
	out = table{y: standardize(data.y), weights: data.weights}
	for j, x := range data.columns {
		if x = standardize(x); x != nil {
			out.columns, kept = append(out.columns, x), append(kept, j)
		}
	}
	return out, kept
}

func combination(columns [][]float64, beta []float64, n int) []float64 {
	f := make([]float64, n)
	for j, x := range columns {
		floats.AddScaled(f, beta[j], x)
	}
	return f
}

// plain is a Problem written out: whitened columns and response.
type plain struct {
	x    [][]float64
	y    []float64
	size float64 // of a product
}

func (data table) plain(intercept bool) plain {
	r := plain{y: whiten(data.y, data.weights, intercept)}
	r.size = 1 + floats.Dot(r.y, r.y)
	for _, x := range data.columns {
		x = whiten(x, data.weights, intercept)
		r.x, r.size = append(r.x, x), r.size+floats.Dot(x, x)
	}
	return r
}

// check calls every method as a sampler might, Gram last, since that changes how Cross works.
func (r plain) check(t tester, rng *rand.Rand, problem linear.Problem) {
	if _, p := problem.Dims(); p != len(r.x) {
		t.Fatalf("%d columns, want %d", p, len(r.x))
	}
	r.checkCross(t, rng, problem, 150)
	r.checkFit(t, rng, problem)
	if rows := problem.Rows(); rows != nil {
		r.checkRows(t, rng, rows)
	}
	gram := problem.Gram()
	for i, a := range r.x {
		for j, b := range r.x {
			near(t, "Gram", gram[i*len(r.x)+j], floats.Dot(a, b), r.size)
		}
	}
	r.checkCross(t, rng, problem, 20)
}

func (r plain) checkCross(t tester, rng *rand.Rand, problem linear.Problem, steps int) {
	var members []int
	found := make([]float64, len(r.x))
	for step := 0; step < steps && len(r.x) > 0; step++ {
		j := rng.IntN(len(r.x))
		problem.Cross(j, members, found)
		for i, member := range members {
			near(t, "Cross", found[i], floats.Dot(r.x[j], r.x[member]), r.size)
		}
		near(t, "Square", problem.XtX(j), floats.Dot(r.x[j], r.x[j]), r.size)
		near(t, "Response", problem.Xty(j), floats.Dot(r.x[j], r.y), r.size)
		if last := len(members) - 1; rng.IntN(8) == 0 && last >= 0 {
			members[rng.IntN(last+1)] = members[last]
			members = members[:last]
		} else if rng.IntN(5) == 0 && !slices.Contains(members, j) {
			members = append(members, j)
		}
	}
}

func (r plain) checkFit(t tester, rng *rand.Rand, problem linear.Problem) {
	beta := make([]float64, len(r.x))
	// unit is the size of β: a tiny fit must be as accurate, for its size, as a large one.
	compare := func(unit float64) {
		f := combination(r.x, beta, len(r.y))
		for j, x := range slices.Backward(r.x) {
			near(t, "Fit", problem.Xtf(j), floats.Dot(x, f), unit*r.size)
		}
		yy, yf, ff := problem.Sums()
		near(t, "⟨y, y⟩", yy, floats.Dot(r.y, r.y), r.size)
		near(t, "⟨y, f⟩", yf, floats.Dot(r.y, f), unit*r.size)
		near(t, "⟨f, f⟩", ff, floats.Dot(f, f), unit*unit*r.size)
	}
	compare(0)
	beta = normals(rng, len(beta))
	problem.SetFit(beta)
	for j, step := range normals(rng, len(beta)) {
		problem.AddFit(j, step)
		beta[j] += step
	}
	compare(1)
	problem.ScaleFit(1e-9)
	floats.Scale(1e-9, beta)
	compare(1e-9)
	beta = normals(rng, len(beta))
	problem.SetFit(beta)
	compare(1)
}

func (r plain) checkRows(t tester, rng *rand.Rand, rows linear.Rows) {
	n, p := rows.Len(), len(r.x)
	beta, u, variances := normals(rng, p), normals(rng, n), randomWeights(rng, p)
	fit, products, outer := normals(rng, n), normals(rng, p), normals(rng, n*n)
	rows.MulVec(fit, beta)
	rows.MulTransVec(products, u)
	rows.Outer(outer, variances)
	want := mat.NewSymDense(n, nil)
	for j, x := range r.x {
		near(t, "MulTransVec", products[j], floats.Dot(x, u), r.size)
		want.SymRankOne(want, variances[j], mat.NewVecDense(n, x))
	}
	for i, value := range combination(r.x, beta, n) {
		near(t, "Whitened", rows.Whitened()[i], r.y[i], r.size)
		near(t, "MulVec", fit[i], value, r.size)
		for k := range i + 1 {
			near(t, "Outer", outer[i*n+k], want.At(i, k), r.size)
		}
	}
}
