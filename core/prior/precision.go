package prior

import (
	"math"
	"slices"

	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/sampler/subset"
)

// symmetric is a whole symmetric matrix.
type symmetric struct {
	entries []float64
	order   int
}

func (s symmetric) Cross(j int, members []int, dst []float64) {
	row := s.entries[j*s.order:][:s.order]
	for i, member := range members {
		dst[i] = row[member]
	}
}

// setPrecision gives slab the user's precision, converted to standardised columns.
func setPrecision(check *checker, slab *subset.Slab, precision []float64, setting Setting) {
	columns, p := setting.Columns, len(setting.Kept)
	if columns == 1 || len(precision) != columns*columns {
		slab.Diagonal = check.perColumn("precision", precision, setting)
		for j, entry := range slab.Diagonal {
			slab.Diagonal[j] = check.positive("precision", &entry, 0) / (setting.Scale[j] * setting.Scale[j])
		}
		return
	}
	matrix := symmetric{make([]float64, p*p), p}
	for i, row := range setting.Kept {
		for j, column := range setting.Kept {
			entry, mirrored := precision[row*columns+column], precision[column*columns+row]
			size := math.Sqrt(math.Abs(precision[row*columns+row] * precision[column*columns+column]))
			if !(math.Abs(entry-mirrored) <= 1e-8*size) {
				check.require(false, "precision must be finite and symmetric, but entry (%d, %d) is not", row, column)
			}
			matrix.entries[i*p+j] = (entry + mirrored) / (2 * setting.Scale[i] * setting.Scale[j])
		}
		slab.Diagonal = append(slab.Diagonal, matrix.entries[i*p+i])
	}
	check.require(linalg.Cholesky(slices.Clone(matrix.entries), p, p), "precision must be positive definite")
	slab.Coupling, slab.Source = 1, matrix
}

// checkRounding refuses a fixed prior that rounding in G would swamp, if the posterior leans on it.
func (g gaussian) checkRounding(check *checker, data linear.Problem) {
	n, p := data.Dims()
	least := minWeightPerRow * float64(n) / 10
	if check.err != nil || p == 0 || g.weight.Fixed == 0 || g.weight.Fixed*slices.Min(g.slab.Diagonal) >= least {
		return
	}
	sound := p <= n && !math.IsInf(data.Costs().Gram, 1)
	if sound {
		lower := slices.Clone(data.Gram())
		for j, precision := range g.slab.Diagonal {
			lower[j*p+j] += g.weight.Fixed*precision - least
		}
		sound = linalg.Cholesky(lower, p, p)
	}
	check.require(sound, "the columns are linearly dependent to within rounding, and the prior is too weak to tell "+
		"them apart: drop the redundant columns, or raise weight or precision")
}
