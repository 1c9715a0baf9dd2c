package unshrunk

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"bayesreg/core/design"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

func normals(rng *random.Rand, count int) []float64 {
	values := make([]float64, count)
	rng.AddNormals(values, slices.Repeat([]float64{1}, count))
	return values
}

// whitenedColumns returns [X y] of a problem, by rows.
func whitenedColumns(problem linear.Problem) *mat.Dense {
	_, p := problem.Dims()
	rows := problem.Rows()
	columns := mat.NewDense(p+1, rows.Len(), nil)
	for j := range p {
		unit := make([]float64, p)
		unit[j] = 1
		rows.MulVec(columns.RawRowView(j), unit)
	}
	columns.SetRow(p, rows.Whitened())
	return mat.DenseCopyOf(columns.T())
}

// products returns the inner products of the free columns and y, under the covariance I + FP⁻¹Fᵀ.
func (b *Block) products(all linear.Problem, precision []float64) *mat.Dense {
	whole, f := whitenedColumns(all), len(b.Forced)
	n, width := whole.Dims()
	forced, rest := mat.NewDense(n, f, nil), mat.NewDense(n, len(b.Free)+1, nil)
	forced.Apply(func(i, k int, _ float64) float64 { return whole.At(i, b.Forced[k]) }, forced)
	rest.Apply(func(i, k int, _ float64) float64 {
		if k == len(b.Free) {
			return whole.At(i, width-1)
		}
		return b.Scale[k] * whole.At(i, b.Free[k])
	}, rest)
	var inner, products, explained mat.Dense
	inner.Mul(forced.T(), forced)
	inner.Add(&inner, mat.NewDense(f, f, precision))
	if inner.Inverse(&inner) != nil {
		panic("singular")
	}
	products.Mul(rest.T(), rest)
	explained.Product(rest.T(), forced, &inner, forced.T(), rest)
	products.Sub(&products, &explained)
	return &products
}

func check(t *testing.T, problem linear.Problem, want *mat.Dense, rng *random.Rand) {
	t.Helper()
	near := func(name string, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) < 1e-8*(1+math.Abs(want))) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	_, p := problem.Dims()
	beta := append(normals(rng, p), 0)
	problem.SetFit(beta[:p])
	problem.AddFit(1, 2)
	problem.ScaleFit(0.5)
	beta[1] += 2
	floats.Scale(0.5, beta)
	fit, some := mat.NewVecDense(p+1, beta), []int{2, 0, p - 1}
	for j := range p {
		near("Response", problem.Xty(j), want.At(j, p))
		near("Fit", problem.Xtf(j), mat.Dot(want.RowView(j), fit))
	}
	for at, got := range linear.Submatrix(problem, some) {
		near("Cross", got, want.At(some[at/3], some[at%3]))
	}
	yy, yf, ff := problem.Sums()
	near("yy", yy, want.At(p, p))
	near("yf", yf, mat.Dot(want.RowView(p), fit))
	near("ff", ff, mat.Inner(fit, want, fit))

	var byRows, outer mat.Dense
	whole, variances := whitenedColumns(problem), append(slices.Repeat([]float64{2}, p), 0)
	byRows.Mul(whole.T(), whole)
	for at, got := range problem.Gram() {
		near("Gram", got, want.At(at/p, at%p))
		near("the rows' product", byRows.At(at/p+1, at%p+1), want.At(at/p+1, at%p+1))
	}
	n := problem.Rows().Len()
	u, back, square := normals(rng, n), make([]float64, p), make([]float64, n*n)
	problem.Rows().MulTransVec(back, u)
	near("MulTransVec", back[1], mat.Dot(whole.ColView(1), mat.NewVecDense(n, u)))
	problem.Rows().Outer(square, variances[:p])
	outer.Product(whole, mat.NewDiagDense(p+1, variances), whole.T())
	near("Outer", square[3*n+1], outer.At(3, 1))
}

func TestProblemsMatchDenseAlgebra(t *testing.T) {
	for _, shape := range [][2]int{{30, 8}, {9, 200}, {4, 9}} { // on the Gram matrix, by rows, and saturated
		n, p, rng := shape[0], shape[1], random.New(1, 0)
		x := design.Dense{Data: normals(rng, n*p), Rows: n, Cols: p, RowStride: p, ColStride: 1}
		d, err := design.New(x, normals(rng, n), design.Options{Intercept: true})
		if err != nil {
			t.Fatal(err)
		}
		b := New(d, []int{1, 2, 5}, true, nil)
		if b.Saturated != (n == 4) || math.Abs(b.Problem().XtX(3)-float64(n)) > 1e-9 {
			t.Errorf("%v: saturated is %v, and a column's square is %v", shape, b.Saturated, b.Problem().XtX(3))
		}
		check(t, b.Problem(), b.products(d.Problem(), b.data.precision), rng)
		for k, open := range []func() (*design.Working, error){d.Working, d.Frozen} {
			all, _ := open()
			w := b.Working(all)
			w.Lasting = k == 1
			for range 2 {
				weights := normals(rng, n)
				floats.Mul(weights, weights)
				w.Update(weights, normals(rng, n))
				check(t, w.Problem(), b.products(w.all.Problem(), b.latent.precision), rng)
			}
		}
	}
}
