package impact

import (
	"math"
	"slices"

	"bayesreg/core/chain"
	"bayesreg/internal/random"
	"bayesreg/internal/sampler/spikeslab"
	"bayesreg/internal/statespace"
)

// point stands for the scales of the noise, the level and the seasons, as the priors code them.
type point [3]float64

// maxCoordinate bounds a point, far out in the tails, so that no variance overflows or vanishes.
const maxCoordinate = 40

// randomWalkChance is how often a random-walk step follows an independence step.
const randomWalkChance = 1.0 / 16

// position is a point with all that was worked out there.
type position struct {
	at       point
	scales   statespace.Scales
	problem  *whitened
	evidence evidence
	// base is the log prior plus the log likelihood without controls.
	base float64
	// score is the log posterior, given which controls are in and the slab's weight. It is
	// NaN once either has changed.
	score float64
	// proposed is the proposal's density here, or 0 if that is not known.
	proposed float64
}

// sampler is one chain. A sweep draws the scales with the states and the coefficients
// integrated out, and then the controls with the states integrated out. No state is ever
// conditioned on, so the level and the regression do not hold each other back.
type sampler struct {
	*posterior
	rng            *random.Rand
	current, trial *position
	history        *history
	// How often a sweep tries to move the scales, and how often it then adds a slice step, which
	// needs no fitted proposal.
	moveChance, sliceChance float64
	tried, accepted         float64

	selection selection
	beta      []float64          // of the selection's members
	selector  *spikeslab.Sampler // nil if the selection is fixed
}

func (p *posterior) newSampler(index int, rng *random.Rand) *sampler {
	s := &sampler{posterior: p, rng: rng, history: &p.proposal.histories[index]}
	s.current = &position{problem: newWhitened(p.data, p.model, p.control)}
	s.trial = &position{problem: newWhitened(p.data, p.model, p.control)}
	s.selection.slab, s.beta = p.regression.Slab(), make([]float64, len(p.data.controls))
	if p.selects != nil {
		s.selector = p.selects.NewSampler(rng)
	} else {
		s.selection.follow(slices.Repeat([]int8{1}, len(s.beta)), p.regression.Weight.Fixed)
	}
	// Much noise with little drift, and the reverse, can both be modes. Chains start from one to the other.
	at, along := p.start, 2*(float64(index)+rng.Float64())/float64(len(p.proposal.histories))-1
	at[0], at[1], at[2] = at[0]-along, at[1]+2*along, at[2]+2*rng.Float64()-1
	s.try(at)
	s.accept()
	s.drawControls()
	for d := range p.dims() {
		s.sliceStep(d)
	}
	return s
}

// try moves the trial position to a point, and returns the log posterior there.
func (s *sampler) try(at point) float64 {
	if !(max(math.Abs(at[0]), math.Abs(at[1]), math.Abs(at[2])) < maxCoordinate) {
		return math.Inf(-1)
	}
	trial := s.trial
	trial.at, trial.proposed = at, 0
	if trial.scales, trial.base = s.scales(at); math.IsInf(trial.base, -1) {
		return trial.base
	}
	unit := 1.0
	if s.noiseUnits {
		unit = trial.scales.Noise
	}
	trial.base += trial.problem.set(trial.scales, unit)
	trial.score = trial.base + trial.evidence.integrate(trial.problem, &s.selection)
	return trial.score
}

// score returns the log posterior at the current position.
func (s *sampler) score() float64 {
	if math.IsNaN(s.current.score) {
		s.current.score = s.current.base + s.current.evidence.integrate(s.current.problem, &s.selection)
	}
	return s.current.score
}

func (s *sampler) accept() {
	s.current, s.trial = s.trial, s.current
	if s.selector != nil {
		s.selector.Bind(s.current.problem)
	}
}

