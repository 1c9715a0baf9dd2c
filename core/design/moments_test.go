package design

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func mustAccumulate(t tester, source Source, data table) *Moments {
	t.Helper()
	m, err := Accumulate(source, data.y, Options{Weights: data.weights})
	if err != nil {
		t.Fatalf("Accumulate: %v", err)
	}
	return m
}

func (data table) rows(from, to int) table {
	part := table{y: data.y[from:to]}
	if data.weights != nil {
		part.weights = data.weights[from:to]
	}
	for _, x := range data.columns {
		part.columns = append(part.columns, x[from:to])
	}
	return part
}

func (data table) checkMoments(t tester, m *Moments) {
	columns := append(slices.Clone(data.columns), data.y)
	var centred [][]float64
	for _, x := range columns {
		centred = append(centred, whiten(x, data.weights, true))
	}
	for i, a := range centred {
		near(t, "a mean", m.Means[i], stat.Mean(columns[i], data.weights), 1)
		for j, b := range centred {
			near(t, "a product", m.Products[i*len(columns)+j], floats.Dot(a, b), 1e-3+floats.Norm(a, 2)*floats.Norm(b, 2))
		}
	}
}

func TestMergedMomentsAreThoseOfAllTheRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, _ := drawTable(t)
		n := len(data.y)
		cuts := append(rapid.SliceOfN(rapid.IntRange(0, n), 0, 5).Draw(t, "cuts"), 0, 0, n, n)
		slices.Sort(cuts)
		total := newMoments(len(data.columns))
		for k, to := range cuts[1:] {
			part := data.rows(cuts[k], to)
			source := []Source{part.rowMajor(), sparseOf[int32](part, true)}[k%2]
			if err := total.Merge(mustAccumulate(t, source, part)); err != nil {
				t.Fatal(err)
			}
		}
		data.checkMoments(t, total)
		if d := mustNew(t, data.rowMajor(), data.y, Options{Weights: data.weights}); total.Rows != d.N {
			t.Fatalf("%d rows, want %d", total.Rows, d.N)
		}
	})
}

func TestStripesGiveTheSameBitsOnAnyCores(t *testing.T) {
	data := randomTable(rand.New(rand.NewPCG(1, 1)), 30_000, 40, true)
	one, err := Accumulate(data.rowMajor(), data.y, Options{Weights: data.weights, Cores: 1})
	if err != nil {
		t.Fatal(err)
	}
	data.checkMoments(t, one)
	three, _ := Accumulate(data.rowMajor(), data.y, Options{Weights: data.weights, Cores: 3})
	if !reflect.DeepEqual(one, three) {
		t.Error("the moments depend on the cores")
	}
}

func TestAMisleadingPilotCostsNoPrecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	data := table{columns: [][]float64{normals(rng, 160)}, y: normals(rng, 160), weights: slices.Repeat([]float64{1}, 160)}
	for i := 0; i < 160; i += 1 + 160/pilotRows {
		data.columns[0][i], data.weights[i] = 1e9, 1e-30
	}
	data.checkMoments(t, mustAccumulate(t, data.rowMajor(), data))
}

func TestImpossibleMomentsAreRefused(t *testing.T) {
	data := table{columns: [][]float64{{1, 2, 4}}, y: []float64{1, 0, 3}}
	for name, spoil := range map[string]func(*Moments){
		"short means":     func(m *Moments) { m.Means = m.Means[:1] },
		"no weight":       func(m *Moments) { m.Weight = 0 },
		"NaN mean":        func(m *Moments) { m.Means[0] = math.NaN() },
		"negative square": func(m *Moments) { m.Products[0] = -1 },
		"huge product":    func(m *Moments) { m.Products[2] = 100 },
	} {
		m := mustAccumulate(t, data.rowMajor(), data)
		spoil(m)
		if _, err := New(m, nil, Options{}); err == nil || newMoments(1).Merge(m) == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	m := mustAccumulate(t, data.rowMajor(), data)
	if newMoments(2).Merge(m) == nil {
		t.Error("moments of different widths merged")
	}
	if _, err := mustNew(t, m, nil, Options{}).Working(); !errors.Is(err, ErrNeedsRows) {
		t.Errorf("Working on moments: %v", err)
	}
}
