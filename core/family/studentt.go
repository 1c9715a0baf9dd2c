package family

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/moves"
	"bayesreg/internal/random"
)

// The prior on ν is Gamma(2, rate 0.1) (Juárez and Steel 2010), cut off where y would have no mean.
const (
	nuShape, nuRate = 2, 0.1
	leastNu         = 1
)

// studentT is y = η + σ/√weight · t_ν. Given λ ~ Gamma(ν/2, rate ν/2), a row is Gaussian with
// weight·λ for its weight.
func studentT(m *Model) error {
	m.HasSigma, m.Extra, m.response, m.designWeights = true, "nu", m.net(), m.Weights
	m.inspect = func(x design.Source, terms []design.Term, control *task.Control) {
		m.mergeRepeats(x, control)
		m.findOutliers(x, terms, control)
	}
	m.checkJeffreys, m.pilot = m.checkTies, m.robustPilot
	m.newChain = func(base *chainBase, index int) Chain {
		base.latent = base.newGaussianRows(false)
		c := &studentChain{
			latentChain: latentChain{base, base.newPoint()}, model: m, logNu: math.Log(2) + base.rng.Float64(),
			lambda: m.startingLambda(index%2 == 0), squares: make([]float64, len(m.Y)),
		}
		m.scaleResponse(c.latent)
		c.sweepPrior()
		if m.wild != nil {
			c.leverage = newLeverageMove(c)
		}
		return c
	}
	return nil
}

// startingLambda ignores the rows with a wild y and, if asked, those with a wild x.
func (m *Model) startingLambda(ignoreWildX bool) []float64 {
	lambda := slices.Repeat([]float64{1}, len(m.Y))
	for i, factor := range m.tamedY {
		if lambda[i] = factor; ignoreWildX {
			lambda[i] *= m.tamedX[i]
		}
	}
	return lambda
}

// scaleResponse gives rows the outcome itself, in the design's units.
func (m *Model) scaleResponse(rows *gaussianRows) {
	for i, y := range m.net() {
		rows.response[i] = (y - rows.design.ResponseMean) / rows.design.ResponseScale
	}
}

// robustPilot weighs the rows as a t with 4 degrees of freedom would, by iterated least squares.
func (m *Model) robustPilot(base *chainBase, fit Fitter) {
	const rounds, nu, normalSpread = 3, 4, 0.6745
	rows, lambda, at := base.latent, m.startingLambda(true), base.newPoint()
	m.scaleResponse(rows)
	for round := 0; ; round++ {
		for i := range lambda {
			rows.weights[i] = m.weight(i) * lambda[i]
		}
		if rows.publish(); round == rounds {
			return
		}
		base.complete(&at, rows, fit(rows.Problem()), 0)
		var used []float64
		for i, eta := range at.eta {
			if lambda[i] = math.Sqrt(m.weight(i)) * (rows.response[i] - eta); m.weight(i) > 0 {
				used = append(used, lambda[i])
			}
		}
		centre, spread := centreAndSpread(used, 0)
		for i, residual := range lambda {
			z := normalSpread * (residual - centre) / spread
			lambda[i] = (nu + 1) / (nu + z*z)
			if m.tamedX != nil {
				lambda[i] *= m.tamedX[i]
			}
		}
	}
}

// Once half of the rows can be fitted exactly, the likelihood grows without bound as σ falls, and the
// rest become outliers (Fernández and Steel 1999). A few fewer already draw the fit onto them.
const mostTies = 0.45

const collapseAdvice = `: student_t would fit those rows exactly, with no noise, and ignore the rest as outliers. ` +
	`Use family="gaussian", or "negative_binomial" for counts, or model those rows apart`

var errCollapse = errors.New("most values of y are an exact function of X" + collapseAdvice)

func (m *Model) checkTies(d *design.Design) error {
	if value, count := m.commonest(); count > 2 && float64(count) > mostTies*float64(d.N) {
		return fmt.Errorf("%.0f%% of the values of y are exactly %v%s", 100*float64(count)/float64(d.N), value, collapseAdvice)
	}
	return nil
}

type studentChain struct {
	latentChain
	model           *Model
	lambda, squares []float64
	logNu           float64
	sliceSampler    random.SliceSampler
	leverage        *leverageMove // nil unless some x is wild
}

// Sweep implements Chain.
func (c *studentChain) Sweep() (work float64) {
	if c.leverage != nil {
		work = c.leverage.move()
	}
	work += c.updateWeights(nil) + c.sweepPrior()
	if c.leverage != nil { // the prior's own averages include the sweeps of its passages
		work += c.average()
	}
	return work
}

func (c *studentChain) sweepPrior() float64 {
	for i, lambda := range c.lambda {
		c.latent.weights[i] = c.model.weight(i) * lambda
	}
	return c.latentChain.sweepPrior()
}

// square returns a row's weight·residual²/σ².
func (c *studentChain) square(i int) float64 {
	z := (c.latent.response[i] - c.now.eta[i]) / c.State().Sigma
	return c.model.weight(i) * z * z
}

// updateWeights draws ν with the λ integrated out, and then the λ, but for those of the held rows,
// which are in order.
func (c *studentChain) updateWeights(held []int) (work float64) {
	moves.GammaWeights.Count()
	sigma := c.State().Sigma
	precision := 1 / (sigma * sigma)
	for i, eta := range c.now.eta {
		residual := c.latent.response[i] - eta
		c.squares[i] = c.model.weight(i) * residual * residual * precision
	}
	if sigma*sigma < 100*noiseFloor {
		c.checkCollapse()
	}
	heldSum := 0.0 // of log λ − λ
	for _, i := range held {
		c.squares[i], heldSum = 0, heldSum+math.Log(c.lambda[i])-c.lambda[i]
	}
	var evaluations float64
	c.logNu, evaluations = c.sliceSampler.Move(c.rng, c.logNu, func(logNu float64) float64 {
		return c.logDensity(logNu, float64(len(held)), heldSum)
	})
	nu := c.Extra()
	for i, square := range c.squares {
		if len(held) > 0 && held[0] == i {
			held = held[1:]
		} else {
			c.lambda[i] = 2 * c.rng.Gamma((nu+1)/2) / (nu + square)
		}
	}
	return (20+evaluations)*float64(len(c.squares)) + 100*evaluations
}

// checkCollapse fails the fit if σ has fallen to its floor by giving up a fifth of the rows.
func (c *studentChain) checkCollapse() {
	far := 0
	for _, square := range c.squares {
		if square > 1e6 {
			far++
		}
	}
	if 5*far > c.design.N {
		task.Fail(errCollapse)
	}
}

// logDensity is the conditional of log ν. The held rows count by the Gamma densities of their λ.
func (c *studentChain) logDensity(logNu, held, heldSum float64) float64 {
	nu := math.Exp(logNu)
	if nu < leastNu {
		return math.Inf(-1)
	}
	upper, _ := math.Lgamma((nu + 1) / 2)
	lower, _ := math.Lgamma(nu / 2)
	free := (float64(c.design.N)-held)*(upper-lower-logNu/2) - (nu+1)/2*linalg.SumLog1p(1/nu, c.squares)
	return nuShape*logNu - nuRate*nu + free + held*(nu/2*(logNu-math.Ln2)-lower) + nu/2*heldSum
}

// Tune implements Chain.
func (c *studentChain) Tune() {
	c.sliceSampler.Tune()
	c.latentChain.Tune()
	if c.leverage != nil {
		c.leverage.tune()
		c.sweepPrior()
		c.restartAverages()
	}
}

// Extra implements Chain.
func (c *studentChain) Extra() float64 { return math.Exp(c.logNu) }
