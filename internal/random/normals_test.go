package random_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"bayesreg/internal/random"
)

func TestNormalsFillEachBinAsOftenAsTheyShould(t *testing.T) {
	rng := random.New(1, 0)
	t.Run("one by one", func(t *testing.T) {
		checkNormal(t, func(batch []float64) {
			for i := range batch {
				batch[i] = rng.NormFloat64()
			}
		})
	})
	t.Run("added together", func(t *testing.T) {
		checkNormal(t, func(batch []float64) { // 0.6² + 0.8² = 1
			clear(batch)
			rng.AddNormals(batch, slices.Repeat([]float64{0.6}, len(batch)))
			rng.AddNormals(batch, slices.Repeat([]float64{0.8}, len(batch)))
		})
	})
}

func checkNormal(t *testing.T, fill func(batch []float64)) {
	const bins, width, batches = 72, 0.125, 1000 // from −4.5 to 4.5
	batch := make([]float64, 10_000)
	var counts [bins]float64
	for range batches {
		fill(batch)
		for _, x := range batch {
			if bin := int(math.Floor(x/width)) + bins/2; bin >= 0 && bin < bins {
				counts[bin]++
			}
		}
	}
	misfit := 0.0
	for bin, count := range counts {
		left := float64(bin-bins/2) * width
		want := batches * float64(len(batch)) * (distuv.UnitNormal.CDF(left+width) - distuv.UnitNormal.CDF(left))
		misfit += (count - want) * (count - want) / want
	}
	if limit := (distuv.ChiSquared{K: bins}).Quantile(0.9999); !(misfit < limit) {
		t.Errorf("χ² is %v, above %v", misfit, limit)
	}
}
