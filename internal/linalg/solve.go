package linalg

// Both solves take four unknowns at a time. They multiply by reciprocals of the diagonal, which
// do not wait for the unknown before, as a division would.

// SolveLower overwrites x[:n] with L⁻¹x, for the lower triangle L of the n × n matrix l.
func SolveLower(l []float64, n, stride int, x []float64) {
	checkMatrix(l, n, n, stride)
	checkVector(x, n)
	i := n % 4
	for j := range i {
		row, v := l[j*stride:], x[j]
		for k, known := range x[:j] {
			v -= row[k] * known
		}
		x[j] = v * (1 / row[j])
	}
	for ; i < n; i += 4 {
		var known [4]float64
		if i > 0 {
			project(known[:], l[i*stride:], stride, x[:i])
		}
		r0, r1, r2, r3 := corner(l[i*stride+i:], stride)
		y := (*[4]float64)(x[i:])
		y0 := (y[0] - known[0]) * (1 / r0[0])
		y1 := (y[1] - known[1] - r1[0]*y0) * (1 / r1[1])
		y2 := (y[2] - known[2] - r2[0]*y0 - r2[1]*y1) * (1 / r2[2])
		y3 := (y[3] - known[3] - r3[0]*y0 - r3[1]*y1 - r3[2]*y2) * (1 / r3[3])
		y[0], y[1], y[2], y[3] = y0, y1, y2, y3
	}
}

// SolveLowerTrans overwrites x[:n] with L⁻ᵀx, for the lower triangle L of the n × n matrix l.
func SolveLowerTrans(l []float64, n, stride int, x []float64) {
	checkMatrix(l, n, n, stride)
	checkVector(x, n)
	for i := n - 4; i >= 0; i -= 4 {
		r0, r1, r2, r3 := corner(l[i*stride+i:], stride)
		y := (*[4]float64)(x[i:])
		y3 := y[3] * (1 / r3[3])
		y2 := (y[2] - r3[2]*y3) * (1 / r2[2])
		y1 := (y[1] - r3[1]*y3 - r2[1]*y2) * (1 / r1[1])
		y0 := (y[0] - r3[0]*y3 - r2[0]*y2 - r1[0]*y1) * (1 / r0[0])
		y[0], y[1], y[2], y[3] = y0, y1, y2, y3
		if i > 0 {
			combine(x[:i], l[i*stride:], stride, []float64{-y0, -y1, -y2, -y3}, true)
		}
	}
	for i := n%4 - 1; i >= 0; i-- {
		row := l[i*stride:]
		v := x[i] * (1 / row[i])
		x[i] = v
		for k := range i {
			x[k] -= row[k] * v
		}
	}
}

// corner returns the rows of the 4 × 4 lower triangle at the start of l.
func corner(l []float64, stride int) (*[1]float64, *[2]float64, *[3]float64, *[4]float64) {
	return (*[1]float64)(l), (*[2]float64)(l[stride:]), (*[3]float64)(l[2*stride:]), (*[4]float64)(l[3*stride:])
}
