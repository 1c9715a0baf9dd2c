package linalg

import "gonum.org/v1/gonum/blas"

const (
	maxPanelCols  = 4096 // of a general product, which bounds its scratch memory
	triangleBlock = 32
)

// operand returns op(A) as a table of rows × cols.
func operand(t blas.Transpose, a []float64, rows, cols, lda int) Table {
	if t == blas.NoTrans {
		return Table{Data: a, Rows: rows, Cols: cols, RowStride: lda, ColStride: 1}
	}
	return Table{Data: a, Rows: rows, Cols: cols, RowStride: 1, ColStride: lda}
}

func (t *Table) transposed() Table {
	return Table{Data: t.Data, Rows: t.Cols, Cols: t.Rows, RowStride: t.ColStride, ColStride: t.RowStride}
}

func (t *Table) block(i, j, rows, cols int) Table {
	block := Table{Rows: rows, Cols: cols, RowStride: t.RowStride, ColStride: t.ColStride}
	if rows > 0 && cols > 0 {
		block.Data = t.Data[i*t.RowStride+j*t.ColStride:]
	}
	return block
}

func (t *Table) at(i, j int) *float64 { return &t.Data[i*t.RowStride+j*t.ColStride] }

// rescale multiplies a region of c by beta. If beta is zero, c is not read.
func rescale(c []float64, m, n, ldc int, part region, beta float64) {
	checkMatrix(c, m, n, ldc)
	for i := 0; i < m && n > 0 && beta != 1; i++ {
		if from, to := part.span(i, n); beta == 0 {
			clear(c[i*ldc:][from:to])
		} else {
			Scale(beta, c[i*ldc:][from:to])
		}
	}
}

// addGeneral adds alpha·AB to c.
func addGeneral(c []float64, ldc int, alpha float64, a, b *Table) {
	at := a.transposed()
	for i := 0; i < at.Cols && alpha != 0; i += maxPanelCols {
		for j := 0; j < b.Cols; j += maxPanelCols {
			left := at.block(0, i, at.Rows, min(maxPanelCols, at.Cols-i))
			right := b.block(0, j, b.Rows, min(maxPanelCols, b.Cols-j))
			addProduct(c[i*ldc+j:], ldc, full, alpha, &left, &right)
		}
	}
}

// Dgemm sets C = alpha·op(A)op(B) + beta·C, for C of m × n.
func (BLAS) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int,
	b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	rescale(c, m, n, ldc, full, beta)
	left, right := operand(tA, a, m, k, lda), operand(tB, b, k, n, ldb)
	addGeneral(c, ldc, alpha, &left, &right)
}

// Dsyrk sets a triangle of C to that of alpha·op(A)op(A)ᵀ + beta·C.
func (BLAS) Dsyrk(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int,
	beta float64, c []float64, ldc int,
) {
	rescale(c, n, n, ldc, triangle(ul), beta)
	if factor := operand(t, a, n, k, lda); alpha != 0 {
		factor = factor.transposed()
		addProduct(c, ldc, triangle(ul), alpha, &factor, &factor)
	}
}

// Dsyr2k sets a triangle of C to that of alpha·(op(A)op(B)ᵀ + op(B)op(A)ᵀ) + beta·C.
func (BLAS) Dsyr2k(ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int,
	b []float64, ldb int, beta float64, c []float64, ldc int,
) {
	rescale(c, n, n, ldc, triangle(ul), beta)
	if left, right := operand(t, a, n, k, lda), operand(t, b, n, k, ldb); alpha != 0 {
		left, right = left.transposed(), right.transposed()
		addProduct(c, ldc, triangle(ul), alpha, &left, &right)
		addProduct(c, ldc, triangle(ul), alpha, &right, &left)
	}
}

// Dtrsm sets the m × n matrix B to alpha·op(A)⁻¹B or alpha·B op(A)⁻¹, for triangular A.
func (BLAS) Dtrsm(s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int,
) {
	applyTriangle(true, s, ul, t, d, m, n, alpha, a, lda, b, ldb)
}

// Dtrmm sets the m × n matrix B to alpha·op(A)B or alpha·B op(A), for triangular A.
func (BLAS) Dtrmm(s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int,
) {
	applyTriangle(false, s, ul, t, d, m, n, alpha, a, lda, b, ldb)
}