// independenceStep is a Metropolis step to a draw of the proposal, for one pass of the filter.
func (s *sampler) independenceStep() {
	if s.current.proposed == 0 {
		s.current.proposed = s.proposal.density(s.current.at)
	}
	next, proposed := s.proposal.draw(s.rng)
	s.tried++
	if s.rng.Accept(s.try(next) - s.score() + math.Log(s.current.proposed/proposed)) {
		s.accepted++
		s.accept()
		s.current.proposed = proposed
	}
}

// randomWalkStep is a Metropolis step long enough to reach a mode that the proposal lacks.
func (s *sampler) randomWalkStep() {
	next, lengths := s.current.at, point{3 / math.Sqrt(float64(s.data.count)), 1.2, 1.2}
	for d := range s.dims() {
		next[d] += lengths[d] * s.rng.NormFloat64()
	}
	if s.rng.Accept(s.try(next) - s.score()) {
		s.accept()
	}
}

func (s *sampler) sliceStep(d int) {
	start := s.current.at
	at := start
	at[d] = s.rng.Slice(start[d], sliceWidths[d], func(x float64) float64 {
		if x == start[d] {
			return s.score()
		}
		at[d] = x
		return s.try(at)
	})
	// A slice step that moves ends on the point that it tried last.
	if at != start {
		s.accept()
	}
}

var (
	sliceWidths = point{0.5, 2, 2}
	unitScales  = statespace.Scales{Noise: 1, Level: 1, Season: 1}
)

func (s *sampler) drawControls() (work float64) {
	if s.selector == nil {
		s.current.evidence.draw(s.rng, s.beta)
		return 0
	}
	work = s.selector.Sweep()
	state := s.selector.State()
	if s.selection.follow(state.Included, state.Global) {
		s.current.score = math.NaN()
	}
	for i, j := range s.selection.members {
		s.beta[i] = state.Beta[j]
	}
	return work
}

// Sweep implements chain.Sampler.
func (s *sampler) Sweep() float64 {
	if s.proposal.margins == nil {
		s.sliceStep(s.history.seen % s.dims())
	} else if s.rng.Float64() < s.moveChance {
		s.independenceStep()
		if u := s.rng.Float64(); u < s.sliceChance {
			s.sliceStep(s.rng.IntN(s.dims()))
		} else if u > 1-randomWalkChance {
			s.randomWalkStep()
		}
	}
	s.history.add(s.current.at)
	return 200 + s.drawControls() + s.current.problem.takeWork() + s.trial.problem.takeWork()
}

// Tune implements chain.Sampler. The more independence steps are refused, the more slice steps
// help out. If most are accepted, some sweeps keep their scales: moving them is the costly part,
// while the coefficients and the forecast are new in every draw anyway.
func (s *sampler) Tune() {
	const enoughMoves = 0.5 // for each sweep
	s.proposal.arrive(s.dims())
	rate := (s.accepted + 1) / (s.tried + 4)
	s.moveChance, s.sliceChance = min(1, enoughMoves/rate), max(1.0/128, 1-2.5*rate)
	s.tried, s.accepted, s.current.proposed = 0, 0, 0
	if s.selector != nil {
		s.selector.Tune()
	}
}

// Record implements chain.Sampler. Its one vector is a draw of the pre-period's last state, in
// standardised units.
func (s *sampler) Record(draw *chain.Draw) {
	scales, problem, y := s.current.scales, s.current.problem, &s.data.y
	draw.Scalars[0], draw.Scalars[1] = y.scale*scales.Noise, y.scale*scales.Level
	if s.model.Seasons > 0 {
		draw.Scalars[2] = y.scale * scales.Season
	}
	clear(draw.Beta)
	clear(draw.Included)
	members := s.selection.members
	if len(s.data.controls) > 0 {
		draw.Scalars[s.dims()] = float64(len(members))
	}
	for i, j := range members {
		draw.Beta[s.data.kept[j]] = s.beta[i] * problem.unit * y.scale / s.data.controls[j].scale
		draw.Included[s.data.kept[j]] = 1
	}
	for _, last := range draw.Vectors {
		problem.lastMean(last, members, s.beta)
		problem.filter.DrawLast(s.rng, last)
	}
}
