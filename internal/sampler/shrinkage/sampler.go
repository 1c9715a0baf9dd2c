// Package shrinkage samples global-local priors: βⱼ ~ N(0, σ²vⱼ), with vⱼ = τ²λⱼ².
//
// A cost model builds the sweep from these moves, each of which keeps the posterior:
//
//   - scan updates each (λⱼ, βⱼ) given the other coefficients, and updateLocals each λⱼ given βⱼ;
//   - recentre updates τ with every vⱼ held;
//   - rescale moves τ and σ with the small coefficients, the large ones integrated out;
//   - swap changes which coefficients are large;
//   - block updates τ and σ with all of β integrated out;
//   - updateGroups moves the λ that the columns of one term share, and updateCap a learnt c.
package shrinkage

import (
	"math"
	"slices"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/random"
	"bayesreg/internal/sampler/subset"
)

// Config states a global-local prior on standardised columns.
type Config struct {
	// Local is nil for ridge regression, where every λⱼ is 1.
	Local Local
	// Terms share one λ each. A term's columns are consecutive, and have the same Units.
	Terms *subset.Terms
	// Starts are estimates near which the posterior may have a mode.
	Starts []linear.Estimate
	// Spiky says that the posterior holds a few large λⱼ among many tiny ones.
	Spiky bool
	// LogPrior is the log density of log τ². If it is nil, τ² is fixed at Tau2.
	LogPrior func(logTau2 float64) float64
	Tau2     float64
	// Cap is 1/c² in a spiky prior's regularised variance 1/vⱼ = 1/(τ²λⱼ²) + 1/c².
	// If LearnsCap, which needs a known σ, this is its prior mean.
	Cap       float64
	LearnsCap bool
	// Units multiplies each vⱼ: the squared scale of a column whose prior is not standardised.
	Units []float64
	// Report turns τ² into State.Global.
	Report func(tau2 float64) float64
	Noise  linear.Noise
	// NonReversible gives up the reversibility of a sweep, for callers that do not need it.
	NonReversible bool
	Control       *task.Control
}

// Sampler is one chain.
type Sampler struct {
	Config
	rng    *random.Rand
	fit    linear.Fit
	fitted bool // whether the running fit is up to date
	costs  linear.Costs
	// rows is n, and information is a typical ⟨xⱼ, xⱼ⟩, which latent weights make differ from it.
	rows, information float64
	lambda2           []float64
	tau2              float64
	sigma             float64
	work              float64

	sizes   []int32 // by column: that of the term which it leads, or 0
	groups  [][]int // the terms with several columns
	scratch []float64

	meanCap, savedCap float64
	capEvidence       capEvidence

	moves   []func(backward bool)
	rescale rescaleMove
	swap    *largeScaleSwap
	block   blockMove

	state, saved linear.State
	reported     bool // whether state is up to date
	savedLambda2 []float64
	conditional  linear.Conditional
	shrinkageSum []float64
	sweeps       float64
}

// NewSampler starts a chain at β = 0, with local variances from their prior.
func NewSampler(config Config, rng *random.Rand) *Sampler {
	p := len(config.Units)
	s := &Sampler{
		Config: config, rng: rng, fit: linear.Fit{Beta: make([]float64, p)}, tau2: config.Tau2, sigma: 1, meanCap: config.Cap,
		lambda2: slices.Repeat([]float64{1}, p), shrinkageSum: make([]float64, p),
	}
	s.state.Shrinkage = make([]float64, p)
	s.sizes = make([]int32, p)
	for _, columns := range s.Terms.Columns {
		s.sizes[columns[0]] = int32(len(columns))
		if s.Local != nil {
			s.setLocal(columns[0], s.Local.Draw(rng))
			if len(columns) > 1 {
				s.groups = append(s.groups, columns)
			}
		}
	}
	total := 1e-100 + linalg.Dot(s.Units, s.lambda2)
	if s.LogPrior != nil {
		s.tau2 = min(math.Exp(rng.NormFloat64())/total, 10) // the prior then expects as much signal as noise
	}
	if s.rescale.labels = newLabels(s); s.Spiky {
		s.swap = newLargeScaleSwap(s)
	}
	s.block.init(s)
	return s
}

// Workspace bounds the bytes that one chain allocates on problem.
func Workspace(problem linear.Problem) float64 {
	_, p := problem.Dims()
	order, _, _ := blockShape(problem)
	return 2*subset.Workspace(p) + 8*(2*float64(order*order)+10*float64(p))
}

// raw returns vⱼ before it is regularised.
func (s *Sampler) raw(j int) float64 { return s.Units[j] * s.tau2 * s.lambda2[j] }

// variance returns vⱼ for the given τ²λⱼ².
func (s *Sampler) variance(j int, raw float64) float64 {
	if s.Cap != 0 {
		raw /= 1 + s.Cap*raw
	}
	return s.Units[j] * raw
}

// Bind implements linear.Sampler.
func (s *Sampler) Bind(problem linear.Problem) {
	n, _ := problem.Dims()
	s.fit.Problem, s.costs, s.rows = problem, problem.Costs(), float64(n)
	s.fitted = false
	if s.moves == nil {
		s.choose()
	}
}

// refit brings the running fit up to date, for the moves that use it.
func (s *Sampler) refit() {
	if !s.fitted {
		s.fit.Reset()
		s.fitted = true
		s.work += float64(len(s.Units)) * s.costs.AddFit
	}
}

// Sweep implements linear.Sampler.
func (s *Sampler) Sweep() float64 {
	if !s.NonReversible && s.rng.Coin() {
		for _, move := range slices.Backward(s.moves) {
			move(true)
		}
	} else {
		for _, move := range s.moves {
			move(false)
		}
	}
	s.sweeps, s.reported = s.sweeps+1, false
	for j, factor := range s.State().Shrinkage {
		s.shrinkageSum[j] += factor
	}
	work := s.work
	s.work = 0
	return work
}

// Tune implements linear.Sampler.
func (s *Sampler) Tune() {
	s.block.tune()
	for i := 0; s.block.farMode && i < farJumpsPerTune; i++ {
		s.block.jumpFar(false)
	}
	s.choose()
	s.sweeps, s.reported = 0, false
	clear(s.shrinkageSum)
}

// State implements linear.Sampler.
func (s *Sampler) State() *linear.State {
	if !s.reported {
		for j, lambda2 := range s.lambda2 {
			s.state.Shrinkage[j] = 1 / (1 + s.rows*s.variance(j, s.tau2*lambda2))
		}
		s.state.Beta, s.state.Sigma, s.state.Global = s.fit.Beta, s.sigma, s.Report(s.tau2)
		s.reported = true
	}
	return &s.state
}

// Averages implements linear.Sampler.
func (s *Sampler) Averages(dst []float64) {
	for j, sum := range s.shrinkageSum {
		dst[j] = sum / s.sweeps
	}
}

type average struct{ sum, count float64 }

func (a *average) add(x float64) { a.sum, a.count = a.sum+x, a.count+1 }

func (a *average) mean() float64 { return a.sum / max(a.count, 1) }
