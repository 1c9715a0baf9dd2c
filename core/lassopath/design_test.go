package lassopath_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/design"
	"bayesreg/core/lassopath"
)

// A design finds inner products in a way that depends on its shape, and scales its columns.
func TestPathOnADesignSolvesTheRawProblem(t *testing.T) {
	penalties := []float64{100, 10, 1, 1e-3}
	for _, shape := range [][2]int{{300, 40}, {50, 120}, {30, 3000}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			n, p := shape[0], shape[1]
			raw, ones := simulate(6, n, p, 0.99), slices.Repeat([]float64{1}, p)
			x := design.Dense{Data: slices.Concat(raw.columns...), Rows: n, Cols: p, RowStride: 1, ColStride: n}
			data, err := design.New(x, raw.y, design.Options{})
			if err != nil {
				t.Fatal(err)
			}
			multipliers, coefs := floats.DivTo(make([]float64, p), ones, data.Scale), make([]float64, len(penalties)*p)
			if err := lassopath.Solve(data.Problem(), penalties, multipliers, coefs, nil); err != nil {
				t.Fatal(err)
			}
			for i, penalty := range penalties {
				checkKKT(t, raw, penalty, ones, floats.DivTo(make([]float64, p), coefs[i*p:][:p], data.Scale))
			}
		})
	}
}
