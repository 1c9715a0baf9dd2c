package diagnostics

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"bayesreg/internal/linalg"
)

// directLags is how many lags cost about as much, one by one, as all of them by Fourier transform.
const directLags = 512

// autocovariance gives Σ (xᵢ − x̄)(xᵢ₊ₗ − x̄) over every half-chain, by the cheapest of three
// routes: from pairs of non-zero draws, by an inner product for each lag, or by transform.
type autocovariance struct {
	n        int
	complete bool // sums holds every lag
	sums     []float64
	edges    []float64
	centred  []float64
	fft      *fourier.FFT
}

func (a *autocovariance) reset(s *series, x []float64) {
	a.n = s.half()
	pairs := 0
	for h := range s.means {
		count := s.starts[h+1] - s.starts[h]
		pairs += count * count / 2
	}
	if a.complete = pairs <= 4*s.size() && s.zeros > len(s.values); a.complete {
		a.fromPairs(s, x)
		return
	}
	a.centred = slices.Grow(a.centred[:0], s.size())[:s.size()]
	for h, mean := range s.means {
		centred, first, end := a.centred[h*a.n:][:a.n], s.starts[h], s.starts[h+1]
		if end-first < a.n {
			for t := range centred {
				centred[t] = -mean
			}
		}
		for i, t := range s.times[first:end] {
			centred[t] = x[first+i] - mean
		}
	}
}

func (a *autocovariance) at(lag int) (sum float64) {
	if !a.complete && lag > directLags {
		a.byTransform()
	}
	if a.complete {
		return a.sums[lag]
	}
	for half := range slices.Chunk(a.centred, a.n) {
		sum += linalg.Dot(half[lag:], half)
	}
	return sum
}

// fromPairs expands the sum as Σ xᵢxᵢ₊ₗ − (n + l)x̄² + x̄·(the first l and the last l draws).
func (a *autocovariance) fromPairs(s *series, x []float64) {
	a.sums, a.edges = zeroed(a.sums, a.n), zeroed(a.edges, a.n+1)
	for h, mean := range s.means {
		times, values := s.times[s.starts[h]:s.starts[h+1]], x[s.starts[h]:s.starts[h+1]]
		for i, t := range times {
			a.edges[t+1] += mean * values[i]
			a.edges[a.n-int(t)] += mean * values[i]
			for j := i; j < len(times); j++ {
				a.sums[times[j]-t] += values[i] * values[j]
			}
		}
	}
	edge, squares := 0.0, linalg.Dot(s.means, s.means)
	for lag := range a.sums {
		edge += a.edges[lag]
		a.sums[lag] += edge - float64(a.n+lag)*squares
	}
}

func (a *autocovariance) byTransform() {
	length := 1 << bits.Len(uint(2*a.n-1))
	if a.fft == nil {
		a.fft = fourier.NewFFT(length)
	}
	a.sums = zeroed(a.sums, length)
	spectrum, power := make([]complex128, length/2+1), make([]complex128, length/2+1)
	for half := range slices.Chunk(a.centred, a.n) {
		copy(a.sums, half)
		for k, c := range a.fft.Coefficients(spectrum, a.sums) {
			power[k] += complex(real(c)*real(c)+imag(c)*imag(c), 0)
		}
	}
	linalg.Scale(1/float64(length), a.fft.Sequence(a.sums, power))
	a.complete = true
}

func zeroed(x []float64, n int) []float64 {
	x = slices.Grow(x[:0], n)[:n]
	clear(x)
	return x
}
