package design

import (
	"math"
	"slices"
	"sync"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
)

const (
	// A stripe is a run of rows with moments of its own. Their number depends on the shape
	// alone, and they merge in order, so the result does not depend on the cores.
	maxStripes  = 64
	stripeWork  = 1 << 24  // the fewest products worth a goroutine
	stripeBytes = 64 << 20 // for the moments of all stripes
	// A block is the rows between two polls, and those of a Frame that are copied at once.
	blockRows = 768
	blockWork = 1 << 31
	// pilotRows are averaged for the point about which a stripe's products are taken.
	pilotRows = 16
	// maxCancellation is how much of a sum of squares the move from that point to the mean may remove.
	maxCancellation = 0.99
)

// accumulate finds the moments of some columns, which are in order, and of y. It makes one pass
// over the rows, without copying them.
func accumulate(x Full, columns []int, d *Design) (*Moments, error) {
	if err := x.check(); err != nil {
		return nil, err
	}
	if len(columns) < d.Columns {
		x = x.frame().only(columns)
	}
	size := (len(columns) + 2) * (len(columns) + 2)
	stripes := make([]*Moments, max(1, min(maxStripes, stripeBytes/(8*size), d.Rows/1024, d.Rows/(1+stripeWork/size))))
	d.options.Control.Begin(task.Reading, d.Rows)
	buffers := newBuffers()
	err := task.Parallel(d.options.Cores, len(stripes), func(k int) {
		from, to := k*d.Rows/len(stripes), (k+1)*d.Rows/len(stripes)
		stripes[k] = stripe{x, len(columns), d.y, d.options.Weights, from, to, d.options.Control, buffers}.moments()
	})
	if err != nil {
		return nil, err
	}
	// Look before merging, which would spread a NaN to other columns' products.
	for _, part := range stripes {
		if err := checkSquares(x, columns, d, part); err != nil {
			return nil, err
		}
	}
	for _, part := range stripes[1:] {
		stripes[0].merge(part)
	}
	return stripes[0], checkSquares(x, columns, d, stripes[0])
}

func checkSquares(x Full, columns []int, d *Design, m *Moments) error {
	for k, j := range append(slices.Clip(columns), d.Columns) {
		if !finite(m.Products[k*(m.Cols+2)]) {
			return d.notFinite(j, func(i int) float64 { return x.At(i, k) })
		}
	}
	return nil
}

type stripe struct {
	x          Full
	cols       int
	y, weights []float64
	from, to   int
	control    *task.Control
	buffers    *sync.Pool
}

func (s stripe) moments() *Moments {
	order := s.cols + 1
	m := &Moments{Cols: s.cols, Means: s.pilot()}
	for i := s.from; i < s.to; i++ {
		if w := s.weight(i); w > 0 {
			m.Rows++
			m.Weight += w
		}
	}
	// The products of [X y 1] hold the sums in their last row.
	products := allocate((order+1)*(order+1), "the moments")
	gaps := make([]float64, order)
	// Uneven weights can put the pilot far from the mean. Then go again, from the mean.
	for attempt, far := 0, true; far && attempt < 3; attempt++ {
		clear(products)
		s.addProducts(products, m.Means, attempt == 0)
		far = false
		for j := 0; j < order && m.Rows > 0; j++ {
			gaps[j] = products[order*(order+1)+j] / m.Weight
			moved := m.Means[j] + gaps[j]
			far = far || moved != m.Means[j] && m.Weight*gaps[j]*gaps[j] > maxCancellation*products[j*(order+2)]
			m.Means[j] = moved
		}
	}
	m.Products = products[:order*order]
	for i := range order {
		from, to := products[i*(order+1):], m.Products[i*order:]
		for j := range i + 1 {
			to[j] = from[j] - m.Weight*gaps[i]*gaps[j]
		}
		to[i] = max(to[i], 0)
	}
	linalg.Mirror(m.Products, order)
	return m
}

func (s stripe) weight(i int) float64 {
	if s.weights == nil {
		return 1
	}
	return s.weights[i]
}

// pilot returns the weighted mean of a few rows of [X y]. It is exact for a constant column.
func (s stripe) pilot() []float64 {
	mean, total := make([]float64, s.cols+1), 0.0
	for i := s.from; i < s.to; i++ {
		w := s.weight(i)
		if w == 0 {
			continue
		}
		total += w
		share := w / total
		for j := range s.cols {
			mean[j] += share * (s.x.At(i, j) - mean[j])
		}
		if s.y != nil {
			mean[s.cols] += share * (s.y[i] - mean[s.cols])
		}
		i += (s.to - s.from) / pilotRows
	}
	return mean
}

// addProducts adds the weighted products of [X y 1], with X and y taken about origin.
func (s stripe) addProducts(products, origin []float64, report bool) {
	cols := s.cols
	block := min(s.to-s.from, max(128, min(blockRows, blockWork/len(products))))
	response, root := make([]float64, block), make([]float64, block)
	table := linalg.Table{Cols: cols, Shift: origin, Extra: [][]float64{response, root}}
	buffer := s.buffers.Get().(*[]float64)
	defer s.buffers.Put(buffer)
	if s.weights != nil {
		table.Scale = root
	}
	for first := s.from; first < s.to; first += block {
		rows := s.x.block(first, min(block, s.to-first), buffer)
		table.Data, table.Rows, table.RowStride, table.ColStride = rows.Data, rows.Rows, rows.RowStride, rows.ColStride
		for i := range table.Rows {
			root[i] = 1
			if s.weights != nil {
				root[i] = math.Sqrt(s.weights[first+i])
			}
			if s.y != nil {
				response[i] = root[i] * (s.y[first+i] - origin[cols])
			}
		}
		linalg.AddTableGram(products, cols+2, &table)
		if report {
			s.control.Advance(table.Rows)
		}
		s.control.Poll()
	}
}
