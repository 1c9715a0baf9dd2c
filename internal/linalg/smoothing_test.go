//go:build unix

package linalg

import (
	"math"
	"testing"
)

func TestSmoothingGainsMatchAPlainLoop(t *testing.T) {
	property(t, func(t trial) {
		variance, drift := pick(t, 0, 1e-9, 0.7, 1e20), pick(t, 0, 1e-12, 0.01, 3, 1e10, 1e30)
		n := t.size(min(300, int(600/math.Log(2+drift))))
		gains, weights := t.vector(n), t.vector(n)
		last, product := SmoothingGains(gains, weights, variance, drift, 3)
		for i := range n {
			t.same([]float64{gains[i], weights[i] * (1 + variance)}, []float64{variance / (1 + variance), 3})
			product, variance = product/(1+variance), variance/(1+variance)+drift
		}
		t.same([]float64{last, product}, []float64{variance, 1})
	})
}

func TestSmoothingErrorsMatchAPlainLoop(t *testing.T) {
	property(t, func(t trial) {
		n := t.size(300)
		got, y, gains := t.vector(n), t.vector(n), t.vector(n)
		want, level := make([]float64, n), 0.0
		for i := range n {
			gains[i] = min(max(1.2*math.Abs(gains[i])-0.1, 0), 1) // some are 0 or 1
			want[i] = y[i] - level
			level += gains[i] * want[i]
		}
		t.same([]float64{SmoothingErrors(got, y, gains)}, []float64{level})
		t.same(got, want)
	})
}
