package design

import (
	"fmt"

	"bayesreg/internal/linalg"
)

// Dense is a matrix whose element (i, j) is Data[i*RowStride+j*ColStride]. No stride is negative.
type Dense struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
}

// Dims returns the numbers of rows and columns.
func (x Dense) Dims() (rows, cols int) { return x.Rows, x.Cols }

// At returns the value in row i and column j.
func (x Dense) At(i, j int) float64 { return x.Data[i*x.RowStride+j*x.ColStride] }

func (x Dense) check() error {
	last := float64(x.Rows-1)*float64(x.RowStride) + float64(x.Cols-1)*float64(x.ColStride)
	if x.RowStride < 0 || x.ColStride < 0 || x.Rows > 0 && x.Cols > 0 && last >= float64(len(x.Data)) {
		return fmt.Errorf("%d values cannot hold a %d × %d matrix with strides %d and %d",
			len(x.Data), x.Rows, x.Cols, x.RowStride, x.ColStride)
	}
	return nil
}

func (x Dense) read(d *Design) error { return readFull(x, d) }

func (x Dense) byColumn() bool { return x.RowStride == 1 }

func (x Dense) frame() Frame {
	frame := Frame{Rows: x.Rows, Fields: make([]Field, x.Cols)}
	for j := range frame.Fields {
		frame.Fields[j] = Values[float64]{Data: x.Data[j*x.ColStride:], Stride: x.RowStride}
	}
	return frame
}

func (x Dense) block(first, rows int, _ *[]float64) Dense {
	if x.Rows = rows; x.Cols > 0 {
		x.Data = x.Data[first*x.RowStride:]
	}
	return x
}

func (x Dense) project(dst, u []float64, _ *[]float64) bool {
	switch {
	case x.RowStride == 1 && x.ColStride >= x.Rows:
		linalg.Project(dst, x.Data, x.ColStride, u)
	case x.ColStride == 1 && x.RowStride >= x.Cols:
		linalg.Combine(dst, x.Data, x.RowStride, u)
	default:
		return false
	}
	return true
}

func (x Dense) gather(dst []float64, columns []int) {
	n, stride := x.Rows, x.RowStride
	if stride == 1 {
		for k, j := range columns {
			copy(dst[k*n:], x.Data[j*x.ColStride:][:n])
		}
		return
	}
	i := 0
	// Eight rows at a time fill a cache line of each column.
	for ; i+8 <= n && len(columns) > 1; i += 8 {
		rows := x.Data[i*stride:]
		for k, j := range columns {
			from, to := rows[j*x.ColStride:], (*[8]float64)(dst[k*n+i:])
			to[0], to[1], to[2], to[3] = from[0], from[stride], from[2*stride], from[3*stride]
			to[4], to[5], to[6], to[7] = from[4*stride], from[5*stride], from[6*stride], from[7*stride]
		}
	}
	for k, j := range columns {
		at := i*stride + j*x.ColStride
		rest := dst[k*n+i : (k+1)*n]
		for r := range rest {
			rest[r] = x.Data[at]
			at += stride
		}
	}
}
