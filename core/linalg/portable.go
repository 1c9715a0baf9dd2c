package linalg

import "math"

// These functions are the portable path, and say what the assembly of the same name does.

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func dotWeightedGo(x, w, y []float64) float64 {
	var even, odd float64
	for ; len(x) >= 2 && len(w) >= 2 && len(y) >= 2; x, w, y = x[2:], w[2:], y[2:] {
		even += x[0] * w[0] * y[0]
		odd += x[1] * w[1] * y[1]
	}
	if len(x) > 0 {
		even += x[0] * w[0] * y[0]
	}
	return even + odd
}

func axpyGo(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo(alpha float64, x []float64) {
	for i := range x {
		x[i] *= alpha
	}
}

// combineGo is Combine, or adds its result to dst, which must not be empty.
func combineGo(dst, rows []float64, stride int, coef []float64, add bool) {
	if !add {
		clear(dst)
	}
	for i, v := range coef {
		axpyGo(v, rows[i*stride:][:len(dst)], dst)
	}
}

func projectGo(dst, rows []float64, stride int, x []float64) {
	if len(x) == 0 {
		clear(dst)
		return
	}
	for i := range dst {
		dst[i] = dotGo(x, rows[i*stride:])
	}
}

func rankOneGo(rows []float64, stride int, coef, x []float64) {
	if len(x) == 0 {
		return
	}
	for i, v := range coef {
		axpyGo(v, x, rows[i*stride:])
	}
}

func expGo(dst, x []float64) {
	for i, v := range x {
		if v > 709 { // on amd64, math.Exp overflows too soon
			dst[i] = math.Exp(v-1) * math.E
		} else {
			dst[i] = math.Exp(v)
		}
	}
}

func logGo(dst, x []float64) {
	for i, v := range x {
		if v < 0x1p-1022 { // on amd64, math.Log misreads subnormals
			dst[i] = math.Log(v*0x1p54) - 54*math.Ln2
		} else {
			dst[i] = math.Log(v)
		}
	}
}

// tileGo adds alpha·AᵀB to c. A is one strip of a panel and B is up to three, bStep apart.
// The blocks of c that they make are cStep apart.
func tileGo(c []float64, ldc, cStep int, alpha float64, a, b []float64, bStep, strips, depth int) {
	const w = portableLanes
	a = a[:depth*w]
	for s := range strips {
		b := b[s*bStep:][:len(a)]
		for i := 0; i < w; i += 2 {
			var p0, p1, p2, p3, q0, q1, q2, q3 float64
			for k := 0; k+w <= len(a); k += w {
				left, right := (*[2]float64)(a[k+i:]), (*[w]float64)(b[k:])
				p, q := left[0], left[1]
				p0, q0 = p0+p*right[0], q0+q*right[0]
				p1, q1 = p1+p*right[1], q1+q*right[1]
				p2, q2 = p2+p*right[2], q2+q*right[2]
				p3, q3 = p3+p*right[3], q3+q*right[3]
			}
			axpyGo(alpha, []float64{p0, p1, p2, p3}, c[s*cStep+i*ldc:])
			axpyGo(alpha, []float64{q0, q1, q2, q3}, c[s*cStep+(i+1)*ldc:])
		}
	}
}

// spreadGo deals len(scale) rows of src out to strips, dstStep apart, shifted and scaled.
func spreadGo(dst []float64, dstStep int, src []float64, stride, strips int, shift, scale []float64) {
	const w = portableLanes
	for k, factor := range scale {
		for j, v := range src[k*stride:][:strips*w] {
			dst[j/w*dstStep+k*w+j%w] = (v - shift[j]) * factor
		}
	}
}

// transposeGo turns len(scale)/w square blocks, shifts their columns and scales their rows.
// Rows are srcRow and dstRow apart, and blocks are srcStep and dstStep apart.
func transposeGo(dst []float64, dstRow, dstStep int, src []float64, srcRow, srcStep int, shift, scale []float64) {
	const w = portableLanes
	for k, factor := range scale {
		to, from := dst[k/w*dstStep+k%w*dstRow:][:w], src[k/w*srcStep+k%w:]
		for j := range to {
			to[j] = (from[j*srcRow] - shift[j]) * factor
		}
	}
}

// eliminateGo takes square blocks, step apart. It overwrites the upper triangle of the first
// with U, where block = UᵀU, and multiplies the others by U⁻ᵀ. A bad pivot leaves a NaN.
func eliminateGo(blocks []float64, step, strips int) {
	const w = portableLanes
	for i := range w {
		inverse := 1 / math.Sqrt(blocks[i*w+i])
		for s := range strips {
			block := blocks[s*step:][:w*w]
			row := block[i*w:][:w]
			scaleGo(inverse, row)
			for j := i + 1; j < w; j++ {
				axpyGo(-blocks[i*w+j], row, block[j*w:])
			}
		}
	}
}
