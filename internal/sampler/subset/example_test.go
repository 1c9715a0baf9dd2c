package subset_test

import (
	"fmt"
	"math"

	"bayesreg/core/design"
	"bayesreg/internal/linear"
	"bayesreg/internal/sampler/subset"
)

// The second column is a rough copy of the first, so the evidence for it is gone once that is in.
func ExampleModel() {
	x := design.Dense{Data: []float64{1, 2, 2, 1, 3, 3, 4, 5, 5, 4, 6, 6}, Rows: 6, Cols: 2, RowStride: 2, ColStride: 1}
	d, err := design.New(x, []float64{2, 4, 6, 8, 10, 12}, design.Options{Intercept: true})
	if err != nil {
		panic(err)
	}
	model := subset.NewModel(subset.Slab{Diagonal: []float64{0.1, 0.1}}, linear.Noise{Known: true}, nil)
	model.Load(d.Problem(), nil)
	fmt.Printf("log Bayes factor alone: %.0f\n", model.LogBayesFactorAdd(1, math.Inf(-1)))
	model.Add(0)
	fmt.Printf("beside the first: %.0f\n", model.LogBayesFactorAdd(1, math.Inf(-1)))
	// Output:
	// log Bayes factor alone: 25
	// beside the first: -1
}
