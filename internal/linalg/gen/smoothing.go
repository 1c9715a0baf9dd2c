package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// smoothingGains gives each lane the fraction of one time. A step multiplies (top, bottom) by the
// matrix M = [a b; c d], so lane i starts from Mⁱ times it, and all lanes move on by Mʷ.
func (w width) smoothingGains() {
	const top, bottom, nextTop, nextBottom, a, b, c, d, first, second, lane, unit = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	gains, weights, fraction, count := base("gains"), base("weights"), base("fraction"), length("gains")
	VBROADCASTSD(at(fraction, 0), w.v(top))
	VBROADCASTSD(at(fraction, 8), w.v(bottom))
	w.broadcastParam("unit", unit)
	w.broadcastParam("drift", b)
	VMOVUPD(number(1), w.v(c))
	VMOVAPD(w.v(c), w.v(d))
	VADDPD(w.v(b), w.v(c), w.v(a))
	multiply := func() {
		VMULPD(w.v(a), w.v(top), w.v(nextTop))
		VMULPD(w.v(c), w.v(top), w.v(nextBottom))
		VFMADD231PD(w.v(b), w.v(bottom), w.v(nextTop))
		VFMADD231PD(w.v(d), w.v(bottom), w.v(nextBottom))
	}
	for power := 1; power < int(w); power *= 2 {
		var bits [8]uint64
		for i := range bits {
			bits[i] = math.Float64bits(float64(i & power))
		}
		multiply()
		VMOVUPD(constant(bits), w.v(lane))
		w.where(lane, equal, number(float64(power)), w.v(nextTop), top)
		w.where(lane, equal, number(float64(power)), w.v(nextBottom), bottom)
		// M² = [a² + bc, b(a + d); c(a + d), d² + bc]
		VMULPD(w.v(b), w.v(c), w.v(first))
		VADDPD(w.v(a), w.v(d), w.v(second))
		VFMADD213PD(w.v(first), w.v(a), w.v(a))
		VFMADD213PD(w.v(first), w.v(d), w.v(d))
		VMULPD(w.v(second), w.v(b), w.v(b))
		VMULPD(w.v(second), w.v(c), w.v(c))
	}
	repeat(count, int(w), func() {
		multiply()
		VADDPD(w.v(top), w.v(bottom), w.v(first))
		VMOVUPD(number(1), w.v(second))
		VDIVPD(w.v(first), w.v(second), w.v(first))
		VMULPD(w.v(first), w.v(top), w.v(top))
		VMULPD(w.v(first), w.v(bottom), w.v(bottom))
		VMULPD(w.v(unit), w.v(bottom), w.v(bottom))
		VMOVUPD(w.v(top), at(gains, 0))
		VMOVUPD(w.v(bottom), at(weights, 0))
		VMOVAPD(w.v(nextTop), w.v(top))
		VMOVAPD(w.v(nextBottom), w.v(bottom))
		add(w.bytes(), gains, weights)
	})
	VMOVSD(width(1).v(top), at(fraction, 0))
	VMOVSD(width(1).v(bottom), at(fraction, 8))
}

// smoothingErrors treats each step as the map level ↦ keep·level + pull. Composing maps that are
// 1, 2 and 4 lanes apart gives each lane the map from the vector's start (Hillis and Steele 1986).
func (w width) smoothingErrors() {
	const value, gain, keep, pull, shifted, level, zeros, ones, lastLane = 0, 1, 2, 3, 4, 5, 6, 7, 8
	dst, y, gains, count := base("dst"), base("y"), base("gains"), length("y")
	w.zero(level)
	w.zero(zeros)
	VMOVUPD(number(1), w.v(ones))
	VMOVUPD(pattern(uint64(w-1)), w.v(lastLane))
	step := func() { // turns value into its error
		VSUBPD(w.v(gain), w.v(ones), w.v(keep))
		VMULPD(w.v(gain), w.v(value), w.v(pull))
		for lanes := 1; lanes < int(w); lanes *= 2 {
			w.shiftUp(lanes, pull, zeros, shifted)
			VFMADD231PD(w.v(shifted), w.v(keep), w.v(pull))
			w.shiftUp(lanes, keep, ones, shifted)
			VMULPD(w.v(shifted), w.v(keep), w.v(keep))
		}
		VFMADD231PD(w.v(level), w.v(keep), w.v(pull)) // the level after each step
		w.shiftUp(1, pull, level, shifted)
		VSUBPD(w.v(shifted), w.v(value), w.v(value))
		if w == avx512 {
			VPERMPD(w.v(pull), w.v(lastLane), w.v(level))
		} else {
			VPERMPD(Imm(0xff), w.v(pull), w.v(level))
		}
	}
	repeat(count, int(w), func() {
		VMOVUPD(at(y, 0), w.v(value))
		VMOVUPD(at(gains, 0), w.v(gain))
		step()
		VMOVUPD(w.v(value), at(dst, 0))
		add(w.bytes(), dst, y, gains)
	})
	ifBit(count, w-1, func() { // the lanes past the end have no gain, and keep the level
		w.setMask(count)
		w.loadMasked(at(y, 0), value)
		w.loadMasked(at(gains, 0), gain)
		step()
		w.storeFirst(value, dst, count)
	})
	Store(width(1).v(level), ReturnIndex(0))
}

// shiftUp moves the lanes of a register up. Those left empty come from fill, whose lanes are all equal.
func (w width) shiftUp(lanes, from, fill, to int) {
	if w == avx512 {
		VALIGNQ(Imm(uint64(8-lanes)), w.v(fill), w.v(from), w.v(to))
		return
	}
	const inOrder = 0b11_10_01_00
	VPERMPD(Imm(inOrder<<(2*lanes)&0xff), w.v(from), w.v(to))
	VBLENDPD(Imm(1<<lanes-1), w.v(fill), w.v(to), w.v(to))
}
