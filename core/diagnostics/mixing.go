package diagnostics

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// variances are W, the mean variance within half-chains, and B/n, the variance of their means.
type variances struct{ within, between float64 }

// moments returns the variances of a function x of the non-zero draws, and sets s.means.
func (s *series) moments(x []float64) variances {
	var sum float64
	for h := range s.means {
		mean, squares := centre(x[s.starts[h]:s.starts[h+1]], s.half())
		s.means[h], sum = mean, sum+squares
	}
	return variances{sum / float64(len(s.means)*(s.half()-1)), stat.Variance(s.means, nil)}
}

// pooled estimates the posterior's variance from half-chains of n draws.
func (v variances) pooled(n int) float64 { return v.within*float64(n-1)/float64(n) + v.between }

func (v variances) rHat(n int) float64 { return math.Sqrt(v.pooled(n) / v.within) }

// ess returns the effective sample size of x, whose moments were the last taken. It sums pairs
// of autocorrelations while they are positive, making them monotone (Geyer 1992).
func (s *series) ess(x []float64, v variances) float64 {
	n, size := s.half(), float64(s.size())
	pooled := v.pooled(n)
	if pooled == 0 || s.constant() {
		return size
	}
	s.lags.reset(s, x)
	correlation := func(lag int) float64 { return 1 - (v.within-s.lags.at(lag)/size)/pooled }

	sum, bound := 0.0, math.Inf(1)
	even, odd := 1.0, correlation(1)
	for lag := 2; lag < n-2 && even+odd > 0; lag += 2 {
		bound = min(bound, even+odd)
		sum += bound
		even, odd = correlation(lag), correlation(lag+1)
	}
	if even+odd < 0 {
		even = max(even, 0)
	}
	return size / max(2*sum-1+even, 1/math.Log10(size))
}