func applyTriangle(inverse bool, s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha float64,
	a []float64, lda int, b []float64, ldb int,
) {
	rescale(b, m, n, ldb, full, alpha)
	if m == 0 || n == 0 || alpha == 0 {
		return
	}
	op := triangular{
		Table:   operand(t, a, m, m, lda),
		isLower: (ul == blas.Lower) == (t == blas.NoTrans), unit: d == blas.Unit, inverse: inverse,
	}
	target := operand(blas.NoTrans, b, m, n, ldb)
	if s == blas.Right { // BA is the transpose of AᵀBᵀ
		op.Rows, op.Cols = n, n
		op.Table, op.isLower, target = op.transposed(), !op.isLower, target.transposed()
	}
	op.check()
	op.apply(&target)
}

// triangular is a triangular matrix, or its inverse, that multiplies from the left.
type triangular struct {
	Table
	isLower, unit, inverse bool
}

// apply cuts the triangle into two smaller ones and a rectangle.
func (t triangular) apply(b *Table) {
	n := t.Rows
	if n <= triangleBlock {
		t.applySmall(b)
		return
	}
	half := (n/2 + maxLanes - 1) &^ (maxLanes - 1)
	// The rectangle carries the source rows of b into its sink rows.
	source, sources, sink, sinks := 0, half, half, n-half
	if !t.isLower {
		source, sources, sink, sinks = sink, sinks, source, sources
	}
	from, to := b.block(source, 0, sources, b.Cols), b.block(sink, 0, sinks, b.Cols)
	rectangle, first, second := t.block(sink, source, sinks, sources), t, t
	first.Table, second.Table = t.block(source, source, sources, sources), t.block(sink, sink, sinks, sinks)
	if t.inverse {
		first.apply(&from)
		to.addProduct(-1, &rectangle, &from)
		second.apply(&to)
	} else {
		second.apply(&to)
		to.addProduct(1, &rectangle, &from)
		first.apply(&from)
	}
}

// addProduct adds alpha·AB to t, one of whose strides is 1.
func (t *Table) addProduct(alpha float64, a, b *Table) {
	if t.ColStride == 1 {
		addGeneral(t.Data, t.RowStride, alpha, a, b)
		return
	}
	left, right := b.transposed(), a.transposed()
	addGeneral(t.Data, t.ColStride, alpha, &left, &right)
}

func (t triangular) applySmall(b *Table) {
	if b.ColStride == 1 {
		t.applyToRows(b)
		return
	}
	ws := borrow()
	defer ws.release()
	for j := 0; j < b.Cols; j += triangleBlock {
		part := b.block(0, j, b.Rows, min(triangleBlock, b.Cols-j))
		rows := operand(blas.NoTrans, ws.a.take(part.Rows*part.Cols), part.Rows, part.Cols, part.Cols)
		rows.set(&part)
		t.applyToRows(&rows)
		part.set(&rows)
	}
}

func (t *Table) set(from *Table) {
	for i := range t.Rows {
		dst, src := t.Data[i*t.RowStride:], from.Data[i*from.RowStride:]
		for j := range t.Cols {
			dst[j*t.ColStride] = src[j*from.ColStride]
		}
	}
}

// applyToRows orders the rows so that a solve reads finished ones, and a product untouched ones.
func (t triangular) applyToRows(b *Table) {
	var coef [triangleBlock]float64
	for i := range t.Rows {
		if t.isLower != t.inverse {
			i = t.Rows - 1 - i
		}
		from, to := 0, i
		if !t.isLower {
			from, to = i+1, t.Rows
		}
		own, others := 1.0, 1.0
		if !t.unit {
			own = *t.at(i, i)
		}
		if t.inverse {
			own, others = 1/own, -1/own
		}
		for j := from; j < to; j++ {
			coef[j] = others * *t.at(i, j)
		}
		row := b.Data[i*b.RowStride:][:b.Cols]
		Scale(own, row)
		if from < to {
			combine(row, b.Data[from*b.RowStride:], b.RowStride, coef[from:to], true)
		}
	}
}
