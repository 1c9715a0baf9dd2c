// Package linalg holds the dense kernels that the samplers spend their time in.
package linalg

import "math"

// Path names the kernels in use: "avx512", "avx2" or "portable".
func Path() string { return "portable" }

// Dot returns Σ xᵢyᵢ over the length of x.
func Dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// DotWeighted returns Σ xᵢwᵢyᵢ over the length of x.
func DotWeighted(x, w, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * w[i] * y[i]
	}
	return sum
}

// Axpy adds alpha·x to y[:len(x)].
func Axpy(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scale multiplies x by alpha.
func Scale(alpha float64, x []float64) {
	for i := range x {
		x[i] *= alpha
	}
}

// Combine sets dst = Σ coef[i]·rows[i*stride:][:len(dst)].
func Combine(dst, rows []float64, stride int, coef []float64) {
	if len(dst) == 0 {
		return
	}
	clear(dst)
	for i, v := range coef {
		Axpy(v, rows[i*stride:][:len(dst)], dst)
	}
}

// Project sets dst[i] = rows[i*stride:][:len(x)] · x.
func Project(dst, rows []float64, stride int, x []float64) {
	if len(x) == 0 {
		clear(dst)
		return
	}
	for i := range dst {
		dst[i] = Dot(x, rows[i*stride:])
	}
}

// RankOne adds coef[i]·x to rows[i*stride:][:len(x)].
func RankOne(rows []float64, stride int, coef, x []float64) {
	if len(x) == 0 {
		return
	}
	for i, v := range coef {
		Axpy(v, x, rows[i*stride:])
	}
}

// Cholesky overwrites the lower triangle of a with L, a = LLᵀ, and reports success.
func Cholesky(a []float64, n, stride int) bool {
	for i := range n {
		row := a[i*stride:][:i+1]
		SolveLower(a, i, stride, row[:i])
		pivot := row[i] - Dot(row[:i], row[:i])
		if !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// SolveLower overwrites x with L⁻¹x.
func SolveLower(l []float64, n, stride int, x []float64) {
	for i := range n {
		x[i] = (x[i] - Dot(x[:i], l[i*stride:])) / l[i*stride+i]
	}
}

// SolveLowerTrans overwrites x with L⁻ᵀx.
func SolveLowerTrans(l []float64, n, stride int, x []float64) {
	for i := n - 1; i >= 0; i-- {
		x[i] /= l[i*stride+i]
		Axpy(-x[i], l[i*stride:][:i], x)
	}
}

// AddGram adds AᵀA to the lower triangle of the p × p matrix c, for A of rows × p.
func AddGram(c []float64, p, ldc int, a []float64, rows, lda int) {
	AddTableGram(c, ldc, &Table{Data: a, Rows: rows, Cols: p, RowStride: lda, ColStride: 1})
}

// AddOuter adds AAᵀ to the lower triangle of the n × n matrix c, for A of n × cols.
func AddOuter(c []float64, n, ldc int, a []float64, cols, lda int) {
	AddTableGram(c, ldc, &Table{Data: a, Rows: cols, Cols: n, RowStride: 1, ColStride: lda})
}

// Table is the matrix Z with zᵢⱼ = Scale[i]·(Data[i*RowStride+j*ColStride] − Shift[j]),
// followed by the columns Extra as they are. It is never formed.
type Table struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int         // not negative; fastest if one of them is 1
	Shift                []float64   // per column; nil for none
	Scale                []float64   // per row; nil for none
	Extra                [][]float64 // each of length Rows
}

func (t *Table) at(i, j int) float64 {
	if j >= t.Cols {
		return t.Extra[j-t.Cols][i]
	}
	v := t.Data[i*t.RowStride+j*t.ColStride]
	if t.Shift != nil {
		v -= t.Shift[j]
	}
	if t.Scale != nil {
		v *= t.Scale[i]
	}
	return v
}

// AddTableGram adds ZᵀZ to the lower triangle of c, which has order Cols + len(Extra).
func AddTableGram(c []float64, ldc int, t *Table) {
	row := make([]float64, t.Cols+len(t.Extra))
	for i := range t.Rows {
		for j := range row {
			row[j] = t.at(i, j)
			Axpy(row[j], row[:j+1], c[j*ldc:])
		}
	}
}

// Exp sets dst[i] = exp(x[i]).
func Exp(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Log sets dst[i] = log(x[i]).
func Log(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}
