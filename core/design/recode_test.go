package design

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"bayesreg/internal/random"
)

// powers returns x, x² and x³ of a year, a dummy for each of three levels, and then noise.
func powers(n, p int) (Dense, []Term) {
	rng, x := random.New(1, 0), Dense{Data: make([]float64, n*p), Rows: n, Cols: p, RowStride: p, ColStride: 1}
	for i := range n {
		row, year := x.Data[i*p:][:p], float64(2000+i%17)
		row[0], row[1], row[2], row[3+i%3] = year, year*year, year*year*year, 1
		for j := 6; j < p; j++ {
			row[j] = rng.NormFloat64()
		}
	}
	return x, []Term{{Columns: []int{2}, Lower: []int{1}}, {Columns: []int{1}, Lower: []int{2}}, {Columns: []int{0}}, {Columns: []int{3, 4, 5}}}
}

func TestRecodedTermsAreOrthogonalAndDecodeToTheSameFit(t *testing.T) {
	for _, p := range []int{7, 1000} { // from all the moments, and from those of the terms alone
		const n = 51
		x, terms := powers(n, p)
		d, err := New(x, nil, Options{Intercept: true, Terms: terms})
		if err != nil {
			t.Fatal(err)
		}
		if len(d.Kept) != p-1 || d.Kept[5] != 6 || d.Squares[5] == 0 {
			t.Fatalf("p = %d: only the last dummy should be cleared, but %v are kept", p, d.Kept[:6])
		}
		products := make([]float64, 2)
		d.Problem().Cross(2, []int{0, 1}, products)
		if d.Problem().Cross(4, []int{3}, products[1:]); floats.Norm(products, 1) > 1e-6 {
			t.Errorf("p = %d: recoded columns have the products %v", p, products)
		}
		beta, own := make([]float64, p-1), make([]float64, p)
		for k := range 6 {
			beta[k] = float64(k + 1)
			own[d.Kept[k]] = beta[k] / d.Scale[k]
		}
		d.Decode(own)
		var fit mat.VecDense
		fit.MulVec(mat.NewDense(n, p, x.Data), mat.NewVecDense(p, own))
		gaps := floats.SubTo(make([]float64, n), d.Predictor(beta), fit.RawVector().Data)
		if spread := floats.Max(gaps) - floats.Min(gaps); !(spread < 1e-6) {
			t.Errorf("p = %d: the decoded fit differs by %v", p, spread)
		}
	}
}

func TestUnitFindsAnInterceptAmongTheColumns(t *testing.T) {
	for _, p := range []int{7, 100} {
		x, terms := powers(51, p)
		d, err := New(x, nil, Options{Intercept: true})
		if err != nil {
			t.Fatal(err)
		}
		unit := d.Unit(terms)
		if unit == nil || math.Abs(floats.Norm(unit, 1)-3) > 1e-12 || math.Abs(unit[4]-1) > 1e-12 {
			t.Errorf("p = %d: the unit is %v", p, unit)
		}
		if unit := d.Unit(nil); p == 100 && unit != nil {
			t.Errorf("more columns than rows span anything, but were taken for an intercept: %v", unit)
		}
	}
}

func TestImpossibleTermsAreRefused(t *testing.T) {
	x, _ := powers(9, 7)
	for cause, terms := range map[string][]Term{
		"no columns":      {{}},
		"names column 7":  {{Columns: []int{7}}},
		"consecutive":     {{Columns: []int{0, 2}}},
		"two terms":       {{Columns: []int{0}}, {Columns: []int{0}}},
		"lower term 1":    {{Columns: []int{0}, Lower: []int{1}}},
		"its own lower t": {{Columns: []int{0}, Lower: []int{1}}, {Columns: []int{1}, Lower: []int{0}}},
	} {
		if _, err := New(x, nil, Options{Terms: terms}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v, which should mention %q", terms, err, cause)
		}
	}
}
