// Package family holds the likelihoods. Each checks its outcome, and wraps any prior's sampler
// into a chain that also draws the intercept and the likelihood's own parameter.
//
// Priors see only weighted Gaussian problems. The Student t is a scale mixture of those.
// Bernoulli, binomial and negative binomial likelihoods share one logistic form, which is made
// Gaussian by Pólya-Gamma variables, or approximated and then corrected by a Metropolis step.
package family

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/core/varying"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
	"bayesreg/internal/unshrunk"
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
	// Varying is nil until [Model.Vary] is given some terms.
	Varying *varying.Model
	// Repeats counts the rows that [Model.Inspect] took for copies of others.
	Repeats int

	name                    string
	takesTrials             bool
	response, designWeights []float64
	newChain                func(base *chainBase, index int) Chain
	// These may be nil. They serve the methods Inspect and Pilot, and Noise under Jeffreys' prior.
	inspect       func(design.Source, []design.Term, *task.Control)
	pilot         func(*chainBase, Fitter)
	checkJeffreys func(*design.Design) error

	// For the Student t: the factors on each row's weight that would tame its wild values, and the wildest columns.
	tamedX, tamedY []float64
	wild           []wildRows
}

// Chain is one Markov chain of a whole regression, in the units of its design.
type Chain interface {
	// Sweep, Tune, State and Averages are as in [linear.Sampler].
	Sweep() (work float64)
	Tune()
	State() *linear.State
	Averages(dst []float64)
	// Unshrunk returns the intercept beside the design's centred columns and response, or 0 if there is
	// none, and the forced coefficients. It may draw them, so call it once for each state that is recorded.
	Unshrunk() (intercept float64, forced []float64)
	// Effects returns the varying effects.
	Effects() varying.State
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

// Vary adds varying effects to the model. It must precede [Model.Inspect].
func (m *Model) Vary(terms []varying.Term) (err error) {
	if len(terms) > 0 && m.Y == nil {
		return errors.New("varying effects need the rows themselves, not their moments")
	}
	m.Varying, err = varying.New(terms, len(m.Y), m.designWeights, m.HasSigma)
	m.Gaussian = m.Gaussian && m.Varying == nil
	return err
}

// Inspect looks in X and y for what would mislead the likelihood: rows that are copies, and wild values.
// It must precede [Model.Design], and fails through task.Fail.
func (m *Model) Inspect(x design.Source, terms []design.Term, control *task.Control) {
	if m.inspect != nil {
		m.inspect(x, terms, control)
	}
}

// Design reads X. It fills in the options' weights and scaling itself, and must precede the
// methods that take its result.
func (m *Model) Design(x design.Source, options design.Options) (*design.Design, error) {
	rows, _ := x.Dims()
	if _, moments := x.(*design.Moments); !moments && rows != len(m.Y) {
		return nil, fmt.Errorf("X has %d rows, but y has %d", rows, len(m.Y))
	}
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

// Force gives some columns of a design from [Model.Design] a prior that does not shrink them.
// It fails through task.Fail.
func (m *Model) Force(d *design.Design, columns []int, control *task.Control) *unshrunk.Block {
	return unshrunk.New(d, columns, !m.HasSigma, control)
}

// Noise returns the law of σ. A nil prior is Jeffreys'.
func (m *Model) Noise(block *unshrunk.Block, prior *NoisePrior) (linear.Noise, error) {
	d := block.Design
	noise := linear.Noise{DF: float64(block.Freedom), Squares: noiseFloor * d.ResponseSquares}
	if m.Varying != nil {
		noise.DF += float64(m.Varying.Freedom)
	}
	switch {
	case !m.HasSigma && prior != nil:
		return noise, fmt.Errorf("noise is a prior on sigma, which the %s family does not have", m.name)
	case !m.HasSigma:
		return linear.Noise{Known: true}, nil
	case prior == nil && m.checkJeffreys != nil:
		return noise, m.checkJeffreys(d)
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
func (m *Model) Workspace(block *unshrunk.Block) float64 {
	const vectors = 20
	d := block.Design
	if m.Gaussian {
		return d.Workspace(false) + block.Workspace(false)
	}
	values := vectors * float64(d.Rows+len(d.Kept))
	if movesByRows(block) {
		values += float64(d.Rows * d.Rows)
	}
	return d.Workspace(false) + 2*(d.Workspace(true)+block.Workspace(true)+m.Varying.Workspace(len(d.Kept))) + 8*values
}

// Fitter returns the coefficients of some sparse fit to a problem.
type Fitter func(linear.Problem) []float64

// Pilot returns a Gaussian regression that has about the likelihood's modes, to search in. Its noise
// is unknown. It fails through task.Fail.
func (m *Model) Pilot(block *unshrunk.Block, fit Fitter) linear.Problem {
	if m.pilot == nil {
		return block.Problem()
	}
	base := m.newChainBase(block, nil, random.New(0, 0))
	base.latent = base.newGaussianRows(true)
	m.pilot(base, fit)
	return base.latent.Problem()
}

// NewChain starts the chain of that index around a new sampler, which it binds. It fails through task.Fail.
func (m *Model) NewChain(block *unshrunk.Block, sampler linear.Sampler, rng *random.Rand, index int) Chain {
	base := m.newChainBase(block, sampler, rng)
	base.varying, base.reversible = m.Varying, true
	return m.newChain(base, index)
}

func (m *Model) newChainBase(block *unshrunk.Block, sampler linear.Sampler, rng *random.Rand) *chainBase {
	return &chainBase{Sampler: sampler, design: block.Design, block: block, intercept: block.Design.Intercept(), rng: rng}
}
