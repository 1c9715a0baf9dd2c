package search

import (
	"math"
	"slices"
	"testing"

	"bayesreg/core/design"
	"bayesreg/internal/random"
)

// The sketches may pass over a pair only by a chance of about one in ten thousand, however close the
// pair comes to the least that is asked of it.
func TestSketchesKeepEveryPairThatTheGramMatrixDoes(t *testing.T) {
	const p = 40
	found := 0
	for seed := range uint64(300) {
		rng := random.New(seed, 0)
		n := []int{40, 300, 1000}[seed%3]
		x, y := make([]float64, n*p), make([]float64, n)
		rho := math.Copysign(1-math.Pow(10, -0.5-3*rng.Float64()), rng.NormFloat64())
		for i := range n {
			row := x[i*p:][:p]
			rng.AddNormals(row, slices.Repeat([]float64{1}, p))
			y[i] = 4.5/math.Sqrt(float64(n))*row[1] + rng.NormFloat64()
			row[1] = rho*row[0] + math.Sqrt(1-rho*rho)*row[1]
		}
		d, err := design.New(design.Dense{Data: x, Rows: n, Cols: p, RowStride: p, ColStride: 1}, y, design.Options{Intercept: true})
		if err != nil {
			t.Fatal(err)
		}
		s := pairSearch{searcher: newSearcher(d.Problem(), Config{Freedom: float64(n - 1), Sketches: d.Sketches})}
		planted := func(x pair) bool { return x.columns == [2]int{0, 1} }
		if want := s.strongest(); slices.ContainsFunc(want, planted) {
			found++
			s.best, s.floor = nil, want[len(want)-1].gain*(1-1e-9)
			if s.tryFromSketches(); !slices.ContainsFunc(s.best, planted) {
				t.Errorf("seed %d: the pair with correlation %v was passed over", seed, rho)
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d pairs were strong enough to test", found)
	}
}
