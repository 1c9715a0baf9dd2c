package linalg

import (
	"slices"
	"sync"
	"unsafe"
)

const (
	portableLanes = 4
	maxLanes      = avx512
	maxDepth      = 192 // rows of a panel
	groupCols     = 216 // columns of a panel that stay in the L2 cache; a multiple of 3·maxLanes
)

// lanes returns the width of a strip, which is also the order of a block.
func lanes() int { return max(simdLanes, portableLanes) }

var (
	noShift = make([]float64, groupCols)
	noScale = slices.Repeat([]float64{1}, maxDepth)
)

// buffer is scratch memory that grows as needed.
type buffer []float64

// take returns n values of any content, starting on a cache line.
func (b *buffer) take(n int) []float64 {
	const line = 8
	if len(*b) < n+line {
		*b = make([]float64, n+n/8+line)
	}
	skip := -(uintptr(unsafe.Pointer(&(*b)[0])) / 8) % line
	return (*b)[skip:][:n:n]
}

type workspace struct{ a, b buffer }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrow() *workspace {
	ws, _ := workspaces.Get().(*workspace)
	return ws
}

func (ws *workspace) release() { workspaces.Put(ws) }

// panel is up to maxDepth rows of a matrix, cut into strips of w columns that are each
// contiguous, the last one padded with zeros (Goto and van de Geijn 2008).
type panel struct {
	data           []float64
	depth, cols, w int
	strips, step   int
}

func (p *panel) reset(b *buffer, depth, cols int) {
	p.depth, p.cols, p.w = depth, cols, lanes()
	p.strips = (cols + p.w - 1) / p.w
	p.step = (depth + 1) * p.w // the spare row keeps strips out of each other's cache sets
	p.data = b.take(p.strips * p.step)
}

func (p *panel) strip(s int) []float64 { return p.data[s*p.step:][:p.depth*p.w] }

// pack fills the panel with the rows of t from first on.
func (p *panel) pack(b *buffer, t *Table, first int) {
	p.reset(b, min(maxDepth, t.Rows-first), t.order())
	scale := noScale[:p.depth]
	if t.Scale != nil {
		scale = t.Scale[first:][:p.depth]
	}
	whole, done := t.Cols/p.w, 0 // the kernels fill done rows of the whole strips
	switch {
	case t.ColStride == 1:
		done = p.depth
		for s := 0; s < whole; s += groupCols / p.w {
			spread(p.data[s*p.step:], p.step, t.Data[first*t.RowStride+s*p.w:], t.RowStride,
				min(groupCols/p.w, whole-s), t.shiftFrom(s*p.w), scale)
		}
	case t.RowStride == 1:
		done = p.depth &^ (p.w - 1)
		for s := range whole {
			transpose(p.strip(s), p.w, p.w*p.w, t.Data[first+s*p.w*t.ColStride:], t.ColStride, p.w,
				t.shiftFrom(s*p.w), scale[:done])
		}
	}
	for s := 0; s < whole && done < p.depth; s++ {
		p.packEdge(t, first, scale, s, done)
	}
	for s := whole; s < p.strips; s++ {
		clear(p.strip(s))
		p.packEdge(t, first, scale, s, 0)
	}
}

// packEdge fills strip s from row done on, one element at a time.
func (p *panel) packEdge(t *Table, first int, scale []float64, s, done int) {
	w, stride := p.w, t.RowStride
	for j := s * w; j < min(s*w+w, p.cols); j++ {
		to := p.strip(s)[j-s*w:]
		if j >= t.Cols {
			for k, v := range t.Extra[j-t.Cols][first:][:p.depth] {
				to[k*w] = v
			}
			continue
		}
		from, shift := t.Data[first*stride+j*t.ColStride:], t.shiftFrom(j)[0]
		for k := done; k < len(scale); k++ {
			to[k*w] = (from[k*stride] - shift) * scale[k]
		}
	}
}

// region is the part of a result that is read and written.
type region int

const (
	full region = iota
	lower
	upper
)

// span returns the columns [from, to) of row i that lie in the region, out of n.
func (r region) span(i, n int) (from, to int) {
	switch r {
	case lower:
		return 0, min(i+1, n)
	case upper:
		return i, n
	default:
		return 0, n
	}
}

// multiply adds alpha·AᵀB to a region of c.
func multiply(c []float64, ldc int, part region, alpha float64, a, b *panel) {
	w := a.w
	for group := 0; group < b.strips; group += groupCols / w {
		for i := range a.strips {
			top, bottom := i*w, min(i*w+w, a.cols)-1
			anyFrom, allTo := part.span(top, b.cols)
			allFrom, anyTo := part.span(bottom, b.cols)
			end := min(group+groupCols/w, (anyTo+w-1)/w)
			var strips int
			for s := max(group, anyFrom/w); s < end; s += strips {
				if strips = min(3, end-s); end-s == 4 {
					strips = 2 // a lone strip would be bound by its loads
				}
				left, right := s*w, (s+strips)*w
				if bottom-top == w-1 && left >= allFrom && right <= allTo {
					tile(c[top*ldc+left:], ldc, w, alpha, a.strip(i), b.data[s*b.step:], b.step, strips, a.depth)
					continue
				}
				const stride = 3 * maxLanes
				var edge [maxLanes * stride]float64
				tile(edge[:], stride, w, alpha, a.strip(i), b.data[s*b.step:], b.step, strips, a.depth)
				for row := top; row <= bottom; row++ {
					from, to := part.span(row, b.cols)
					from, to = max(from, left), min(to, right)
					Axpy(1, edge[(row-top)*stride:][from-left:to-left], c[row*ldc+from:])
				}
			}
		}
	}
}

// addProduct adds alpha·AᵀB to a region of c. If a and b are one table, it is packed once.
func addProduct(c []float64, ldc int, part region, alpha float64, a, b *Table) {
	a.check()
	b.check()
	checkMatrix(c, a.order(), b.order(), ldc)
	if a.order() == 0 || b.order() == 0 {
		return
	}
	ws := borrow()
	defer ws.release()
	var left, right panel
	for first := 0; first < a.Rows; first += maxDepth {
		left.pack(&ws.a, a, first)
		if right = left; a != b {
			right.pack(&ws.b, b, first)
		}
		multiply(c, ldc, part, alpha, &left, &right)
	}
}
