//go:build unix

package linalg

import "testing"

func TestDotTrits(t *testing.T) {
	property(t, func(t trial) {
		n, want := t.size(1000), 0
		x, y := make([][2]uint64, (n+63)/64), make([][2]uint64, (n+63)/64)
		for i := range n {
			product := 1
			for _, vector := range [][][2]uint64{x, y} {
				value := t.rng.IntN(3) - 1
				vector[i/64][0] |= uint64(value&1) << (i % 64)
				vector[i/64][1] |= uint64(value>>1&1) << (i % 64)
				product *= value
			}
			want += product
		}
		if got := DotTrits(x, y); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
