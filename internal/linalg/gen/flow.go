package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func place(label LabelRef) { Label(string(label)) }

func base(name string) reg.Register    { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register  { return Load(Param(name).Len(), GP64()) }
func integer(name string) reg.Register { return Load(Param(name), GP64()) }

// byteStride loads a parameter that counts float64s, as bytes.
func byteStride(name string) reg.Register {
	r := integer(name)
	SHLQ(Imm(3), r)
	return r
}

func (w width) broadcastParam(name string, to int) {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	VBROADCASTSD(param.Addr, w.v(to))
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func add(amount int, to ...reg.Register) {
	for _, r := range to {
		ADDQ(I32(amount), r)
	}
}

func at(pointer reg.Register, offset int) Mem { return Mem{Base: pointer, Disp: offset} }

// rowsFrom returns the addresses of count ≤ 8 rows, and the pointers that they hang from.
func rowsFrom(first, stride reg.Register, count int) (rows []Mem, pointers []reg.Register) {
	var triple reg.Register
	if count > 3 {
		triple = GP64()
		LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	}
	pointers = []reg.Register{first}
	if count > 4 {
		pointers = append(pointers, GP64())
		LEAQ(Mem{Base: first, Index: stride, Scale: 4}, pointers[1])
	}
	for _, p := range pointers {
		rows = append(rows, Mem{Base: p}, Mem{Base: p, Index: stride, Scale: 1},
			Mem{Base: p, Index: stride, Scale: 2}, Mem{Base: p, Index: triple, Scale: 1})
	}
	return rows[:count], pointers
}

// repeat runs body and takes step from count, while count is at least step.
func repeat(count reg.Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	CMPQ(count, Imm(uint64(step)))
	JLT(done)
	place(top)
	body()
	add(-step, count)
	CMPQ(count, Imm(uint64(step)))
	JGE(top)
	place(done)
}

// ifBit runs body if count has any of the given bits.
func ifBit(count reg.Register, bits width, body func()) {
	skip := newLabel()
	TESTQ(I32(bits), count)
	JEQ(skip)
	body()
	place(skip)
}

// choose runs body(i) for the least i in 1…cases with count ≤ i·unit, or else body(cases).
func choose(count reg.Register, unit, cases int, body func(i int)) {
	done := newLabel()
	for i := 1; i < cases; i++ {
		next := newLabel()
		CMPQ(count, Imm(uint64(i*unit)))
		JGT(next)
		body(i)
		JMP(done)
		place(next)
	}
	body(cases)
	place(done)
}

// stream covers count elements with four vectors at a time, then one, then ever smaller
// pieces, and advances the pointers. The body handles piece number i at the pointers.
func (w width) stream(count reg.Register, pointers []reg.Register, body func(piece width, i int)) {
	for _, unroll := range []int{4, 1} {
		repeat(count, unroll*int(w), func() {
			for i := range unroll {
				body(w, i)
			}
			add(unroll*w.bytes(), pointers...)
		})
	}
	ifBit(count, w-1, func() {
		for piece := w / 2; piece >= 1; piece /= 2 {
			ifBit(count, piece, func() {
				body(piece, 0)
				add(piece.bytes(), pointers...)
			})
		}
	})
}
