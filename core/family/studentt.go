package family

import (
	"math"

	"bayesreg/core/linalg"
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
	m.newChain = func(base *link) Chain {
		d := base.design
		c := &studentChain{
			latentChain: latentChain{base, newPoint(d.Rows)}, outcome: m.Outcome,
			squares: make([]float64, d.Rows), logNu: math.Log(2) + base.rng.Float64(),
		}
		for i, y := range m.response {
			c.latent.weights[i], c.latent.response[i] = m.weight(i), (y-d.ResponseMean)/d.ResponseScale
		}
		c.sweepPrior()
		return c
	}
	return nil
}

type studentChain struct {
	latentChain
	outcome Outcome
	squares []float64 // weight·residual²/σ²
	logNu   float64
	slider  slider
}

// Sweep implements Chain. It draws ν with the λ integrated out, then the λ, then all else.
func (c *studentChain) Sweep() float64 {
	sigma := c.State().Sigma
	precision := 1 / (sigma * sigma)
	for i, eta := range c.now.eta {
		residual := c.latent.response[i] - eta
		c.squares[i] = c.outcome.weight(i) * residual * residual * precision
	}
	var evaluations float64
	c.logNu, evaluations = c.slider.move(c.rng, c.logNu, c.logDensity)
	nu := c.Extra()
	for i, square := range c.squares {
		c.latent.weights[i] = c.outcome.weight(i) * 2 * c.rng.Gamma((nu+1)/2) / (nu + square)
	}
	return (20+evaluations)*float64(len(c.squares)) + 100*evaluations + c.sweepPrior()
}

// logDensity is the conditional of log ν.
func (c *studentChain) logDensity(logNu float64) float64 {
	nu := math.Exp(logNu)
	if nu < leastNu {
		return math.Inf(-1)
	}
	upper, _ := math.Lgamma((nu + 1) / 2)
	lower, _ := math.Lgamma(nu / 2)
	return nuShape*logNu - nuRate*nu + float64(c.design.N)*(upper-lower-logNu/2) - (nu+1)/2*linalg.SumLog1p(1/nu, c.squares)
}

// Tune implements Chain.
func (c *studentChain) Tune() {
	c.slider.tune()
	c.latentChain.Tune()
}

// Extra implements Chain.
func (c *studentChain) Extra() float64 { return math.Exp(c.logNu) }
