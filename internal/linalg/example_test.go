package linalg_test

import (
	"fmt"

	"bayesreg/internal/linalg"
)

// Least squares for the line through (0, 1), (1, 3) and (2, 5).
func Example() {
	x, y := []float64{1, 0, 1, 1, 1, 2}, []float64{1, 3, 5}
	gram, beta := make([]float64, 4), make([]float64, 2)
	linalg.AddTableGram(gram, 2, &linalg.Table{Data: x, Rows: 3, Cols: 2, RowStride: 2, ColStride: 1})
	linalg.Combine(beta, x, 2, y)
	if linalg.Cholesky(gram, 2, 2) {
		linalg.SolveLower(gram, 2, 2, beta)
		linalg.SolveLowerTrans(gram, 2, 2, beta)
		fmt.Printf("%.3f\n", beta)
	}
	// Output: [1.000 2.000]
}
