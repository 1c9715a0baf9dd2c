// Package unshrunk integrates the forced columns of a design out of its regression, as the design
// does the intercept, so that every prior sees only the other columns.
//
// For a flat prior that is the regression on residuals (Frisch and Waugh 1933).
package unshrunk

import (
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/marginal"
	"bayesreg/internal/memory"
)

const (
	// widePrecision is that of a prior with a standard deviation of 10, on a standardised column.
	widePrecision = 0.01
	// spannedShare is the share of its square below which a column adds nothing to others.
	spannedShare = 1e-11
	// leastFreedom is the fewest degrees of freedom that flat priors must leave to the noise.
	leastFreedom = 1
)

// Block divides a design's columns into forced and free ones. It is safe for concurrent use.
type Block struct {
	Design  *design.Design
	Control *task.Control
	// Forced and Free are columns of the design's Problem. A column that the forced ones span is neither.
	Forced, Free []int
	// Scale multiplies each free column, so that what it adds to the forced ones has ⟨xⱼ, xⱼ⟩ = n.
	// The columns of a recoded term share one factor, and have that on average.
	Scale []float64
	// Freedom is the noise's degrees of freedom: the rows, less one for each flat prior, the intercept's too.
	Freedom int
	// Saturated says that the forced columns could fit any y, so that no prior on them can be flat.
	Saturated bool

	data   *factors // under the data's own weights
	latent prior    // for problems that a likelihood writes
}

// prior is P = RRᵀ, by its lower triangle and that of its root.
type prior struct{ precision, root []float64 }

// New gives the forced columns, which are in order, a flat prior wherever the posterior is then
// proper.
//
//   - A column that the forced ones before it span is N(0, 10²σ²).
//   - If wide is set, as it must be where classes can be separated, Fb has that standard deviation
//     in each direction that it can take. No recoding of the forced columns changes this prior.
//   - Columns that could fit any y are together expected to explain as much as the noise does.
func New(d *design.Design, forced []int, wide bool, control *task.Control) *Block {
	b := &Block{Forced: forced, Design: d, Freedom: d.N, Control: control}
	if d.Intercept() {
		b.Freedom--
	}
	for j := range d.Kept {
		if _, found := slices.BinarySearch(forced, j); !found {
			b.Free = append(b.Free, j)
		}
	}
	b.Scale = slices.Repeat([]float64{1}, len(b.Free))
	f := len(forced)
	if f == 0 {
		return b
	}
	task.Check(memory.Require(8*float64(f)*float64(7*f+len(b.Free)), "the terms that are always in"))
	problem := d.Problem()
	gram := linear.Submatrix(problem, forced)
	own := b.choosePrior(gram)
	if b.latent = own; wide {
		b.latent.precision = slices.Clone(own.precision)
		linalg.Axpy(widePrecision/float64(d.N), gram, b.latent.precision)
		b.latent.root = slices.Clone(b.latent.precision)
		factorize(b.latent.root, f)
	}
	b.data = b.newFactors(own)
	b.data.reset(problem, problem)
	b.standardize(problem)
	return b
}

func (b *Block) choosePrior(gram []float64) prior {
	f := len(b.Forced)
	p := prior{make([]float64, f*f), make([]float64, f*f)}
	set := func(i int, precision float64) { p.precision[i*f+i], p.root[i*f+i] = precision, math.Sqrt(precision) }
	spanned := linalg.Dependences(gram, f, spannedShare, b.Control.Poll)
	if b.Saturated = b.Freedom-(f-len(spanned)) < leastFreedom; b.Saturated {
		for i := range f {
			set(i, float64(f))
		}
		return p
	}
	b.Freedom -= f - len(spanned)
	for _, column := range spanned {
		set(column.Index, widePrecision)
	}
	return p
}

// standardize scales the free columns, and drops the terms that add nothing.
func (b *Block) standardize(problem linear.Problem) {
	n, f, kept := float64(b.Design.N), len(b.Forced), 0
	left := make([]float64, len(b.Design.Kept))
	for k, j := range b.Free {
		image := b.data.Image(k)
		left[j] = problem.XtX(j) - linalg.Dot(image, image)
		b.Control.Poll()
	}
	for _, term := range b.Design.Terms() {
		places, mean := b.Design.Places(term.Columns), 0.0
		for _, j := range places {
			mean += left[j] / float64(len(places))
		}
		for _, j := range places {
			left[j] = mean
		}
	}
	for k, j := range b.Free {
		if left[j] > spannedShare*n {
			image := b.data.Image(k)
			b.Free[kept], b.Scale[kept] = j, math.Sqrt(n/left[j])
			linalg.Scale(b.Scale[kept], image)
			copy(b.data.images[kept*f:], image)
			kept++
		}
	}
	b.Free, b.Scale = b.Free[:kept], b.Scale[:kept]
}

// Problem returns a new regression on the free columns, with the data's own weights and response.
func (b *Block) Problem() linear.Problem {
	if b.data == nil {
		return b.Design.Problem()
	}
	problem := b.newProblem()
	problem.Reset(b.Design.Problem(), &view{factors: b.data}, true)
	return problem
}

func (b *Block) newProblem() *marginal.Problem {
	return &marginal.Problem{Columns: b.Free, Scale: b.Scale, Control: b.Control}
}

// Expand returns the coefficients of all the design's columns, in dst unless none is forced.
// Forced may be nil for zeros.
func (b *Block) Expand(dst, free, forced []float64) []float64 {
	if len(b.Forced) == 0 {
		return free
	}
	clear(dst)
	for k, coefficient := range free {
		dst[b.Free[k]] = b.Scale[k] * coefficient
	}
	for k, coefficient := range forced {
		dst[b.Forced[k]] = coefficient
	}
	return dst
}

// Energy returns bᵀPb, under the prior of the problems that a likelihood writes.
func (b *Block) Energy(forced []float64) (sum float64) {
	for i, coefficient := range forced {
		sum += coefficient * linalg.Dot(forced, b.latent.precision[i*len(forced):])
	}
	return sum
}

// Workspace bounds the bytes that the block adds to one [Block.Problem] or, if latent is set, to one [Working].
func (b *Block) Workspace(latent bool) float64 {
	f, p, n := float64(len(b.Forced)), float64(len(b.Free)), float64(b.Design.Rows)
	values := 2 * f * min(n, p) // the rows are asked for only if they are fewer
	if latent {
		values += f * (2*f + p)
	}
	return 8 * values
}
