package varying

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/marginal"
	"bayesreg/internal/moves"
	"bayesreg/internal/random"
)

// Working is one chain's regression with varying effects, under weights and a response that the chain
// replaces. A step for one term is Begin, then MoveCovariance and sweeps on Problem in either order,
// and then Draw. Coefficients are those of all the design's columns.
type Working struct {
	*Model
	all       *design.Working
	intercept bool
	rng       *random.Rand

	weights, response []float64
	version           int // counts the changes of weights
	published         int // the version that all holds
	blocks            []*block
	nestMoves         []*nestMove
	current           *block
	problem           marginal.Problem

	rest, weighted, scratch []float64
}

// block is one term of a Working, as a marginal.Block.
type block struct {
	*covarianceMove
	working *Working
	index   int
	version int       // of the weights that its information and sums are for
	filling []float64 // the roots of the made-up rows, if the levels have a known covariance

	// ZᵀWy, and its image and the squares that go with it. Here y is centred, and net of the other terms.
	responseSums, responseImage []float64
	squares                     float64
	residualSums                []float64
	columns                     []column
	epoch                       int // counts the factorisations that images follow
}

// column holds ZᵀWx of a centred column, and its image, once they have been asked for.
type column struct {
	sums, image    []float64
	version, epoch int
}

// Working starts a chain's regression on the columns of d.
func (m *Model) Working(d *design.Design, all *design.Working, rng *random.Rand, control *task.Control) *Working {
	p := len(d.Kept)
	w := &Working{
		Model: m, all: all, intercept: d.Intercept(), rng: rng, weights: make([]float64, m.rows),
		rest: make([]float64, m.rows), weighted: make([]float64, m.rows),
		problem: marginal.Problem{Scale: slices.Repeat([]float64{1}, p), Control: control},
	}
	for j := range p {
		w.problem.Columns = append(w.problem.Columns, j)
	}
	for r, t := range m.terms {
		size := t.q * t.Levels
		b := &block{
			covarianceMove: newCovarianceMove(t, m.hasSigma), working: w, index: r, columns: make([]column, p),
			responseSums: make([]float64, size), responseImage: make([]float64, size+1), residualSums: make([]float64, size),
		}
		if t.spectrum != nil {
			b.filling = make([]float64, t.q*size)
		}
		w.blocks, w.scratch = append(w.blocks, b), make([]float64, max(size, len(w.scratch)))
	}
	for _, n := range m.nests {
		w.nestMoves = append(w.nestMoves, m.newNestMove(n))
	}
	return w
}

// Update takes a weight and a response for each row. It keeps the response, which must not change during a step.
func (w *Working) Update(weights, response []float64) {
	if w.response = response; !slices.Equal(weights, w.weights) {
		copy(w.weights, weights)
		w.version++
	}
}

// Begin starts the step that integrates term r out, given the other terms of s and σ. It returns its work.
func (w *Working) Begin(r int, s State, sigma float64) (work float64) {
	b := w.blocks[r]
	w.current = b
	b.addFit(s.Fit, -1, s.effects[r])
	if len(w.blocks) == 1 { // which rids it of rounding
		clear(s.Fit)
	}
	floats.SubTo(w.rest, w.response, s.Fit)
	if w.published == w.version {
		w.all.UpdateResponse(w.rest)
	} else {
		w.all.Update(w.weights, w.rest)
		w.published = w.version
	}
	if b.version != w.version {
		work += b.weigh()
	}
	b.sum(b.responseSums, w.all.WeightedResponse(), nil)
	b.squares = 0
	if b.spectrum != nil {
		moves.KnownCovariance.Count()
		b.squares = madeUp(b.responseSums, b.filling, s.effects[r], b.q, w.rng, sigma)
		b.spectrum.rotate(b.responseSums, w.scratch, false)
	}
	if w.hasSigma {
		b.squares += w.heldSquares(r, s, sigma)
	}
	return work + 500 + float64(w.rows*(4+3*b.q)) + 2*b.spectrum.work(b.q)
}

// heldSquares returns the sum of squares of the standardised effects that step r holds, with its padding.
func (w *Working) heldSquares(r int, s State, sigma float64) (sum float64) {
	for other := range w.terms {
		if other != r {
			sum += w.squares(s, other, w.scratch)
		}
	}
	if padding := w.Freedom - w.shown(r); padding > 0 {
		sum += sigma * sigma * w.rng.ChiSquared(float64(padding))
	}
	return sum
}

