package main

import . "github.com/mmcloughlin/avo/build"

// dotTrits is scalar at any width: a processor with AVX2 has POPCNT, which Go tests for at each use.
func (width) dotTrits() {
	x, y, count := base("x"), base("y"), length("x")
	shared, opposed := GP64(), GP64()
	XORQ(shared, shared)
	XORQ(opposed, opposed)
	for _, pairs := range []int{4, 1} {
		repeat(count, pairs, func() {
			for i := range pairs {
				both, signs := GP64(), GP64()
				MOVQ(at(x, 16*i), both)
				ANDQ(at(y, 16*i), both)
				MOVQ(at(x, 16*i+8), signs)
				XORQ(at(y, 16*i+8), signs)
				ANDQ(both, signs)
				POPCNTQ(both, both)
				POPCNTQ(signs, signs)
				ADDQ(both, shared)
				ADDQ(signs, opposed)
			}
			add(16*pairs, x, y)
		})
	}
	SUBQ(opposed, shared)
	SUBQ(opposed, shared)
	Store(shared, ReturnIndex(0))
}
