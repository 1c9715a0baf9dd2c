//go:build unix

package linalg

import (
	"math"
	"slices"
	"sync"
	"testing"
)

// lowerFactor returns a well-conditioned lower triangle, with NaN above it.
func (t trial) lowerFactor(n int) (l []float64, stride int) {
	l, stride = t.matrix(n, n)
	for i := range n {
		row := l[i*stride:][:n]
		scaleGo(1/math.Sqrt(float64(n)), row)
		row[i] += 2
		for j := i + 1; j < n; j++ {
			row[j] = math.NaN()
		}
	}
	return l, stride
}

// square overwrites the lower triangle L with that of LLᵀ.
func square(l []float64, n, stride int) {
	for i := n - 1; i >= 0; i-- {
		for j := i; j >= 0; j-- {
			l[i*stride+j] = dotGo(l[j*stride:][:j+1], l[i*stride:])
		}
	}
}

func TestCholeskyRecoversTheFactor(t *testing.T) {
	property(t, func(t trial) {
		n := t.size(2*maxDepth + 40)
		a, stride := t.lowerFactor(n)
		want := slices.Clone(a)
		square(a, n, stride)
		if !Cholesky(a, n, stride) {
			t.Fatalf("refused a positive definite matrix of order %d", n)
		}
		for i := range n {
			copy(a[i*stride:][i+1:n], want[i*stride+i+1:])
		}
		t.same(a, want)
	})
}

func TestCholeskyRefusesWhatItCannotFactor(t *testing.T) {
	property(t, func(t trial) {
		n := 1 + t.size(maxDepth+40)
		a, stride := t.lowerFactor(n)
		square(a, n, stride)
		i := pick(t, t.rng.IntN(n), n-1)
		j := pick(t, t.rng.IntN(i+1), i)
		a[i*stride+j] = pick(t, math.NaN(), math.Inf(1), math.Inf(-1), -100)
		if pick(t, false, true) {
			clear(a[i*stride:][:i+1]) // a pivot of exactly zero
		}
		if Cholesky(a, n, stride) {
			t.Fatalf("accepted a bad element (%d, %d) at order %d", i, j, n)
		}
	})
}

func TestSolvesUndoProducts(t *testing.T) {
	property(t, func(t trial) {
		n := t.size(150)
		l, stride := t.lowerFactor(n)
		want, x, y := t.vector(n), t.vector(n), t.vector(n)
		clear(x)
		clear(y)
		for i := range n {
			for j, v := range l[i*stride:][:i+1] {
				x[i] += v * want[j]
				y[j] += v * want[i]
			}
		}
		SolveLower(l, n, stride, x)
		t.same(x, want)
		SolveLowerTrans(l, n, stride, y)
		t.same(y, want)
	})
}

// plainGram returns c with the Gram matrix of z added to its lower triangle.
func plainGram(c []float64, ldc int, z *Table) []float64 {
	c, row := slices.Clone(c), make([]float64, z.order())
	for i := range z.Rows {
		for j := range row {
			if j >= z.Cols {
				row[j] = z.Extra[j-z.Cols][i]
			} else if row[j] = *z.at(i, j) - z.shiftFrom(j)[0]; z.Scale != nil {
				row[j] *= z.Scale[i]
			}
			axpyGo(row[j], row[:j+1], c[j*ldc:])
		}
	}
	return c
}

func byRows(data []float64, rows, cols int) *Table {
	return &Table{Data: data, Rows: rows, Cols: cols, RowStride: cols, ColStride: 1}
}

func byColumns(data []float64, rows, cols int) *Table {
	return &Table{Data: data, Rows: rows, Cols: cols, RowStride: 1, ColStride: rows}
}

func TestGramMatricesMatchPlainLoops(t *testing.T) {
	property(t, func(t trial) {
		m, n := t.size(2*maxDepth+40), t.size(groupCols+60)
		a, lda := t.matrix(m, n)
		z := Table{Data: a, Rows: m, Cols: n, RowStride: lda, ColStride: 1}
		c, ldc := t.matrix(n, n)
		want := plainGram(c, ldc, &z)
		AddTableGram(c, ldc, &z)
		t.same(c, want)

		z = z.transposed()
		c, ldc = t.matrix(m, m)
		want = plainGram(c, ldc, &z)
		AddTableGram(c, ldc, &z)
		t.same(c, want)
	})
}

func TestTableGramShiftsScalesAndAppends(t *testing.T) {
	property(t, func(t trial) {
		m, n, gap := t.size(300), t.size(300), pick(t, 1, 1, 2)
		a, lda := t.matrix(m, max(0, (n-1)*gap+1))
		z := Table{Data: a, Rows: m, Cols: n, RowStride: lda, ColStride: gap}
		if pick(t, false, true) {
			z = z.transposed()
		}
		z.Shift, z.Scale = pick(t, t.vector(z.Cols), nil), pick(t, t.vector(z.Rows), nil)
		for range pick(t, 2, 0, 9) {
			z.Extra = append(z.Extra, t.vector(z.Rows))
		}
		c, ldc := t.matrix(z.order(), z.order())
		want := plainGram(c, ldc, &z)
		AddTableGram(c, ldc, &z)
		t.same(c, want)
	})
}

// gramAndSolve runs the functions that borrow scratch memory, and leaves a result in x.
func gramAndSolve(a, c, x []float64) {
	n := len(x)
	clear(c)
	AddTableGram(c, n, byRows(a, len(a)/n, n))
	AddTableGram(c, n, byColumns(a, len(a)/n, n))
	Cholesky(c, n, n)
	Combine(x, a, n, a[:n])
	SolveLower(c, n, n, x)
	SolveLowerTrans(c, n, n, x)
}

func TestConcurrentCallsGiveTheSameBits(t *testing.T) {
	const n = 45
	a, want := randomValues(4*n*n), make([]float64, n)
	gramAndSolve(a, make([]float64, n*n), want)
	var group sync.WaitGroup
	for offset := range 8 {
		group.Go(func() {
			c, x := make([]float64, n*n+offset)[offset:], make([]float64, n+offset)[offset:]
			for range 50 {
				if gramAndSolve(a, c, x); !slices.Equal(x, want) {
					t.Error("results differ")
					return
				}
			}
		})
	}
	group.Wait()
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	const n = 45
	a, c, x := randomValues(4*n*n), make([]float64, n*n), make([]float64, n)
	onEveryPath(t, func(t *testing.T) {
		// The race detector empties pools at random, so the best of several runs counts.
		least := math.Inf(1)
		for range 30 {
			least = min(least, testing.AllocsPerRun(1, func() { gramAndSolve(a, c, x) }))
		}
		if least != 0 {
			t.Errorf("%v allocations", least)
		}
	})
}