// weigh finds the term's information under the current weights.
func (b *block) weigh() (work float64) {
	w, q := b.working, b.q
	b.sum(b.ones, w.weights, nil)
	for k, z := range b.z {
		sums := b.ones
		if z != nil {
			sums = w.scratch[:len(b.ones)]
			b.sum(sums, floats.MulTo(w.weighted, w.weights, z), nil)
		}
		for l := range q {
			for level, sum := range sums[l*b.Levels:][:b.Levels] {
				b.information[(level*q+k)*q+l] = sum
			}
		}
	}
	if b.version = w.version; w.intercept {
		b.total = floats.Sum(w.weights)
	}
	if b.spectrum != nil {
		b.spectrum.fillUp(b.information, b.filling, q)
		b.spectrum.rotate(b.ones, w.scratch, false)
	}
	return float64(w.rows*q*q) + b.spectrum.work(q)
}

// sums returns ZᵀWx for the centred column j.
func (b *block) sums(j int) []float64 {
	c, w := &b.columns[j], b.working
	if c.sums == nil {
		c.sums, c.image = make([]float64, len(b.ones)), make([]float64, len(b.ones)+1)
	}
	if c.version != b.version {
		rows, values, centre := w.all.WeightedColumn(w.weighted, j)
		b.sum(c.sums, values, rows)
		b.spectrum.rotate(c.sums, w.scratch, false)
		linalg.Axpy(-centre, b.ones, c.sums)
		c.version = b.version
		w.problem.Control.Poll()
	}
	return c.sums
}

func (b *block) findResidual(beta []float64) (work float64) {
	copy(b.residualSums, b.responseSums)
	for j, coefficient := range beta {
		if coefficient != 0 {
			linalg.Axpy(-coefficient, b.sums(j), b.residualSums)
			work += 10 + float64(len(b.ones))/5
		}
	}
	return work
}

// MoveCovariance moves the term's Σ, given the coefficients and σ. Call Problem again after it.
func (w *Working) MoveCovariance(s State, beta []float64, sigma float64, backward bool) (work float64) {
	b := w.current
	return b.findResidual(beta) + b.move(s.parameters[b.index], b.residualSums, w.rng, sigma, backward)
}

// Problem returns the regression that is left at the Σ of s, always the same one.
func (w *Working) Problem(s State) linear.Problem {
	b := w.current
	b.factor(s.parameters[b.index])
	b.image(b.responseImage, b.responseSums)
	b.epoch++
	w.all.Problem().SetFit(nil)
	w.problem.Reset(w.all.Problem(), b, false)
	return &w.problem
}

// Draw ends a step: it draws the term's effects, given the coefficients and σ, and returns the intercept.
func (w *Working) Draw(s State, beta []float64, sigma float64) (intercept, work float64) {
	b := w.current
	work = b.findResidual(beta) + 3*b.factorWork()
	b.image(b.residual, b.residualSums)
	mean, _ := w.all.Intercept(beta)
	shift := b.draw(s.independent[b.index], b.residual, w.rng, sigma)
	if b.spectrum != nil {
		copy(s.effects[b.index], s.independent[b.index])
		b.spectrum.rotate(s.effects[b.index], w.scratch, true)
	}
	b.addFit(s.Fit, 1, s.effects[b.index])
	return mean + shift, work
}

// MoveNests makes the steps for nested terms, which leave the fit as it is.
func (w *Working) MoveNests(s State, sigma float64, backward bool) (work float64) {
	for k, move := range w.nestMoves {
		if backward {
			move = w.nestMoves[len(w.nestMoves)-1-k]
		}
		moves.Nest.Count()
		work += move.step(s, w.rng, sigma, backward)
	}
	return work
}

// Tune adapts the moves to the steps since the last Tune.
func (w *Working) Tune() {
	for _, b := range w.blocks {
		b.tune()
	}
	for _, move := range w.nestMoves {
		move.tune()
	}
}

// Image implements marginal.Block, as do the methods below.
func (b *block) Image(j int) []float64 {
	c := &b.columns[j]
	if c.epoch != b.epoch {
		sums := b.sums(j)
		b.image(c.image, sums)
		c.epoch = b.epoch
	}
	return c.image
}

func (b *block) Response() ([]float64, float64) { return b.responseImage, b.squares }

func (b *block) ImageWork() float64 {
	work := float64(b.q * len(b.ones))
	if b.version > 1 { // the weights change, and so the sums do
		work += 2*float64(b.q*b.working.rows) + b.spectrum.work(b.q)
	}
	return work
}

func (b *block) Rows(linear.Problem) linear.Rows { return nil }
func (b *block) OuterWork() float64              { return math.Inf(1) }
