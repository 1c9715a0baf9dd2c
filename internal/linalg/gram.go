package linalg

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

// AddTableGram adds ZᵀZ to the lower triangle of c, which has order Cols + len(Extra).
func AddTableGram(c []float64, ldc int, t *Table) { addProduct(c, ldc, lower, 1, t, t) }

func (t *Table) order() int { return t.Cols + len(t.Extra) }

func (t *Table) shiftFrom(column int) []float64 {
	if t.Shift == nil {
		return noShift
	}
	return t.Shift[column:]
}

func (t *Table) check() {
	if t.Rows < 0 || t.Cols < 0 {
		panic(errShape)
	}
	if t.Rows > 0 && t.Cols > 0 {
		checkMatrix(t.Data, t.Cols, 1, t.ColStride)
		checkMatrix(t.Data, t.Rows, (t.Cols-1)*t.ColStride+1, t.RowStride)
	}
	if t.Shift != nil {
		checkVector(t.Shift, t.Cols)
	}
	if t.Scale != nil {
		checkVector(t.Scale, t.Rows)
	}
	for _, column := range t.Extra {
		checkVector(column, t.Rows)
	}
}

// Mirror copies the lower triangle of a square matrix to the upper, in tiles that fit the cache.
func Mirror(a []float64, order int) {
	const tile = 16
	for first := 0; first < order; first += tile {
		for j := range min(first+tile, order) {
			for i := max(first, j+1); i < min(first+tile, order); i++ {
				a[j*order+i] = a[i*order+j]
			}
		}
	}
}
