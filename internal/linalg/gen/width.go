package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// width is a number of float64 lanes. Its methods hide what differs between instruction sets.
type width int

const (
	avx512 width = 8
	avx2   width = 4
)

func (w width) bytes() int { return 8 * int(w) }

// v returns vector register i. They are assigned by hand, as AVX2 may only use the first 16.
func (w width) v(i int) reg.Register {
	spec := map[width]reg.Spec{1: reg.S128, 2: reg.S128, 4: reg.S256, 8: reg.S512}[w]
	return reg.Vector.Lookup(reg.Index(i), spec)
}

func (w width) zero(i int) { VXORPD(w.v(i), w.v(i), w.v(i)) }

func (w width) move(from, to Op) {
	if w == 1 {
		VMOVSD(from, to)
	} else {
		VMOVUPD(from, to)
	}
}

// fold adds the upper half of register i to its lower half.
func (w width) fold(i, spare int) {
	w.upperHalf(i, spare)
	VADDPD((w / 2).v(spare), (w / 2).v(i), (w / 2).v(i))
}

func (w width) upperHalf(from, to int) {
	switch w {
	case 8:
		VEXTRACTF64X4(Imm(1), w.v(from), (w / 2).v(to))
	case 4:
		VEXTRACTF128(Imm(1), w.v(from), (w / 2).v(to))
	default:
		VUNPCKHPD(w.v(from), w.v(from), w.v(to))
	}
}

// maskRegister holds the mask under AVX2.
const maskRegister = 15

// setMask makes loadMasked read the first count lanes, for 0 ≤ count ≤ w.
func (w width) setMask(count reg.Register) {
	if w == avx512 {
		bits := GP64()
		MOVQ(I32(-1), bits)
		BZHIQ(count, bits, bits)
		KMOVW(bits.As32(), reg.K1)
		return
	}
	VMOVQ(count, width(2).v(maskRegister))
	VPBROADCASTQ(width(2).v(maskRegister), w.v(maskRegister))
	VPCMPGTQ(constant([8]uint64{0, 1, 2, 3, 4, 5, 6, 7}), w.v(maskRegister), w.v(maskRegister))
}

func (w width) loadMasked(from Mem, to int) {
	if w == avx512 {
		VMOVUPD_Z(from, reg.K1, w.v(to))
	} else {
		VMASKMOVPD(from, w.v(maskRegister), w.v(to))
	}
}

// storeFirst stores count ≤ w lanes of register i, which it destroys, and advances to.
// Plain stores of 4, 2 and 1 lanes can be forwarded to later loads; a masked store cannot.
func (w width) storeFirst(i int, to, count reg.Register) {
	for piece := w; piece >= 1; piece /= 2 {
		ifBit(count, piece, func() {
			piece.move(piece.v(i), Mem{Base: to})
			if piece < w {
				add(piece.bytes(), to)
				(2 * piece).upperHalf(i, i)
			}
		})
	}
}

// Predicates of VCMPPD.
const (
	equal        = 0x00
	less         = 0x11
	notAtLeast   = 0x19 // less, or NaN
	compareSpare = 14
)

// where sets the lanes of register to to value, where register x compares so with bound.
func (w width) where(x int, predicate uint64, bound, value Op, to int) {
	if w == avx512 {
		VCMPPD(Imm(predicate), bound, w.v(x), reg.K2)
		VBLENDMPD(value, w.v(to), reg.K2, w.v(to))
	} else {
		VCMPPD(Imm(predicate), bound, w.v(x), w.v(compareSpare))
		VBLENDVPD(w.v(compareSpare), value, w.v(to), w.v(to))
	}
}

var constants [][8]uint64

// constant returns the address of a vector in read-only memory.
func constant(lanes [8]uint64) Mem {
	if !slices.Contains(constants, lanes) {
		constants = append(constants, lanes)
	}
	return NewDataAddr(NewStaticSymbol("constants"), 64*slices.Index(constants, lanes))
}

func pattern(b uint64) Mem { return constant([8]uint64{b, b, b, b, b, b, b, b}) }
func number(x float64) Mem { return pattern(math.Float64bits(x)) }

func emitConstants() {
	GLOBL("constants", RODATA|NOPTR)
	for i, lanes := range constants {
		for j, lane := range lanes {
			DATA(64*i+8*j, U64(lane))
		}
	}
}

var labels int

func newLabel() LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("l%d", labels))
}
