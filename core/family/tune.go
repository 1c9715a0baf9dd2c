package family

import "math"

const (
	// The bounds on |ψ| in calibrated augmentation, which trade its acceptance against its stride.
	firstReach, leastReach, mostReach = 3, 1, 7
	// farthestPull keeps a row that is fitted very badly from swamping sums of squares.
	farthestPull = 1e4
	// A fit of the Gaussian approximation that is accepted this often is not worth redoing.
	goodAcceptance = 0.85
)

// start climbs from the model with only an intercept by damped Newton steps. Each is a draw under
// the current Gaussian approximation, so chains end at different places near the posterior's bulk.
func (c *logitChain) start() {
	const rounds, sweeps, levelGain = 30, 3, 2
	if c.intercept {
		c.now.intercept = c.truth.level(c.now.eta)
		for i := range c.now.eta {
			c.now.eta[i] = c.now.intercept
		}
	}
	c.logLik = math.NaN()
	climb, farthest := move{surrogate: c.approximation, inner: sweeps}, 16.0
	for round := range rounds {
		c.updateParameter()
		copy(c.expansionPoint.mean, c.now.eta)
		c.approximation.fit(c.truth, c.expansionPoint, farthest)
		c.propose(&climb)
		logLik := c.logLikelihood(c.next.eta)
		gain, promised := logLik-c.currentLogLik(), climb.logLikelihood(c.next.eta)-climb.logLikelihood(c.now.eta)
		// The first round always counts, since a prior need not start at β = 0.
		accept := round == 0 || gain > min(0, promised-levelGain)
		c.finish(accept, logLik)
		if accept && round > 0 && gain < levelGain {
			break
		}
		if accept {
			farthest *= 2
		} else {
			farthest = min(farthest, 16) / 4
		}
	}
	copy(c.expansionPoint.mean, c.now.eta)
	c.expansionPoint.weigh(c.truth, c.now.eta)
	c.expansionPoint.settle()
	c.refit(true)
	c.work = 0
}

// Tune implements Chain.
func (c *logitChain) Tune() {
	c.expansionPoint.settle()
	if c.calibrated.tries >= fewTries/2 {
		c.reach = min(max(c.reach+4*(0.6-c.calibrated.acceptance()), leastReach), mostReach)
	}
	approximate := c.fixed.tries < 4*fewTries || c.fixed.acceptance() < goodAcceptance
	// Where the posterior is nearly Gaussian, the surrogates need no help.
	for _, direct := range c.direct {
		direct.schedule(max(1-c.fixed.acceptance(), leastShare) * c.stepWork / max(c.states, 1))
	}
	c.moves.tune()
	c.refit(approximate)
	if c.parameter != nil {
		c.parameter.tune()
	}
	// The prior weighs its moves by the costs of the problem that it will spend most on.
	busiest := &c.plain
	if c.fixed.load() > c.plain.load()+c.calibrated.load() {
		busiest = &c.fixed
	}
	rows, _ := busiest.pose(c.rng, c.now.eta)
	c.proposer.Save() // tuning moves it, perhaps to a better mode, under a surrogate
	c.tunePrior(&c.next, &c.now, rows)
	c.latent.tune()
	c.approximation.rows.tune()
	c.finish(c.judge(busiest))
	c.restartAverages()
	c.stepWork = 0
}

// refit fits the surrogates at the expansion point, the Gaussian one only if asked.
func (c *logitChain) refit(approximate bool) {
	for i := range c.curvature {
		_, c.curvature[i] = c.expansionPoint.derivatives(c.truth, i)
	}
	c.softened.calibrate(c.truth, c.expansionPoint, c.reach)
	if approximate {
		c.approximation.fit(c.truth, c.expansionPoint, farthestPull)
	}
}
