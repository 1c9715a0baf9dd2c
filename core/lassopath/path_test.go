package lassopath_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"bayesreg/core/lassopath"
	"bayesreg/core/task"
	"bayesreg/internal/linear"
)

// plain is as much of a linear.Problem as the path uses, without an intercept.
type plain struct {
	linear.Problem
	columns [][]float64
	y, fit  []float64
}

func (p *plain) Dims() (n, cols int)        { return len(p.y), len(p.columns) }
func (p *plain) XtX(j int) float64          { return floats.Dot(p.columns[j], p.columns[j]) }
func (p *plain) Xty(j int) float64          { return floats.Dot(p.columns[j], p.y) }
func (p *plain) Xtf(j int) float64          { return floats.Dot(p.columns[j], p.fit) }
func (p *plain) AddFit(j int, step float64) { floats.AddScaled(p.fit, step, p.columns[j]) }

func (p *plain) Sums() (yy, yf, ff float64) {
	return floats.Dot(p.y, p.y), floats.Dot(p.y, p.fit), floats.Dot(p.fit, p.fit)
}

func (p *plain) Cross(j int, members []int, dst []float64) {
	for i, m := range members {
		dst[i] = floats.Dot(p.columns[j], p.columns[m])
	}
}

func (p *plain) SetFit(beta []float64) {
	p.fit = make([]float64, len(p.y))
	for j, b := range beta {
		p.AddFit(j, b)
	}
}

func (p *plain) Costs() linear.Costs {
	pass := float64(len(p.y)) / 4
	return linear.Costs{Cross: pass, Xtf: pass, AddFit: pass}
}

// simulate returns AR(1) columns with correlation rho, and a response made of five of them.
func simulate(seed uint64, n, p int, rho float64) *plain {
	rng := rand.New(rand.NewPCG(seed, 0))
	problem := &plain{y: make([]float64, n)}
	column := make([]float64, n)
	for i := range n {
		column[i], problem.y[i] = rng.NormFloat64(), rng.NormFloat64()
	}
	for range p {
		for i := range column {
			column[i] = rho*column[i] + math.Sqrt(1-rho*rho)*rng.NormFloat64()
		}
		problem.columns = append(problem.columns, slices.Clone(column))
	}
	for range 5 {
		floats.AddScaled(problem.y, rng.NormFloat64(), problem.columns[rng.IntN(p)])
	}
	return problem
}

func solve(t *testing.T, problem *plain, penalties, multipliers []float64) []float64 {
	t.Helper()
	coefs := make([]float64, len(penalties)*len(problem.columns))
	if err := lassopath.Solve(problem, penalties, multipliers, coefs, nil); err != nil {
		t.Fatal(err)
	}
	return coefs
}

func checkKKT(t *testing.T, problem *plain, penalty float64, multipliers, beta []float64) {
	t.Helper()
	problem.SetFit(beta)
	for j, b := range beta {
		gradient, threshold := problem.Xty(j)-problem.Xtf(j), penalty*multipliers[j]
		excess := math.Abs(gradient) - threshold
		if b != 0 {
			excess = math.Abs(gradient - math.Copysign(threshold, b))
		}
		if !(excess <= 1e-9*math.Sqrt(problem.XtX(j))*floats.Norm(problem.y, 2)) {
			t.Fatalf("penalty %g, column %d: β = %g, gradient %g, threshold %g", penalty, j, b, gradient, threshold)
		}
	}
}

func TestSolutionsMeetTheKKTConditions(t *testing.T) {
	penalties := []float64{1, 1000, 30, 1e-2, 5, 1e-5, 0}
	for _, shape := range [][2]int{{200, 30}, {60, 60}, {40, 400}} {
		for _, rho := range []float64{0, 0.9, 0.999, 0.999999} {
			t.Run(fmt.Sprint(shape, rho), func(t *testing.T) {
				p := shape[1]
				problem, multipliers := simulate(1, shape[0], p, rho), slices.Repeat([]float64{1}, p)
				copy(problem.columns[1], problem.columns[0])
				clear(problem.columns[2])
				floats.AddTo(problem.columns[3], problem.columns[4], problem.columns[5])
				floats.Scale(1e6, problem.columns[6])
				floats.Scale(1e-6, problem.columns[7])
				multipliers[8], multipliers[9] = 0, 3
				path := solve(t, problem, penalties, multipliers)
				for i, penalty := range penalties {
					checkKKT(t, problem, penalty, multipliers, path[i*p:][:p])
					checkKKT(t, problem, penalty, multipliers, solve(t, problem, []float64{penalty}, multipliers))
				}
			})
		}
	}
}

