package unshrunk

import (
	"bayesreg/core/design"
	"bayesreg/core/linear"
	"bayesreg/core/random"
)

// Working is a [design.Working] with the forced columns integrated out. Its methods take
// the coefficients and the indices of the free columns.
type Working struct {
	block   *Block
	all     *design.Working
	problem *problem // nil if no column is forced

	whole, coefficients []float64
	members             []int
}

// Working returns a new [design.Design.Working] or, if frozen, a [design.Design.Frozen].
func (b *Block) Working(frozen bool) (*Working, error) {
	open := b.Design.Working
	if frozen {
		open = b.Design.Frozen
	}
	all, err := open()
	if err != nil {
		return nil, err
	}
	w := &Working{block: b, all: all}
	if len(b.Forced) > 0 {
		s, buffer := b.newFactors(b.latent), []float64(nil)
		s.gram = func() []float64 {
			buffer = s.formGram(buffer, all.Problem())
			return buffer
		}
		w.problem, w.whole = newProblem(s, all.Problem(), frozen), make([]float64, len(b.Design.Kept))
	}
	return w, nil
}

// Problem returns the regression, always the same one. It may be used after the first Update.
func (w *Working) Problem() linear.Problem {
	if w.problem == nil {
		return w.all.Problem()
	}
	return w.problem
}

// Update is [design.Working.Update]. It returns its work.
func (w *Working) Update(weights, response []float64) (work float64) {
	w.all.Update(weights, response)
	work = 3 * float64(len(weights))
	if p := w.problem; p != nil {
		p.reset(p.inner, w.all)
		p.formed = nil
		clear(p.fit)
		f := float64(len(p.Forced))
		work += f * f * (p.inner.Costs().Cross + f/250)
	}
	return work
}

// Draw sets dst to the forced coefficients, given the free ones and σ.
func (w *Working) Draw(dst []float64, rng *random.Rand, beta []float64, sigma float64) {
	if w.problem != nil {
		w.problem.draw(dst, rng, beta, sigma)
	}
}

// Predictor sets dst = Xβ + Fb. Forced may be nil for zeros, and so may beta if any column is forced.
func (w *Working) Predictor(dst, beta, forced []float64) {
	w.all.Predictor(dst, w.block.Expand(w.whole, beta, forced))
}

// ColumnWork is the work of Predictor for each coefficient that is not zero.
func (w *Working) ColumnWork() float64 { return w.all.Problem().Costs().Fit }

// Intercept is [design.Working.Intercept].
func (w *Working) Intercept(beta, forced []float64) (mean, weight float64) {
	return w.all.Intercept(w.block.Expand(w.whole, beta, forced))
}

// AddColumns is [design.Working.AddColumns].
func (w *Working) AddColumns(dst []float64, members []int, coefficients []float64) {
	w.coefficients = w.coefficients[:0]
	for k, j := range members {
		w.coefficients = append(w.coefficients, w.block.Scale[j]*coefficients[k])
	}
	w.all.AddColumns(dst, w.places(members), w.coefficients)
}

// Project is [design.Working.Project].
func (w *Working) Project(dst []float64, members []int, u []float64) {
	w.all.Project(dst, w.places(members), u)
	for k, j := range members {
		dst[k] *= w.block.Scale[j]
	}
}

func (w *Working) places(members []int) []int {
	w.members = w.members[:0]
	for _, j := range members {
		w.members = append(w.members, w.block.Free[j])
	}
	return w.members
}
