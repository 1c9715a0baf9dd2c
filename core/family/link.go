package family

import (
	"math"

	"bayesreg/core/design"
	"bayesreg/core/linalg"
	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/task"
	"bayesreg/core/unshrunk"
)

// link is what every chain starts from.
type link struct {
	linear.Sampler
	design    *design.Design
	block     *unshrunk.Block
	intercept bool
	rng       *random.Rand
	latent    *gaussianRows // nil for the Gaussian family

	// The sum of the states' indicators or shrinkage factors, for a chain that averages them itself.
	sums   []float64
	states float64
}

// point is an intercept and the forced coefficients, with the linear predictor η = intercept + Xβ + Fb.
type point struct {
	intercept   float64
	forced, eta []float64
}

func (l *link) newPoint() point {
	return point{forced: make([]float64, len(l.block.Forced)), eta: make([]float64, l.design.Rows)}
}

func (p *point) set(other point) {
	p.intercept = other.intercept
	copy(p.forced, other.forced)
	copy(p.eta, other.eta)
}

// draw completes the prior's state to a point, from the conditional on rows.
func (l *link) draw(dst *point, rows *gaussianRows) (work float64) {
	return l.complete(dst, rows, l.State().Beta, l.State().Sigma)
}

// complete draws the point that goes with β and σ. If σ is 0 that is the most probable one.
func (l *link) complete(dst *point, rows *gaussianRows, beta []float64, sigma float64) (work float64) {
	rows.Draw(dst.forced, l.rng, beta, sigma)
	work = l.predict(dst.eta, beta, dst.forced)
	if l.intercept {
		mean, weight := rows.Intercept(beta, dst.forced)
		dst.intercept = mean + sigma*l.rng.NormFloat64()/math.Sqrt(weight)
		for i := range dst.eta {
			dst.eta[i] += dst.intercept
		}
	}
	return work
}

// average adds the state to the chain's own averages, which then replace the prior's.
func (l *link) average() (work float64) {
	state := l.State()
	if l.sums == nil {
		l.sums = make([]float64, len(state.Beta))
	}
	for j, in := range state.Included {
		if in != 0 {
			l.sums[j]++
		}
	}
	if state.Included == nil {
		linalg.Axpy(1, state.Shrinkage, l.sums)
	}
	l.states++
	return 100 + float64(len(l.sums))/2
}

func (l *link) restartAverages() {
	clear(l.sums)
	l.states = 0
}

// Averages implements Chain.
func (l *link) Averages(dst []float64) {
	if l.states == 0 {
		l.Sampler.Averages(dst)
		return
	}
	for j, sum := range l.sums {
		dst[j] = sum / l.states
	}
}

// latentChain is the part of a Chain that suits any likelihood which is Gaussian given latent
// variables. Its Sweep writes the latent rows from now, and calls sweepPrior.
type latentChain struct {
	*link
	now point
}

func (c *latentChain) sweepPrior() (work float64) {
	work = c.latent.publish()
	c.Bind(c.latent.Problem())
	work += c.Sweep()
	return work + c.draw(&c.now, c.latent)
}

// Tune implements Chain.
func (c *latentChain) Tune() {
	c.Sampler.Tune()
	c.draw(&c.now, c.latent) // tuning may have moved β
}

// Unshrunk implements Chain.
func (c *latentChain) Unshrunk() (float64, []float64) { return c.now.intercept, c.now.forced }

// gaussianRows is a weighted Gaussian problem that a chain writes and its prior reads.
type gaussianRows struct {
	*unshrunk.Working
	design            *design.Design
	weights, response []float64
	changed           bool // since the prior was last bound to it
}

func (l *link) newGaussianRows(frozen bool) *gaussianRows {
	working, err := l.block.Working(frozen)
	task.Check(err)
	n := l.design.Rows
	return &gaussianRows{Working: working, design: l.design, weights: make([]float64, n), response: make([]float64, n)}
}

// publish passes the weights and the response on to the problem.
func (g *gaussianRows) publish() (work float64) {
	g.changed = true
	return g.Update(g.weights, g.response)
}

// predict sets dst = Xβ + Fb.
func (l *link) predict(dst, beta, forced []float64) (work float64) {
	l.latent.Predictor(dst, beta, forced)
	columns := len(forced)
	for _, coefficient := range beta {
		if coefficient != 0 {
			columns++
		}
	}
	return float64(len(dst)+2*len(beta)) + float64(columns)*l.latent.ColumnWork()
}
