package linalg

import "math/bits"

// DotTrits returns Σ xᵢyᵢ, over the length of x, for vectors of −1, 0 and 1. Each pair of words
// holds 64 elements: the first marks those that are not zero, and the second the negative ones.
func DotTrits(x, y [][2]uint64) int {
	if len(y) < len(x) {
		panic(errShort)
	}
	return dotTrits(x, y)
}

func dotTritsGo(x, y [][2]uint64) int {
	shared, opposed := 0, 0
	for k, word := range x {
		both := word[0] & y[k][0]
		shared += bits.OnesCount64(both)
		opposed += bits.OnesCount64(both & (word[1] ^ y[k][1]))
	}
	return shared - 2*opposed
}
