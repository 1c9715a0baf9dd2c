package design_test

import (
	"fmt"
	"log"

	"bayesreg/core/design"
)

// Least squares on one column, from the moments of two batches of rows.
func ExampleMoments_Merge() {
	batch := func(x, y []float64) *design.Moments {
		m, err := design.Accumulate(design.Dense{Data: x, Rows: len(x), Cols: 1, RowStride: 1}, y, design.Options{})
		if err != nil {
			log.Fatal(err)
		}
		return m
	}
	total := batch([]float64{1e9, 1e9 + 1}, []float64{1, 4})
	if err := total.Merge(batch([]float64{1e9 + 2, 1e9 + 3}, []float64{7, 10})); err != nil {
		log.Fatal(err)
	}
	d, err := design.New(total, nil, design.Options{Intercept: true})
	if err != nil {
		log.Fatal(err)
	}
	problem := d.Problem()
	fmt.Printf("slope %.6f from %d rows\n", problem.Xty(0)/problem.XtX(0)/d.Scale[0], d.N)
	// Output: slope 3.000000 from 4 rows
}
