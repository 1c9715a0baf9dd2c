package regression_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"bayesreg/core/chain"
	"bayesreg/core/design"
	"bayesreg/core/family"
	"bayesreg/core/prior"
	"bayesreg/core/regression"
	"bayesreg/internal/memory"
	"bayesreg/internal/random"
)

// simulate returns y = 40 + 3·x₀ − 2·x₁ + noise, with columns of unlike means and spreads.
func simulate(n, p int) (design.Dense, []float64) {
	rng := random.New(7, 0)
	x := design.Dense{Data: make([]float64, n*p), Rows: n, Cols: p, RowStride: p, ColStride: 1}
	y := make([]float64, n)
	for i := range y {
		row := x.Data[i*p:][:p]
		for j := range row {
			row[j] = float64(j%3) + float64(1+j%4)*rng.NormFloat64()
		}
		y[i] = 40 + 3*row[0] - 2*row[1] + rng.NormFloat64()
	}
	return x, y
}

func data(x design.Source, y []float64) regression.Data {
	return regression.Data{X: x, Outcome: family.Outcome{Y: y}}
}

func fit(t testing.TB, data regression.Data, options regression.Options) *regression.Result {
	t.Helper()
	result, err := regression.Fit(data, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func setColumn(x design.Dense, j int, value func(i int) float64) {
	for i := range x.Rows {
		x.Data[i*x.RowStride+j] = value(i)
	}
}

// leastSquares returns the intercept, then the coefficients of the given columns.
func leastSquares(t *testing.T, x design.Dense, y []float64, columns ...int) []float64 {
	a := mat.NewDense(x.Rows, 1+len(columns), nil)
	for i := range x.Rows {
		a.Set(i, 0, 1)
		for k, j := range columns {
			a.Set(i, 1+k, x.Data[i*x.RowStride+j])
		}
	}
	var solution mat.VecDense
	if err := solution.SolveVec(a, mat.NewVecDense(len(y), y)); err != nil {
		t.Fatal(err)
	}
	return solution.RawVector().Data
}

// Under a nearly flat prior the posterior mean is the least-squares fit.
func TestDrawsAreInTheUnitsAndColumnsOfTheData(t *testing.T) {
	x, y := simulate(80, 4)
	setColumn(x, 2, func(int) float64 { return 5 })
	options := regression.Defaults()
	options.Prior = prior.Normal{Weight: new(1e-9)}
	result := fit(t, data(x, y), options)
	draws := [][]float64{result.Scalar("intercept"), result.Coefficient(0), result.Coefficient(1), result.Coefficient(3)}
	for k, want := range leastSquares(t, x, y, 0, 1, 3) {
		if mean, sd := stat.MeanStdDev(draws[k], nil); math.Abs(mean-want) > 4*sd/math.Sqrt(4000) {
			t.Errorf("parameter %d has mean %g, want %g", k, mean, want)
		}
	}
	if sigma := stat.Mean(result.Scalar("sigma"), nil); math.Abs(sigma-1) > 4/math.Sqrt(2*80) {
		t.Errorf("sigma is %g", sigma)
	}
	if !slices.Equal(result.Columns.Constant, []bool{false, false, true, false}) || !slices.Equal(result.Coefficient(2), make([]float64, 4000)) {
		t.Error("the constant column is not marked and zero")
	}
	want := 79 * stat.Variance(mat.Col(nil, 3, mat.NewDense(80, 4, x.Data)), nil)
	if got := result.Columns.Squares[3]; math.Abs(got/want-1) > 1e-12 {
		t.Errorf("squares %g, want %g", got, want)
	}
	if !result.Independent || result.Tune != 0 || result.Scalar("tau") != nil {
		t.Errorf("%+v", result.Report)
	}
}

func TestKeepIncludedLosesNothing(t *testing.T) {
	x, y := simulate(100, 400)
	setColumn(x, 2, func(int) float64 { return 0 })
	options := regression.Defaults()
	options.Draws = 100
	all := fit(t, data(x, y), options)
	options.Keep = "included"
	some := fit(t, data(x, y), options)
	if some.Width >= 400 || !reflect.DeepEqual(some.Columns, all.Columns) {
		t.Fatalf("width %d, or the columns differ", some.Width)
	}
	for j := range 400 {
		draws := some.Coefficient(j)
		if draws == nil {
			draws = make([]float64, 400)
		}
		if !slices.Equal(draws, all.Coefficient(j)) {
			t.Errorf("column %d differs", j)
		}
	}
}

func TestCopiesAreFoundInEveryLayout(t *testing.T) {
	const n, p = 40, 7
	x, y := simulate(n, p)
	at := func(i, j int) float64 { return x.Data[i*p+j] }
	setColumn(x, 3, func(i int) float64 { return at(i, 1) })
	setColumn(x, 6, func(i int) float64 { return at(i, 1) })
	setColumn(x, 4, func(i int) float64 { return 2 * at(i, 1) }) // the same once standardised
	csr := design.Sparse[int32]{ByRow: true, Rows: n, Cols: p, Values: x.Data, Offsets: []int32{0}}
	for i := range n * p {
		if csr.Indices = append(csr.Indices, int32(i%p)); i%p == p-1 {
			csr.Offsets = append(csr.Offsets, int32(i+1))
		}
	}
	moments, err := design.Accumulate(x, y, design.Options{})
	if err != nil {
		t.Fatal(err)
	}
	classes := make([]float64, n)
	for i := range classes {
		classes[i] = float64(i % 2)
	}
	options := regression.Defaults()
	options.Draws, options.Thin, options.Tune = 2, 1, new(0)
	for name, d := range map[string]regression.Data{"dense": data(x, y), "csr": data(csr, y), "moments": {X: moments}, "classes": data(x, classes)} {
		if options.Family = "gaussian"; name == "classes" {
			options.Family = "bernoulli"
		}
		if got := fit(t, d, options).Columns.FirstCopy; !slices.Equal(got, []int{0, 1, 2, 1, 4, 5, 1}) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestEveryPriorGivesOneResultOnAnyCores(t *testing.T) {
	x, y := simulate(30, 40)
	for _, p := range []prior.Prior{prior.Normal{}, prior.SpikeSlab{}, prior.SSVS{}, prior.Lasso{}, prior.Horseshoe{}} {
		options := regression.Defaults()
		options.Prior, options.Draws, options.Cores = p, 50, 1
		want := fit(t, data(x, y), options)
		if options.Cores = 4; !reflect.DeepEqual(fit(t, data(x, y), options), want) {
			t.Errorf("%T depends on the cores", p)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	x, y := simulate(20, 3)
	for cause, change := range map[string]func(*regression.Data, *regression.Options){
		"no X":         func(d *regression.Data, _ *regression.Options) { d.X = nil },
		"y has 19":     func(d *regression.Data, _ *regression.Options) { d.Y = y[1:] },
		"limit":        func(d *regression.Data, _ *regression.Options) { d.X = design.Dense{Rows: 20, Cols: 1 << 30} },
		"already hold": func(d *regression.Data, _ *regression.Options) { d.X = &design.Moments{} },
		"no prior":     func(_ *regression.Data, o *regression.Options) { o.Prior = nil },
		"method":       func(_ *regression.Data, o *regression.Options) { o.Method = "nuts" },
		"family":       func(_ *regression.Data, o *regression.Options) { o.Family = "gamma" },
		"keep":         func(_ *regression.Data, o *regression.Options) { o.Prior, o.Keep = prior.Lasso{}, "included" },
	} {
		d, options := data(x, y), regression.Defaults()
		change(&d, &options)
		if _, err := regression.Fit(d, options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", cause, err)
		}
	}
	if _, err := regression.FitInto(chain.Draws{Beta: make([]float64, 9)}, data(x, y), regression.Defaults()); !errors.Is(err, memory.ErrTooLarge) {
		t.Errorf("a short output: %v", err)
	}
}

// At the mode, a non-zero coefficient's column has a product of ±λ with the residual, in its own scale.
func TestLassoPathIsInTheUnitsOfTheData(t *testing.T) {
	const n, p, penalty = 50, 5, 30.0
	x, y := simulate(n, p)
	setColumn(x, 2, func(int) float64 { return 1 })
	matrix := mat.NewDense(n, p, x.Data)
	for _, standardize := range []bool{false, true} {
		beta, intercepts := make([]float64, p), make([]float64, 1)
		options := regression.LassoOptions{Intercept: true, Standardize: standardize}
		if err := regression.LassoPath(beta, intercepts, data(x, y), []float64{penalty}, options); err != nil {
			t.Fatal(err)
		}
		residual := mat.NewVecDense(n, nil)
		for i := range y {
			residual.SetVec(i, y[i]-intercepts[0]-mat.Dot(matrix.RowView(i), mat.NewVecDense(p, beta)))
		}
		for j := range 2 {
			want := math.Copysign(penalty, beta[j])
			if standardize {
				want *= stat.PopStdDev(mat.Col(nil, j, matrix), nil)
			}
			if got := mat.Dot(matrix.ColView(j), residual); math.Abs(got/want-1) > 1e-6 {
				t.Errorf("standardize %v, column %d: %g, want %g", standardize, j, got, want)
			}
		}
	}
}

func BenchmarkDefaultFit(b *testing.B) {
	x, y := simulate(442, 10)
	options := regression.Defaults()
	options.Cores = 1
	for b.Loop() {
		fit(b, data(x, y), options)
	}
}
