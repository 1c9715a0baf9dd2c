package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tile keeps w rows of up to three vectors in registers: 8 × 24 sums, or 4 × 12.
func (w width) tile() {
	choose(integer("strips"), 1, 3, func(strips int) {
		const factor = 3
		sum := func(row, strip int) reg.Register { return w.v(4 + row*strips + strip) }
		eachSum := func(body func(c Mem, sum reg.Register)) {
			rows, pointers := rowsFrom(base("c"), byteStride("ldc"), int(w))
			step := byteStride("cStep")
			for s := range strips {
				for i, row := range rows {
					body(row, sum(i, s))
				}
				for _, p := range pointers {
					ADDQ(step, p)
				}
			}
		}
		eachSum(func(c Mem, sum reg.Register) {
			PREFETCHT0(c)
			VXORPD(sum, sum, sum)
		})
		a, b := base("a"), base("b")
		columns, _ := rowsFrom(b, byteStride("bStep"), strips)
		repeat(integer("depth"), 1, func() {
			for s, column := range columns {
				VMOVUPD(column, w.v(s))
			}
			for i := range int(w) {
				VBROADCASTSD(at(a, 8*i), w.v(factor))
				for s := range strips {
					VFMADD231PD(w.v(s), w.v(factor), sum(i, s))
				}
			}
			add(w.bytes(), a, b)
		})
		w.broadcastParam("alpha", factor)
		eachSum(func(c Mem, sum reg.Register) {
			VFMADD213PD(c, w.v(factor), sum)
			VMOVUPD(sum, c)
		})
	})
}

// spread reads its source in the order of memory, and fetches ahead, as it is often cold.
func (w width) spread() {
	dst, step, src, stride := base("dst"), byteStride("dstStep"), base("src"), byteStride("stride")
	scale := base("scale")
	repeat(length("scale"), 1, func() {
		to, from, shift := clone(dst), clone(src), base("shift")
		VBROADCASTSD(at(scale, 0), w.v(0))
		repeat(integer("strips"), 1, func() {
			PREFETCHT0(Mem{Base: from, Index: stride, Scale: 4})
			VMOVUPD(at(from, 0), w.v(1))
			VSUBPD(at(shift, 0), w.v(1), w.v(1))
			VMULPD(w.v(0), w.v(1), w.v(1))
			VMOVUPD(w.v(1), at(to, 0))
			add(w.bytes(), from, shift)
			ADDQ(step, to)
		})
		add(w.bytes(), dst)
		add(8, scale)
		ADDQ(stride, src)
	})
}

// transpose turns w × w blocks in log₂ w rounds, each of which splits pairs of registers
// into their even and odd parts: lanes in the first round, and pairs of lanes after it.
func (w width) transpose() {
	n := int(w)
	sources, srcPointers := rowsFrom(base("src"), byteStride("srcRow"), n)
	targets, dstPointers := rowsFrom(base("dst"), byteStride("dstRow"), n)
	srcStep, dstStep, scale := byteStride("srcStep"), byteStride("dstStep"), base("scale")
	shift, factor := w.v(2*n), w.v(2*n+1)
	VMOVUPD(at(base("shift"), 0), shift)
	repeat(length("scale"), n, func() {
		from, to := 0, n
		for i, source := range sources {
			VMOVUPD(source, w.v(i))
		}
		for gap := 1; gap < n; gap *= 2 {
			for i := range n {
				if i&gap == 0 {
					w.split(gap, w.v(from+i), w.v(from+i+gap), w.v(to+i), w.v(to+i+gap))
				}
			}
			from, to = to, from
		}
		for i, target := range targets {
			row := w.v(from + i)
			VBROADCASTSD(at(scale, 8*i), factor)
			VSUBPD(shift, row, row)
			VMULPD(factor, row, row)
			VMOVUPD(row, target)
		}
		for i := range srcPointers {
			ADDQ(srcStep, srcPointers[i])
			ADDQ(dstStep, dstPointers[i])
		}
		add(w.bytes(), scale)
	})
}

func (w width) split(gap int, a, b, even, odd reg.Register) {
	switch {
	case gap == 1:
		VUNPCKLPD(b, a, even)
		VUNPCKHPD(b, a, odd)
	case w == avx2:
		VPERM2F128(Imm(0x20), b, a, even)
		VPERM2F128(Imm(0x31), b, a, odd)
	default:
		VSHUFF64X2(Imm(0x88), b, a, even)
		VSHUFF64X2(Imm(0xdd), b, a, odd)
	}
}

// eliminate factors the first block in registers, then solves the others with it. Rows are
// eliminated before they are scaled, which keeps the square root off the critical path.
func (w width) eliminate() {
	n := int(w)
	first, step, left := base("blocks"), byteStride("step"), integer("strips")
	entry := func(i, j int) Mem { return at(first, i*w.bytes()+8*j) }
	inverse := func(i int) reg.Register { return w.v(n + i) }
	pivot, ratio, factor := w.v(2*n), w.v(2*n+1), w.v(2*n+2)
	for i := range n {
		VMOVUPD(entry(i, 0), w.v(i))
	}
	for i := range n {
		VMOVUPD(w.v(i), entry(i, 0))
		VBROADCASTSD(entry(i, i), pivot)
		VDIVPD(pivot, w.v(i), ratio)
		for j := i + 1; j < n; j++ {
			VBROADCASTSD(entry(i, j), factor)
			VFNMADD231PD(ratio, factor, w.v(j))
		}
		VSQRTPD(pivot, pivot)
		VMULPD(pivot, ratio, ratio)
		VMOVUPD(ratio, entry(i, 0))
		VMOVUPD(number(1), factor)
		VDIVPD(pivot, factor, inverse(i))
	}
	block := clone(first)
	add(-1, left)
	repeat(left, 1, func() {
		ADDQ(step, block)
		for i := range n {
			VMOVUPD(at(block, i*w.bytes()), w.v(i))
			for j := range i {
				VBROADCASTSD(entry(j, i), factor)
				VFNMADD231PD(w.v(j), factor, w.v(i))
			}
			VMULPD(inverse(i), w.v(i), w.v(i))
			VMOVUPD(w.v(i), at(block, i*w.bytes()))
		}
	})
}
