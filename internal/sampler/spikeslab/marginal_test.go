package spikeslab

import (
	"math"
	"slices"
	"sort"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/internal/linear"
	"bayesreg/internal/random"
)

// The check is a far finer grid, over a fixed range that holds every case. core/prior checks the
// density itself.
func TestAwkwardMarginalsMatchAFineGrid(t *testing.T) {
	const draws, step, first, last = 20_000, 0.002, -110.0, 40.0
	fitted := func(k int, n, explained, residual float64) spectrum {
		return spectrum{axes: slices.Repeat([]axis{{1, n, math.Sqrt(n * explained / float64(k))}}, k), residual: residual}
	}
	noise := func(n float64) linear.Noise { return linear.Noise{DF: n - 1, Squares: 1e-12 * n} }
	for name, m := range map[string]marginal{
		"no columns":      {spectrum: spectrum{residual: 50}, noise: noise(50), shape: 0.5, rate: 0.5, floor: 5e-11},
		"a flat prior":    {spectrum: spectrum{residual: 50}, noise: noise(50), shape: 1e-12, rate: 1e-12, floor: 5e-11},
		"a perfect fit":   {spectrum: fitted(3, 1e5, 1e5, 0), noise: noise(1e5), shape: 0.5, rate: 1.0 / 6, floor: 1e-7},
		"two modes":       {spectrum: fitted(1, 50, 10, 40), noise: noise(50), shape: 0.6, rate: 1e-5, floor: 5e-11},
		"many columns":    {spectrum: fitted(64, 200, 150, 50), noise: noise(200), shape: 0.5, rate: 1.0 / 128, floor: 2e-10},
		"a sharp prior":   {spectrum: fitted(4, 100, 99, 1), noise: noise(100), shape: 100, rate: 1, floor: 1e-10},
		"below the floor": {spectrum: fitted(2, 100, 50, 50), noise: noise(100), shape: 1, rate: 1e20, floor: 1e-10},
	} {
		t.Run(name, func(t *testing.T) {
			grid := make([]float64, (last-first)/step)
			for i := range grid {
				grid[i], _, _ = m.logDensity(first + step*(float64(i)+0.5))
			}
			total := floats.LogSumExp(grid)
			if got, want := m.integrate(), total+math.Log(step); !(math.Abs(got-want) < 1e-9) {
				t.Errorf("the log mass is %v, but should be %v", got, want)
			}
			rng, sample := random.New(1, 0), make([]float64, draws)
			for i := range sample {
				excess, _ := m.draw(rng)
				sample[i] = math.Log(excess)
			}
			slices.Sort(sample)
			below := 0.0
			for i, f := range grid {
				below += math.Exp(f - total)
				// Kolmogorov's statistic passes 2.5/√n once in 100,000 times.
				if share := float64(sort.SearchFloat64s(sample, first+step*float64(i+1))) / draws; math.Abs(share-below) > 2.5/math.Sqrt(draws) {
					t.Fatalf("the quantile %v has a share %v of the draws below it", below, share)
				}
			}
		})
	}
}
