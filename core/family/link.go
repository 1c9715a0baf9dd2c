package family

import (
	"math"

	"bayesreg/core/design"
	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/task"
)

// link is what every chain starts from.
type link struct {
	linear.Sampler
	design    *design.Design
	intercept bool
	rng       *random.Rand
	latent    *gaussianRows // nil for the Gaussian family
}

// point is an intercept and the linear predictor η = intercept + Xβ that goes with it.
type point struct {
	intercept float64
	eta       []float64
}

func newPoint(rows int) point { return point{eta: make([]float64, rows)} }

// draw completes the prior's state to a point, with an intercept from its conditional on rows.
func (l *link) draw(dst *point, rows *gaussianRows) (work float64) {
	state := l.State()
	work = l.predict(dst.eta, state.Beta)
	if l.intercept {
		mean, weight := rows.Intercept(state.Beta)
		dst.intercept = mean + state.Sigma*l.rng.NormFloat64()/math.Sqrt(weight)
		for i := range dst.eta {
			dst.eta[i] += dst.intercept
		}
	}
	return work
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

// Intercept implements Chain.
func (c *latentChain) Intercept() float64 { return c.now.intercept }

// gaussianRows is a weighted Gaussian problem that a chain writes and its prior reads.
type gaussianRows struct {
	*design.Working
	weights, response []float64
	changed           bool // since the prior was last bound to it
}

func newGaussianRows(d *design.Design, frozen bool) *gaussianRows {
	open := d.Working
	if frozen {
		open = d.Frozen
	}
	working, err := open()
	task.Check(err)
	return &gaussianRows{Working: working, weights: make([]float64, d.Rows), response: make([]float64, d.Rows)}
}

// publish passes the weights and the response on to the problem.
func (g *gaussianRows) publish() (work float64) {
	g.Update(g.weights, g.response)
	g.changed = true
	return 3 * float64(len(g.weights))
}

// predict sets dst = Xβ.
func (l *link) predict(dst, beta []float64) (work float64) {
	l.latent.Predictor(dst, beta)
	work, columnWork := float64(len(dst)+2*len(beta)), l.latent.Problem().Costs().Fit
	for _, coefficient := range beta {
		if coefficient != 0 {
			work += columnWork
		}
	}
	return work
}
