package regression

import (
	"slices"

	"bayesreg/core/chain"
	"bayesreg/core/linalg"
	"bayesreg/core/spikeslab"
)

// Result is a posterior, in the units and columns of the data.
type Result struct {
	Draws   chain.Draws
	Columns Columns
	// Ranking is the most probable models, if they were enumerated.
	Ranking spikeslab.Ranking
	Report
}

// Report says what was drawn, and how.
type Report struct {
	// Scalars names the columns of Draws.Scalars, and Width counts those of Draws.Beta.
	Scalars []string `json:"scalars"`
	Width   int      `json:"width"`
	// Rows counts the rows of positive weight.
	Rows      int    `json:"rows"`
	Algorithm string `json:"algorithm"`
	// Independent draws need no warm-up and are not diagnosed.
	Independent bool   `json:"independent"`
	Kernels     string `json:"kernels"`
	chain.Report
}

// Columns holds a value for each column of X.
type Columns struct {
	// Averages is the inclusion probability if the prior selects, and otherwise the mean
	// shrinkage factor. It averages conditional expectations, so it beats a count of draws.
	Averages []float64
	// PriorInclusion is nil unless the prior selects.
	PriorInclusion []float64
	// Squares is Dⱼⱼ: the column's sum of squares, weighted, and centred if there is an intercept.
	Squares []float64
	// Constant marks the columns that do not vary. Their coefficients and inclusion are 0.
	Constant []bool
	// FirstCopy is the first column that is identical to each: itself, if it has no copy before it.
	FirstCopy []int
}

// Scalar returns a copy of the draws of one of Scalars, chain after chain, or nil if there is none.
func (r *Result) Scalar(name string) []float64 {
	return column(r.Draws.Scalars, len(r.Scalars), slices.Index(r.Scalars, name))
}

// Coefficient returns a copy of the draws of column j of X, chain after chain. It is nil for
// a column that was not stored, which is zero in every draw.
func (r *Result) Coefficient(j int) []float64 {
	if r.Draws.Compact {
		j = slices.Index(r.Draws.Columns, j)
	}
	return column(r.Draws.Beta, r.Width, j)
}

func column(values []float64, width, j int) []float64 {
	if j < 0 || j >= width {
		return nil
	}
	draws := make([]float64, len(values)/width)
	for i := range draws {
		draws[i] = values[i*width+j]
	}
	return draws
}

func (f *fit) describeColumns() Columns {
	d := f.design
	c := Columns{
		Averages: make([]float64, d.Columns), Squares: make([]float64, d.Columns),
		Constant: slices.Repeat([]bool{true}, d.Columns), FirstCopy: f.firstCopies(),
	}
	if f.plan.Selects {
		c.PriorInclusion = make([]float64, d.Columns)
	} else {
		c.Averages = slices.Repeat([]float64{1}, d.Columns) // a constant column is shrunk away
	}
	for k, j := range d.Kept {
		c.Constant[j], c.Squares[j] = false, float64(d.N)*d.Scale[k]*d.Scale[k]
		if f.plan.Selects {
			c.PriorInclusion[j] = f.plan.Inclusion[k]
		}
	}
	return c
}

// ranking returns the plan's, on the columns of X.
func (f *fit) ranking() spikeslab.Ranking {
	r := f.plan.Ranking
	if r.Models != nil {
		r.Bits = make([]int, f.design.Columns)
		for k, j := range f.design.Kept {
			r.Bits[j] = f.plan.Ranking.Bits[k]
		}
	}
	return r
}

// average sets the kept columns of dst to the mean of the chains' averages.
func (f *fit) average(dst []float64, samplers []*sampler) {
	sum, one := make([]float64, len(f.design.Kept)), make([]float64, len(f.design.Kept))
	for _, s := range samplers {
		s.Averages(one)
		linalg.Axpy(1, one, sum)
	}
	for k, j := range f.design.Kept {
		dst[j] = sum[k] / float64(len(samplers))
	}
}
