package statespace_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"bayesreg/internal/random"
	"bayesreg/internal/statespace"
)

// signalCovariance builds the covariance of μₜ + τₜ from the textbook recursions, by writing
// each as a combination of independent standard normals.
func signalCovariance(m statespace.Model, scales statespace.Scales, n int) *mat.Dense {
	shocks, used := 2*n+m.Seasons+1, 0
	shock := func(scale float64) *mat.VecDense {
		v := mat.NewVecDense(shocks, nil)
		v.SetVec(used, scale)
		used++
		return v
	}
	level := shock(m.StartLevel)
	var seasons []*mat.VecDense // the newest last
	for range m.Seasons - 1 {
		seasons = append(seasons, shock(m.StartSeason))
	}
	loadings := mat.NewDense(n, shocks, nil)
	for t := range n {
		if t > 0 {
			level.AddVec(level, shock(scales.Level))
		}
		if t > 0 && m.Seasons > 0 {
			next := shock(scales.Season)
			for _, past := range seasons {
				next.SubVec(next, past)
			}
			seasons = append(seasons[1:], next)
		}
		signal := mat.VecDenseCopyOf(level)
		if m.Seasons > 0 {
			signal.AddVec(signal, seasons[len(seasons)-1])
		}
		loadings.SetRow(t, signal.RawVector().Data)
	}
	var cov mat.Dense
	cov.Mul(loadings, loadings.T())
	return &cov
}

// exact is the log likelihood, and the moments of the signal at n times, by dense algebra.
type exact struct {
	logLikelihood float64
	mean          mat.VecDense
	cov           mat.Dense
}

func solveDense(m statespace.Model, scales statespace.Scales, y []float64, observed []bool, n int) *exact {
	var times []int
	for t, seen := range observed {
		if seen {
			times = append(times, t)
		}
	}
	prior, k := signalCovariance(m, scales, n), len(times)
	sigma, cross, values := mat.NewDense(k, k, nil), mat.NewDense(k, n, nil), mat.NewVecDense(k, nil)
	for i, t := range times {
		values.SetVec(i, y[t])
		cross.SetRow(i, prior.RawRowView(t))
		for j, u := range times {
			sigma.Set(i, j, prior.At(t, u))
		}
		sigma.Set(i, i, sigma.At(i, i)+scales.Noise*scales.Noise)
	}
	var inverse, gain mat.Dense
	if err := inverse.Inverse(sigma); err != nil {
		panic(err)
	}
	logDet, _ := mat.LogDet(sigma)
	e := &exact{logLikelihood: -(logDet + mat.Inner(values, &inverse, values)) / 2}
	gain.Mul(cross.T(), &inverse)
	e.mean.MulVec(&gain, values)
	e.cov.Mul(&gain, cross)
	e.cov.Sub(prior, &e.cov)
	return e
}

type fixture struct {
	model    statespace.Model
	scales   statespace.Scales
	filter   *statespace.Filter
	y        []float64
	observed []bool
}

// eachCase runs test on series with gaps at the start, inside and at the end. The long ones
// reach the filter's steady state before and after a gap.
func eachCase(t *testing.T, lengths []int, test func(*testing.T, fixture)) {
	for _, seasons := range []int{0, 2, 3, 7} {
		for _, n := range lengths {
			t.Run(fmt.Sprintf("seasons=%d,n=%d", seasons, n), func(t *testing.T) {
				rng := random.New(1, uint64(n))
				c := fixture{
					model:  statespace.Model{Seasons: seasons, StartLevel: 2, StartSeason: 1.5},
					scales: statespace.Scales{Noise: 0.6, Level: 0.4, Season: 0.3},
				}
				for i := range n {
					c.y = append(c.y, 2*rng.NormFloat64())
					c.observed = append(c.observed, !slices.Contains([]int{0, 4, 5, 6, 15, 170, 171}, i))
				}
				c.filter = statespace.NewFilter(c.model, c.observed, nil)
				c.filter.Set(statespace.Scales{Noise: 3, Level: 0.1, Season: 2})
				c.filter.Set(c.scales)
				test(t, c)
			})
		}
	}
}

