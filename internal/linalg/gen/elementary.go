package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// ln 2 in two parts. The first is short enough that its product with an exponent is exact.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

const mantissaBits = operand.U8(52)

// elementwise applies a function, which maps register 0 to register 1.
func (w width) elementwise(function func()) {
	dst, x, count := base("dst"), base("x"), length("x")
	repeat(count, int(w), func() {
		VMOVUPD(at(x, 0), w.v(0))
		function()
		VMOVUPD(w.v(1), at(dst, 0))
		add(w.bytes(), dst, x)
	})
	ifBit(count, w-1, func() {
		w.setMask(count)
		w.loadMasked(at(x, 0), 0)
		function()
		w.storeFirst(1, dst, count)
	})
}

// horner sets register sum to Σ coefficient(i)·xⁱ over i = 0…degree.
func (w width) horner(x, sum, degree int, coefficient func(i int) float64) {
	VMOVUPD(number(coefficient(degree)), w.v(sum))
	for i := degree - 1; i >= 0; i-- {
		VFMADD213PD(number(coefficient(i)), w.v(x), w.v(sum))
	}
}

// exp uses eˣ = 2ᵏeʳ with |r| ≤ ½ ln 2, and the Taylor series of eʳ. It applies 2ᵏ as two
// factors, so that overflow and gradual underflow come from the multiplication itself.
func (w width) exp() {
	// Adding this rounds to an integer, and leaves it as a biased exponent in the low bits.
	rounder := number(0x1.8p52 + 1023)
	x, result, k, first, second := w.v(0), w.v(1), w.v(2), w.v(3), w.v(4)
	VMOVUPD(number(710), k)
	VMINPD(x, k, x) // in this order of operands, NaN passes through
	VMOVUPD(number(-746), k)
	VMAXPD(x, k, x)
	VMOVUPD(number(math.Log2E), k)
	VFMADD213PD(rounder, x, k)
	VSUBPD(rounder, k, k)
	VFNMADD231PD(number(ln2High), k, x)
	VFNMADD231PD(number(ln2Low), k, x)
	w.horner(0, 1, 13, func(i int) float64 {
		factorial := 1.0
		for ; i > 1; i-- {
			factorial *= float64(i)
		}
		return 1 / factorial
	})
	VMOVUPD(number(0.5), first)
	VFMADD213PD(rounder, k, first)
	VSUBPD(rounder, first, second)
	VSUBPD(second, k, second)
	VADDPD(rounder, second, second)
	VPSLLQ(mantissaBits, first, first)
	VPSLLQ(mantissaBits, second, second)
	VMULPD(first, result, result)
	VMULPD(second, result, result)
}

// log uses x = 2ᵏ(1 + f) with √½ ≤ 1 + f < √2. With s = f/(2 + f),
// ln(1 + f) = 2 atanh s = f − s(f − s² Σ 2s²ⁱ/(2i + 3)).
func (w width) log() {
	x, result, f, k, s, square, bias := w.v(0), w.v(1), w.v(2), w.v(3), w.v(4), w.v(5), w.v(6)
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	VMOVAPD(x, f)
	VMULPD(number(0x1p54), x, s)
	VMOVUPD(number(0x1p52+1023), bias)
	w.where(0, less, number(0x1p-1022), s, 2) // subnormals are scaled up first
	w.where(0, less, number(0x1p-1022), number(0x1p52+1023+54), 6)
	VPADDQ(pattern(math.Float64bits(1)-rootHalf), f, f)
	VPSRLQ(mantissaBits, f, k)
	VORPD(number(0x1p52), k, k)
	VSUBPD(bias, k, k)
	VANDPD(pattern(1<<52-1), f, f)
	VPADDQ(pattern(rootHalf), f, f)
	VADDPD(number(1), f, s)
	VSUBPD(number(1), f, f)
	VDIVPD(s, f, s)
	VMULPD(s, s, square)
	w.horner(5, 1, 9, func(i int) float64 { return 2 / float64(2*i+3) })
	VFNMADD213PD(f, square, result)
	VFNMADD213PD(f, s, result)
	VFMADD231PD(number(ln2Low), k, result)
	VFMADD231PD(number(ln2High), k, result)
	w.where(0, equal, number(math.Inf(1)), x, 1)
	w.where(0, equal, number(0), number(math.Inf(-1)), 1)
	w.where(0, notAtLeast, number(0), number(math.NaN()), 1)
}
