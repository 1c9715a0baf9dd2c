package design

import "bayesreg/core/task"

// compressed is a sparse matrix as a list of lines: its columns or its rows.
type compressed struct {
	length int // of a line
	starts []int
	index  []int32
	values []float64
}

func newCompressed(lines, length, capacity int) *compressed {
	require(12*float64(capacity)+8*float64(lines), "a copy of the sparse X")
	return &compressed{length, make([]int, 1, lines+1), make([]int32, 0, capacity), make([]float64, 0, capacity)}
}

func (c *compressed) add(index int32, value float64) {
	c.index, c.values = append(c.index, index), append(c.values, value)
}

func (c *compressed) endLine() { c.starts = append(c.starts, len(c.index)) }

func (c *compressed) lines() int { return len(c.starts) - 1 }

func (c *compressed) line(k int) column {
	from, to := c.starts[k], c.starts[k+1]
	return column{c.values[from:to], c.index[from:to]}
}

// transpose is a counting sort.
func (c *compressed) transpose(control *task.Control) *compressed {
	count := len(c.index)
	t := newCompressed(c.length+1, c.lines(), count)
	t.index, t.values = t.index[:count], t.values[:count]
	// starts[i+1] is where the next value of line i goes, so it ends as the start of line i+1.
	starts := t.starts[:c.length+2]
	for _, i := range c.index {
		starts[int(i)+2]++
	}
	for i := range c.length {
		starts[i+2] += starts[i+1]
	}
	for k := range c.lines() {
		line := c.line(k)
		for at, i := range line.rows {
			next := &starts[int(i)+1]
			t.index[*next], t.values[*next] = int32(k), line.values[at]
			*next++
		}
		control.Poll()
	}
	t.starts = starts[:c.length+1]
	return t
}

// sumRepeats leaves each index at most once in a line.
func (c *compressed) sumRepeats() {
	after := make([]int, c.length) // one past where each index was last written
	from, end := 0, 0
	for k := range c.lines() {
		start, to := end, c.starts[k+1]
		for at := from; at < to; at++ {
			if i := c.index[at]; after[i] > start {
				c.values[after[i]-1] += c.values[at]
			} else {
				c.index[end], c.values[end] = i, c.values[at]
				end++
				after[i] = end
			}
		}
		from, c.starts[k+1] = to, end
	}
	c.index, c.values = c.index[:end], c.values[:end]
}

// addGram adds Σ wₖlₖlₖᵀ, over the lines lₖ, to dst. It takes the transpose, so as to fill one
// row of dst at a time.
func (c *compressed) addGram(dst, w []float64, transpose *compressed, control *task.Control) {
	for i := range c.length {
		row, across := dst[i*c.length:][:c.length], transpose.line(i)
		for at, k := range across.rows {
			step := across.values[at]
			if w != nil {
				step *= w[k]
			}
			c.line(int(k)).addTo(row, step)
		}
		control.Poll()
	}
}

// sparseStore holds the scaled columns both ways, so that a column of the Gram matrix costs
// only the rows that it touches.
type sparseStore struct {
	byColumn, byRow *compressed
	control         *task.Control
}

func (s *sparseStore) fork() store { return s }

func (s *sparseStore) column(j int) column { return s.byColumn.line(j) }

func (s *sparseStore) project(dst []float64, u column) {
	if u.rows == nil {
		for j := range dst {
			dst[j] = s.column(j).dot(nil, u.values)
		}
		return
	}
	clear(dst)
	for at, i := range u.rows {
		s.byRow.line(int(i)).addTo(dst, u.values[at])
	}
}

func (s *sparseStore) addGram(dst, w []float64) { s.byRow.addGram(dst, w, s.byColumn, s.control) }

func (s *sparseStore) addOuter(dst, v []float64) { s.byColumn.addGram(dst, v, s.byRow, s.control) }