func TestLikelihoodAndSmoothedMeanEqualDenseAlgebra(t *testing.T) {
	eachCase(t, []int{2, 16, 17, 330}, func(t *testing.T, c fixture) {
		n := len(c.y)
		want := solveDense(c.model, c.scales, c.y, c.observed, n)
		innovations, mean := make([]float64, n), make([]float64, n)
		c.filter.Innovate(innovations, make([]float64, c.model.Size()), c.y)
		if got := -(c.filter.LogDet() + c.filter.Inner(innovations, innovations)) / 2; !(math.Abs(got-want.logLikelihood) < 1e-8) {
			t.Errorf("log likelihood is %v, want %v", got, want.logLikelihood)
		}
		statespace.NewSmoother(c.filter).AddMean(mean, c.y)
		if !mat.EqualApprox(mat.NewVecDense(n, mean), &want.mean, 1e-9) {
			t.Errorf("mean is %v, want %v", mean, want.mean.RawVector().Data)
		}
	})
}

const draws = 100000

// checkMoments compares draws of the signal from time first on, within five standard errors.
func checkMoments(t *testing.T, paths *mat.Dense, first int, want *exact) {
	t.Helper()
	var cov mat.SymDense
	stat.CovarianceMatrix(&cov, paths, nil)
	for i := range cov.SymmetricDim() {
		a := first + i
		if mean := stat.Mean(mat.Col(nil, i, paths), nil); !(math.Abs(mean-want.mean.AtVec(a)) < 5*math.Sqrt(want.cov.At(a, a)/draws)) {
			t.Errorf("mean at %d is %v, want %v", a, mean, want.mean.AtVec(a))
		}
		for j := range i + 1 {
			b := first + j
			both := want.cov.At(a, b)
			if !(math.Abs(cov.At(i, j)-both) < 5*math.Sqrt((want.cov.At(a, a)*want.cov.At(b, b)+both*both)/draws)) {
				t.Errorf("covariance at %d, %d is %v, want %v", a, b, cov.At(i, j), both)
			}
		}
	}
}

func TestSimulationSmootherHasTheDenseMoments(t *testing.T) {
	eachCase(t, []int{16}, func(t *testing.T, c fixture) {
		n, rng, smoother := len(c.y), random.New(2, 0), statespace.NewSmoother(c.filter)
		paths := mat.NewDense(draws, n, nil)
		for i := range draws {
			smoother.Draw(rng, paths.RawRowView(i), slices.Clone(c.y))
		}
		checkMoments(t, paths, 0, solveDense(c.model, c.scales, c.y, c.observed, n))
	})
}

func TestForecastsHaveTheDenseMoments(t *testing.T) {
	const ahead = 10
	eachCase(t, []int{16, 17}, func(t *testing.T, c fixture) {
		n, rng, last := len(c.y), random.New(3, 0), make([]float64, c.model.Size())
		c.filter.Innovate(make([]float64, n), last, c.y)
		forecast := statespace.NewForecast(c.model, draws)
		for i := range draws {
			state := slices.Clone(last)
			c.filter.DrawLast(rng, state)
			forecast.Start(i, c.scales, state)
		}
		paths, want := mat.NewDense(ahead, draws, nil), solveDense(c.model, c.scales, c.y, c.observed, n+ahead)
		for h := range ahead {
			forecast.Step(rng, n+h, paths.RawRowView(h))
			want.cov.Set(n+h, n+h, want.cov.At(n+h, n+h)+c.scales.Noise*c.scales.Noise)
		}
		checkMoments(t, mat.DenseCopyOf(paths.T()), n, want)
	})
}

func ExampleSmoother() {
	y, observed := []float64{1, 0, 0, 4}, []bool{true, false, false, true}
	filter := statespace.NewFilter(statespace.Model{StartLevel: 100}, observed, nil)
	filter.Set(statespace.Scales{Noise: 0.01, Level: 1})
	signal := make([]float64, len(y))
	statespace.NewSmoother(filter).AddMean(signal, y)
	fmt.Printf("%.2f\n", signal)
	// Output: [1.00 2.00 3.00 4.00]
}
