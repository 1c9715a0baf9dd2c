package design

import (
	"fmt"
	"sync"

	"bayesreg/core/linalg"
	"bayesreg/core/task"
)

// Dense is a matrix whose element (i, j) is Data[i*RowStride+j*ColStride]. No stride is negative.
type Dense struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
}

// Dims returns the numbers of rows and columns.
func (x Dense) Dims() (rows, cols int) { return x.Rows, x.Cols }

func (x Dense) at(i, j int) float64 { return x.Data[i*x.RowStride+j*x.ColStride] }

func (x Dense) check() error {
	last := float64(x.Rows-1)*float64(x.RowStride) + float64(x.Cols-1)*float64(x.ColStride)
	if x.RowStride < 0 || x.ColStride < 0 || x.Rows > 0 && x.Cols > 0 && last >= float64(len(x.Data)) {
		return fmt.Errorf("%d values cannot hold a %d × %d matrix with strides %d and %d",
			len(x.Data), x.Rows, x.Cols, x.RowStride, x.ColStride)
	}
	return nil
}

func (x Dense) read(d *Design) error {
	d.shape = denseShape(x)
	return x.readAsShaped(d)
}

func (x Dense) readAsShaped(d *Design) error {
	describe := x.describeColumns
	if d.shape.crossesOnGram() {
		describe = x.describeMoments
	}
	if err := describe(d); err != nil {
		return err
	}
	d.shape.p = len(d.Kept)
	d.useRows(func() store {
		if d.shape.layout == packed {
			return pack(x, d)
		}
		return newStrided(x, d)
	})
	if !d.shape.onGram && d.options.Weights == nil {
		d.ternary = x.encode(d)
	}
	return nil
}

func (x Dense) describeMoments(d *Design) error {
	m, err := x.accumulate(d)
	if err != nil {
		return err
	}
	return m.describe(d, m.Products)
}

// describeColumns summarises each column without forming anything p × p.
func (x Dense) describeColumns(d *Design) error {
	if err := x.check(); err != nil {
		return err
	}
	s := newSummary(x.Cols)
	response, err := d.summarizeResponse(s)
	if err != nil {
		return err
	}
	all := make([]int, x.Cols)
	for j := range all {
		all[j] = j
	}
	x.eachColumn(d, all, func() bool { return false }, func(j int, values []float64) {
		s.mean[j] = centre(values, d.options.Weights, d.Weight)
		s.square[j], s.response[j] = dot(values, d.options.Weights, values), linalg.Dot(values, response)
	})
	for j, square := range s.square[:x.Cols] {
		if !finite(square) {
			return d.notFinite(j, func(i int) float64 { return x.at(i, j) })
		}
	}
	return d.standardize(s)
}

// panelWidth is how many columns to gather at once: whole cache lines of each row of a
// row-major matrix, and about 512 KB in all.
func panelWidth(rows int) int { return max(8, min(256, (1<<16)/rows&^7)) }

// eachPanel covers count columns in parallel.
func (d *Design) eachPanel(count int, work func(from, to int)) {
	width := panelWidth(d.Rows)
	must(task.Parallel(d.options.Cores, (count+width-1)/width, func(k int) {
		d.options.Control.Poll()
		work(k*width, min(count, (k+1)*width))
	}))
}

// eachColumn hands work a copy of each of the columns, in parallel, until enough is true.
func (x Dense) eachColumn(d *Design, columns []int, enough func() bool, work func(k int, values []float64)) {
	buffers := sync.Pool{New: func() any { return new([]float64) }}
	d.options.Control.Begin(task.Reading, len(columns))
	d.eachPanel(len(columns), func(from, to int) {
		if !enough() {
			panel := buffers.Get().(*[]float64)
			*panel = reuse(*panel, (to-from)*x.Rows, "a panel of columns")
			x.gather(*panel, columns[from:to])
			for k := from; k < to; k++ {
				work(k, (*panel)[(k-from)*x.Rows:][:x.Rows])
			}
			buffers.Put(panel)
		}
		d.options.Control.Advance(to - from)
	})
}

// gather copies the given columns, one after another, to dst.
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

// load copies the kept columns from ≤ j < to, standardised, to dst.
func (x Dense) load(dst []float64, d *Design, from, to int) {
	x.gather(dst, d.Kept[from:to])
	for j := from; j < to; j++ {
		values := dst[(j-from)*x.Rows:][:x.Rows]
		shift(values, -d.Mean[j])
		linalg.Scale(1/d.Scale[j], values)
	}
}
