// Package family holds the likelihoods. Each checks its outcome, and wraps any prior's sampler
// into a chain that also draws the intercept and the likelihood's own parameter.
//
// Priors see only weighted Gaussian problems. The Student t is a scale mixture of those.
// Bernoulli, binomial and negative binomial likelihoods share one logistic form, which is made
// Gaussian by Pólya-Gamma variables, or approximated and then corrected by a Metropolis step.
package family

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/linear"
	"bayesreg/core/random"
)

// families registers each likelihood: a function that checks a model's outcome and completes it.
var families = map[string]func(*Model) error{
	"gaussian":          gaussian,
	"student_t":         studentT,
	"bernoulli":         bernoulli,
	"binomial":          binomial,
	"negative_binomial": negativeBinomial,
}

// Model is a likelihood with its outcome. Chains share it.
type Model struct {
	Outcome
	// Gaussian promises that a prior is only ever bound to the design's own problem.
	Gaussian bool
	// HasSigma says that the likelihood has a noise scale. Otherwise priors take σ as 1.
	HasSigma bool
	// Extra names the likelihood's own parameter, or is empty.
	Extra string
	// Observations is how many the rows stand for, where a row can hold many: trials, counts or
	// repeats. It is zero for the likelihoods with σ.
	Observations float64

	name                    string
	intercept, takesTrials  bool
	response, designWeights []float64
	newChain                func(*link) Chain
}

// Chain is one Markov chain of a whole regression, in the units of its design.
type Chain interface {
	// Sweep, Tune, State and Averages are as in [linear.Sampler].
	Sweep() (work float64)
	Tune()
	State() *linear.State
	Averages(dst []float64)
	// Intercept returns the intercept beside the design's centred columns and response, or 0 if
	// there is none. It may draw it, so call it once for each state that is recorded.
	Intercept() float64
	// Extra returns the parameter that [Model.Extra] names.
	Extra() float64
}

// New checks an outcome against the named family.
func New(name string, outcome Outcome) (*Model, error) {
	complete := families[name]
	if complete == nil {
		return nil, unknown(name)
	}
	if err := outcome.check(); err != nil {
		return nil, err
	}
	m := &Model{Outcome: outcome, name: name}
	if err := complete(m); err != nil {
		return nil, err
	}
	if outcome.Trials != nil && !m.takesTrials {
		return nil, fmt.Errorf("trials are only for the binomial family, not %s", name)
	}
	return m, nil
}

// FromMoments returns the model for data that are known only by their moments.
func FromMoments(name string) (*Model, error) {
	switch {
	case families[name] == nil:
		return nil, unknown(name)
	case name != "gaussian":
		return nil, design.ErrNeedsRows
	}
	m := &Model{name: name}
	return m, gaussian(m)
}

func unknown(name string) error {
	return fmt.Errorf("family must be one of %q, not %q", slices.Sorted(maps.Keys(families)), name)
}

// Design reads X. It fills in the options' weights and scaling itself, and must precede the
// methods that take its result.
func (m *Model) Design(x design.Source, options design.Options) (*design.Design, error) {
	rows, _ := x.Dims()
	if _, moments := x.(*design.Moments); !moments && rows != len(m.Y) {
		return nil, fmt.Errorf("X has %d rows, but y has %d", rows, len(m.Y))
	}
	m.intercept = options.Intercept
	options.Weights, options.ScaleResponse = m.designWeights, m.HasSigma
	return design.New(x, m.response, options)
}

// NoisePrior is 1/σ² ~ Gamma(DF/2, rate DF·(1 − ExpectedR2)·var(y)/2) (Scott and Varian 2014).
type NoisePrior struct {
	DF         float64 `json:"df"`
	ExpectedR2 float64 `json:"expected_r2"`
}

// noiseFloor is the default prior sum of squares over ⟨y, y⟩. It keeps a perfect fit proper.
const noiseFloor = 1e-12

// Noise returns the law of σ on a design from [Model.Design]. A nil prior is Jeffreys'.
func (m *Model) Noise(d *design.Design, prior *NoisePrior) (linear.Noise, error) {
	noise := linear.Noise{DF: float64(d.N), Squares: noiseFloor * d.ResponseSquares}
	if m.intercept {
		noise.DF--
	}
	switch {
	case !m.HasSigma && prior != nil:
		return noise, fmt.Errorf("noise is a prior on sigma, which the %s family does not have", m.name)
	case !m.HasSigma:
		return linear.Noise{Known: true}, nil
	case prior == nil:
		return noise, nil
	case !(prior.DF > 0 && prior.DF <= maxCount):
		return noise, fmt.Errorf("the noise's df must be positive and at most %g, not %v", float64(maxCount), prior.DF)
	case !(prior.ExpectedR2 >= 0 && prior.ExpectedR2 < 1):
		return noise, fmt.Errorf("expected_r2 must be at least 0 and below 1, not %v", prior.ExpectedR2)
	}
	if squares := prior.DF * (1 - prior.ExpectedR2) * d.ResponseVariance; squares > 0 && !math.IsInf(squares, 1) {
		noise.Squares = squares
	}
	noise.DF += prior.DF
	return noise, nil
}

// Workspace bounds the bytes that one chain allocates, beside those of its prior.
func (m *Model) Workspace(d *design.Design) float64 {
	const vectors = 20
	if m.Gaussian {
		return d.Workspace(false)
	}
	values := vectors * float64(d.Rows+len(d.Kept))
	if movesByRows(d) {
		values += float64(d.Rows * d.Rows)
	}
	return d.Workspace(false) + 2*d.Workspace(true) + 8*values
}

// NewChain starts a chain around a new sampler, which it binds. It fails through task.Fail.
func (m *Model) NewChain(d *design.Design, sampler linear.Sampler, rng *random.Rand) Chain {
	base := &link{Sampler: sampler, design: d, intercept: m.intercept, rng: rng}
	if !m.Gaussian {
		base.latent = newGaussianRows(d, false)
	}
	return m.newChain(base)
}
