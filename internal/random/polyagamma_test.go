package random

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// polyaGammaCumulant sums the defining series: PG(b, c) = Σ Gamma(b)/(2π²(k − ½)² + c²/2).
func polyaGammaCumulant(order int, shape, tilt float64) float64 {
	if order == 1 {
		if tilt == 0 {
			return shape / 4
		}
		return shape * math.Tanh(tilt/2) / (2 * tilt)
	}
	sum := 0.0
	for k := 0.5; k < 20000; k++ {
		sum += math.Pow(2*math.Pi*math.Pi*k*k+tilt*tilt/2, -float64(order))
	}
	return shape * math.Gamma(float64(order)) * sum
}

func logCosh(u complex128) complex128 { return u + cmplx.Log(1+cmplx.Exp(-2*u)) }

// logLaplace returns log E exp(−s·PG(shape, tilt)).
func logLaplace(s, shape, tilt float64) float64 {
	z := math.Abs(tilt) / 2
	return shape * real(logCosh(complex(z, 0))-logCosh(complex(math.Sqrt(z*z+s/2), 0)))
}

func TestPolyaGammaHasTheExactMomentsAndLaplaceTransform(t *testing.T) {
	const count, limit = 100_000, 4.5 // standard errors, over some 700 comparisons
	rng, draws, values := New(1, 0), make([]float64, count), make([]float64, count)
	for _, shape := range []float64{0.02, 0.3, 1, 1.7, 4, 15.9, 16, 40.5, 3000, 1e7} {
		for _, tilt := range []float64{0, 0.3, -1.5, 4, 11, -30, 51.9, 52.1, 700} {
			for i := range draws {
				draws[i] = rng.PolyaGamma(shape, tilt)
			}
			check := func(name string, want float64, f func(float64) float64) {
				for i, x := range draws {
					values[i] = f(x)
				}
				got, sd := stat.MeanStdDev(values, nil)
				if !(math.Abs(got-want) <= limit*sd/math.Sqrt(count)) {
					t.Errorf("PG(%g, %g): %s is %g, want %g", shape, tilt, name, got, want)
				}
			}
			mean, variance := polyaGammaCumulant(1, shape, tilt), polyaGammaCumulant(2, shape, tilt)
			check("mean", mean, func(x float64) float64 { return x })
			if shape >= 1 { // below that, the tails are too heavy for a standard error
				check("variance", variance, func(x float64) float64 { return (x - mean) * (x - mean) })
				check("third moment", polyaGammaCumulant(3, shape, tilt),
					func(x float64) float64 { return (x - mean) * (x - mean) * (x - mean) })
			}
			for _, steepness := range []float64{0.1, 0.5, 1, 2} {
				s := steepness / min(math.Sqrt(variance), mean)
				check(fmt.Sprint("Laplace transform at ", s), math.Exp(logLaplace(s, shape, tilt)+s*mean),
					func(x float64) float64 { return math.Exp(-s * (x - mean)) })
			}
		}
	}
}

func TestSumOfGammasIsExactToRounding(t *testing.T) {
	for _, shape := range []float64{largeShape, 100, 1e4} {
		for z := 0.0; z <= largeTilt; z++ {
			for frequency := 1e-3; frequency < 1e5; frequency *= 1.2 {
				s := complex(0, frequency)
				exact := logCosh(complex(z, 0)) - logCosh(cmplx.Sqrt(complex(z*z, 0)+2*s))
				var sum complex128
				for _, pole := range tanhPoles() {
					ratio := 2 * frequency / (z*z + pole.square)
					sum -= complex(pole.mass*math.Log1p(ratio*ratio)/2, pole.mass*math.Atan(ratio))
				}
				// Rounding in either logarithm is multiplied by the shape.
				b := complex(shape, 0)
				if gap := cmplx.Abs(cmplx.Exp(b*exact) - cmplx.Exp(b*sum)); !(gap < 2e-14*shape) {
					t.Fatalf("shape %g, z %g: characteristic functions differ by %g at %g", shape, z, gap, frequency)
				}
			}
		}
	}
}

func TestThetaExcessMatchesItsSeriesAndKeepsItsBounds(t *testing.T) {
	for x := 1e-3; x < 50; x *= 1.001 {
		sum := 0.0
		for k := 200.0; k >= 0; k-- {
			sum += math.Exp(-4 * slowest * k * (k + 1) * x)
		}
		got, want := thetaExcess(x), (math.Sqrt(2*math.Pi*x)*sum-1)/x
		if math.Abs(got-want) > 2e-15/min(x, 1) || got <= 0 || got > maxExcess || (x < 1 && got < minExcess) {
			t.Fatalf("thetaExcess(%g) = %g, want %g", x, got, want)
		}
	}
}

func TestPolyaGammaReturnsOnNaN(t *testing.T) {
	rng, nan := New(1, 0), math.NaN()
	for _, args := range [][2]float64{{nan, 1}, {1, nan}, {100, nan}} {
		if got := rng.PolyaGamma(args[0], args[1]); !math.IsNaN(got) {
			t.Errorf("PG%v = %g", args, got)
		}
	}
}

func BenchmarkPolyaGamma(b *testing.B) {
	for _, args := range [][2]float64{{0.1, 2}, {1, 0}, {1, 2}, {1, 8}, {15, 1}, {5000, 3}} {
		b.Run(fmt.Sprint(args), func(b *testing.B) {
			rng := New(1, 0)
			for b.Loop() {
				rng.PolyaGamma(args[0], args[1])
			}
		})
	}
}
