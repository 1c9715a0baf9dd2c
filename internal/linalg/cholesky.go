package linalg

import "math"

const tinyOrder = 7 // up to this order, packing costs more than it saves

// Cholesky overwrites the lower triangle of the n × n matrix a with L, where a = LLᵀ.
// It returns false if a is not positive definite or not finite. The upper triangle is
// scratch: its content is ignored and may be overwritten.
func Cholesky(a []float64, n, stride int) bool {
	checkMatrix(a, n, n, stride)
	if n <= tinyOrder {
		return choleskyTiny(a, n, stride)
	}
	ws := borrow()
	defer ws.release()
	// Each turn finishes a band of L's columns, held as rows of Lᵀ in a panel, and takes their
	// outer product from the rest of a.
	var p panel
	for ; ; a, n = a[maxDepth*(stride+1):], n-maxDepth {
		w := lanes()
		p.reset(&ws.a, min(maxDepth, (n+w-1)&^(w-1)), n)
		p.loadBand(a, stride)
		for i := 0; i*w < p.depth; i++ {
			rows := p.data[i*w*w:]
			for s := i; i > 0 && s < p.strips; s += 3 {
				tile(rows[s*p.step:], w, p.step, -1, p.strip(i), p.data[s*p.step:], p.step, min(3, p.strips-s), i*w)
			}
			eliminate(rows[i*p.step:], p.step, p.strips-i)
		}
		p.storeBand(a, stride)
		for i := range min(n, maxDepth) {
			if !validPivot(a[i*(stride+1)]) {
				return false
			}
		}
		if n <= maxDepth {
			return true
		}
		p.data, p.cols, p.strips = p.data[maxDepth/w*p.step:], n-maxDepth, p.strips-maxDepth/w
		multiply(a[maxDepth*(stride+1):], stride, lower, -1, &p, &p)
	}
}

func validPivot(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// loadBand fills the panel with the transpose of the first columns of a's lower triangle.
func (p *panel) loadBand(a []float64, stride int) {
	w := p.w
	whole := p.cols / w
	for s := range whole {
		transpose(p.strip(s), w, w*w, a[s*w*stride:], stride, w, noShift, noScale[:min(s*w+w, p.depth)])
	}
	if whole == p.strips {
		return
	}
	last := p.strip(whole)
	clear(last)
	for i := whole * w; i < p.cols; i++ {
		to := last[i-whole*w:]
		for k, v := range a[i*stride:][:min(i+1, p.depth)] {
			to[k*w] = v
		}
	}
}

// storeBand is the reverse of loadBand.
func (p *panel) storeBand(a []float64, stride int) {
	w := p.w
	whole := p.cols / w
	for s := range whole {
		transpose(a[s*w*stride:], stride, w, p.strip(s), w, w*w, noShift, noScale[:min(s*w+w, p.depth)])
	}
	for i := whole * w; i < p.cols; i++ {
		to, from := a[i*stride:][:min(i+1, p.depth)], p.strip(whole)[i-whole*w:]
		for k := range to {
			to[k] = from[k*w]
		}
	}
}

// choleskyTiny eliminates one column at a time, and keeps it in the upper triangle meanwhile.
func choleskyTiny(a []float64, n, stride int) bool {
	for j := range n {
		ratios := a[j*stride:][:n]
		pivot := ratios[j]
		if !validPivot(pivot) {
			return false
		}
		root := math.Sqrt(pivot)
		ratios[j] = root
		for i := j + 1; i < n; i++ {
			row := a[i*stride:][:i+1]
			v := row[j]
			ratios[i] = v / pivot
			row[j] = ratios[i] * root
			for k := j + 1; k < len(row); k++ {
				row[k] -= v * ratios[k]
			}
		}
	}
	return true
}