func TestNoPenaltyIsLeastSquares(t *testing.T) {
	const n, p = 100, 20
	problem := simulate(2, n, p, 0.99)
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(p, n, slices.Concat(problem.columns...)).T(), mat.NewVecDense(n, problem.y)); err != nil {
		t.Fatal(err)
	}
	if got := solve(t, problem, []float64{0}, nil); !floats.EqualApprox(got, want.RawVector().Data, 1e-8) {
		t.Errorf("got %v, want %v", got, want.RawVector().Data)
	}
}

// With orthogonal columns, the lasso is a soft threshold: βⱼ = (⟨xⱼ, y⟩ ∓ λ) / ⟨xⱼ, xⱼ⟩, or zero.
func ExampleSolve() {
	problem := &plain{columns: [][]float64{{1, 1, 0}, {1, -1, 0}, {0, 0, 2}}, y: []float64{3, 1, -3}}
	coefs := make([]float64, 9)
	if err := lassopath.Solve(problem, []float64{1, 6, 3}, nil, coefs, nil); err != nil {
		fmt.Println(err)
	}
	for row := range slices.Chunk(coefs, 3) {
		fmt.Printf("%.6f\n", row)
	}
	// Output:
	// [1.500000 0.500000 -1.250000]
	// [0.000000 0.000000 0.000000]
	// [0.500000 0.000000 -0.750000]
}

func TestBadInputIsNamed(t *testing.T) {
	good, bad := simulate(3, 10, 2, 0), simulate(3, 10, 2, 0)
	bad.columns[1][0] = math.NaN()
	coefs := make([]float64, 2)
	for want, err := range map[string]error{
		"penalty must be finite and not negative, got -1":   lassopath.Solve(good, []float64{-1}, nil, coefs, nil),
		"penalty must be finite and not negative, got NaN":  lassopath.Solve(good, []float64{math.NaN()}, nil, coefs, nil),
		"multiplier must be finite and not negative, got +": lassopath.Solve(good, []float64{1}, []float64{1, math.Inf(1)}, coefs, nil),
		"1 penalty multipliers for 2 columns":               lassopath.Solve(good, []float64{1}, []float64{1}, coefs, nil),
		"room for 2 coefficients":                           lassopath.Solve(good, []float64{1, 2}, nil, coefs, nil),
		"not finite":                                        lassopath.Solve(bad, []float64{1}, nil, coefs, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// stuck never moves its fit, so no coefficient settles.
type stuck struct{ *plain }

func (stuck) Xtf(int) float64 { return 0 }

func TestFailureToConvergeIsAnError(t *testing.T) {
	err := lassopath.Solve(stuck{simulate(4, 10, 2, 0)}, []float64{0.01}, nil, make([]float64, 2), nil)
	if !errors.Is(err, lassopath.ErrNotConverged) {
		t.Errorf("got %v", err)
	}
}

// interrupted cancels its job at the first step of the descent.
type interrupted struct {
	*plain
	control *task.Control
}

func (p interrupted) AddFit(j int, step float64) {
	p.control.Cancel.Store(1)
	p.plain.AddFit(j, step)
}

func TestCancellingStopsWithinAPenalty(t *testing.T) {
	var control task.Control
	err := lassopath.Solve(interrupted{simulate(5, 50, 20, 0.9), &control}, []float64{0.01}, nil, make([]float64, 20), &control)
	if !errors.Is(err, task.ErrCancelled) || control.Done.Load() != 0 {
		t.Errorf("got %v after %d penalties", err, control.Done.Load())
	}
}
