package diagnostics

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bayesreg/core/task"
	"bayesreg/internal/random"
)

// autoregression returns draws[total][columns] of unit variance, set to zero below floor.
func autoregression(total, columns int, rho, floor float64) []float64 {
	rng := random.New(1, 0)
	values := make([]float64, total*columns)
	for j := range columns {
		x := rng.NormFloat64()
		for i := range total {
			if x = rho*x + math.Sqrt(1-rho*rho)*rng.NormFloat64(); x > floor {
				values[i*columns+j] = x
			}
		}
	}
	return values
}

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := rapid.SampledFrom([]float64{1, 1e-320, math.MaxFloat64}).Draw(t, "scale")
		element := rapid.Map(rapid.Float64Range(-1, 1), func(x float64) float64 { return scale * x })
		values := rapid.SliceOfN(element, rapid.IntRange(0, 300).Draw(t, "least"), 600).Draw(t, "values")
		sorted, order := slices.Clone(values), make([]int32, len(values))
		for i := range order {
			order[i] = int32(i)
		}
		s := newSorter(len(values))
		s.sort(sorted, order)
		if !slices.Equal(sorted, slices.Sorted(slices.Values(values))) {
			t.Fatalf("not sorted: %v", sorted)
		}
		for i, index := range order {
			if values[index] != sorted[i] {
				t.Fatalf("order[%d] lost its value", i)
			}
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(order))); len(distinct) != len(order) {
			t.Fatal("order is not a permutation")
		}
	})
}

func TestESSOfAnAutoregression(t *testing.T) {
	const chains, draws, columns = 4, 5000, 16
	for _, rho := range []float64{-0.3, 0, 0.5, 0.9} {
		summaries, err := Summarize(autoregression(chains*draws, columns, rho, math.Inf(-1)), chains, draws, Options{})
		if err != nil {
			t.Fatal(err)
		}
		var mean float64
		for _, s := range summaries {
			mean += s.Bulk / columns
		}
		// One estimate has a relative sd of about √(4·lags/draws), under 0.09 here, and a small downward bias.
		if want := chains * draws * (1 - rho) / (1 + rho); math.Abs(mean/want-1) > 4*0.09/math.Sqrt(columns) {
			t.Errorf("rho %g: ESS %.0f, want %.0f", rho, mean, want)
		}
	}
}

// A shift makes a sparse column dense and changes no diagnostic, so it tests one route by the other.
func TestSparseColumnsAgreeWithDenseOnes(t *testing.T) {
	for _, floor := range []float64{-1, 0.5, 1.5, 2.5} {
		sparse := autoregression(4*300, 8, 0.8, floor)
		dense := make([]float64, len(sparse))
		for i := range sparse {
			sparse[i] = math.Round(64*sparse[i]) / 64
			dense[i] = sparse[i] + 8
		}
		options := Options{Tail: true, OfMean: true}
		got, _ := Summarize(sparse, 4, 300, options)
		want, _ := Summarize(dense, 4, 300, options)
		for j, a := range got {
			b := want[j]
			for _, pair := range [][2]float64{{a.RHat, b.RHat}, {a.Bulk, b.Bulk}, {a.Tail, b.Tail}, {a.OfMean, b.OfMean}, {a.Atom, b.Atom}} {
				if math.Abs(pair[0]/pair[1]-1) > 1e-9 || math.IsNaN(pair[0]) != math.IsNaN(pair[1]) {
					t.Errorf("floor %g: sparse %+v, dense %+v", floor, a, b)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	values := make([]float64, 12)
	for _, shape := range [][2]int{{0, 4}, {2, -1}, {5, 1}, {1 << 40, 1 << 40}} {
		if _, err := Summarize(values, shape[0], shape[1], Options{}); err == nil {
			t.Errorf("shape %v was accepted", shape)
		}
	}
	if _, err := Summarize(values, 2, 6, Options{Prob: 1}); err == nil {
		t.Error("prob 1 was accepted")
	}
	var control task.Control
	control.Cancel.Store(1)
	if _, err := Summarize(values, 2, 6, Options{Control: &control}); !errors.Is(err, task.ErrCancelled) {
		t.Errorf("cancelled: %v", err)
	}
}

func ExampleSummarize() {
	// Two chains of six draws that never meet.
	values := []float64{1, 3, 2, 1, 2, 3, 11, 13, 12, 12, 11, 13}
	summaries, _ := Summarize(values, 2, 6, Options{})
	fmt.Println(summaries[0].Mean, summaries[0].RHat < 1.01)
	// Output: 7 false
}

func BenchmarkSummarize(b *testing.B) {
	for _, c := range []struct {
		name           string
		draws, columns int
		rho, floor     float64
	}{
		{"small", 1000, 14, 0.3, -9},
		{"long", 50_000, 14, 0.3, -9},
		{"dense", 1000, 1000, 0.5, -9},
		{"sparse", 1000, 1000, 0.5, 2.5},
		{"stuck", 50_000, 2, 0.99999, -9},
	} {
		values := autoregression(4*c.draws, c.columns, c.rho, c.floor)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Summarize(values, 4, c.draws, Options{Cores: 1}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(values)), "ns/value")
		})
	}
}
