package design

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/task"
)

func TestBadValuesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(table){
		"X has NaN in row 7, column 2":  func(data table) { data.columns[2][7] = math.NaN() },
		"X has -Inf in row 0, column 3": func(data table) { data.columns[3][0] = math.Inf(-1) },
		"X has +Inf in row 5, column 0": func(data table) { data.columns[0][5], data.weights[5] = math.Inf(1), 0 },
		"y has NaN in row 4":            func(data table) { data.y[4] = math.NaN() },
		"row 3 has -1":                  func(data table) { data.weights[3] = -1 },
		"row 2 has NaN":                 func(data table) { data.weights[2] = math.NaN() },
		"no rows with positive weight":  func(data table) { clear(data.weights) },
		"column 1 of X overflow":        func(data table) { data.columns[1][1] = 1e200 },
		"y is constant":                 func(data table) { clear(data.y); floats.AddConst(0.3, data.y) },
	} {
		data := randomTable(rand.New(rand.NewPCG(9, 10)), 12, 4, true)
		spoil(data)
		for k, source := range everyPath(data) {
			_, err := New(source, data.y, Options{Weights: data.weights, Intercept: true, ScaleResponse: true})
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("path %d: got %v, want %q", k, err, want)
			}
		}
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	values := []float64{1, 2}
	for want, source := range map[string]Source{
		"cannot hold a 2 × 2":            Dense{values, 2, 2, 2, 1},
		"strides -1 and 1":               Dense{values, 2, 1, -1, 1},
		"X has 1 rows, but y has 2":      Dense{values, 1, 2, 2, 1},
		"column 1 has a value in row 2":  Sparse[int32]{false, 2, 2, []int32{0, 1, 2}, []int32{0, 2}, values},
		"row 0 has a value in column -1": Sparse[int64]{true, 2, 2, []int64{0, 1, 2}, []int64{-1, 0}, values},
		"column 1 runs from 1 to 3":      Sparse[int32]{false, 2, 2, []int32{0, 1, 3}, []int32{0, 1}, values},
		"column 1 runs from 2 to 1":      Sparse[int32]{false, 2, 2, []int32{0, 2, 1}, []int32{0, 1}, values},
		"needs 3 offsets":                Sparse[int32]{false, 2, 2, []int32{0, 2}, []int32{0, 1}, values},
		"column 0 of X does not hold 2":  Frame{2, []Field{Values[float64]{values, 2}}},
		"column 1 of X does not hold 2":  Frame{2, []Field{Values[float64]{values, 1}, nil}},
		"hold their own y":               &Moments{Rows: 2},
	} {
		if _, err := New(source, values, Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadingReportsProgressAndStops(t *testing.T) {
	data := randomTable(rand.New(rand.NewPCG(11, 12)), 30, 5, false)
	for k, source := range everyPath(data) {
		control := new(task.Control)
		mustNew(t, source, data.y, Options{Control: control})
		if done, total := control.Done.Load(), control.Total.Load(); done != total || total == 0 {
			t.Errorf("path %d: %d of %d done", k, done, total)
		}
		control.Cancel.Store(1)
		if _, err := New(source, data.y, Options{Control: control}); !errors.Is(err, task.ErrCancelled) {
			t.Errorf("path %d: got %v after cancelling", k, err)
		}
	}
}
