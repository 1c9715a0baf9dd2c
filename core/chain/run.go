package chain

import (
	"cmp"
	"math"

	"bayesreg/core/diagnostics"
	"bayesreg/core/random"
	"bayesreg/core/task"
)

// Run samples a model into out. Chain k draws its random numbers from random.New(seed, k), and
// every decision rests on the draws and on counted work, so one seed gives one result.
//
// A run that falls short of convergence is not an error: the report's verdict says so.
func Run(model Model, options Options, out *Draws) (report Report, err error) {
	err = task.Run(func() error {
		if err := options.Check(); err != nil {
			return err
		}
		store, err := newStore(out, model, options)
		if err != nil {
			return err
		}
		r := &run{model: model, Options: options, store: store}
		r.start()
		if model.Independent {
			r.thin = 1
			r.sample(0)
			report.Verdict = Verdict{Converged: true}
		} else {
			report.Verdict = r.converge()
		}
		report.Tune, report.Thin, report.Work = r.tuned, r.thin, r.work()
		return nil
	})
	return report, err
}

// run is the state of Run. Its methods fail through task.Fail.
type run struct {
	Options
	model   Model
	store   *store
	walkers []*walker
	// Of each chain: sweeps in all, sweeps before the last Tune, and sweeps for each draw.
	sweeps, tuned, thin int
	sweepWork           float64 // of one sweep of every chain, when last measured
}

func must(err error) {
	if err != nil {
		task.Fail(err)
	}
}

func (r *run) start() {
	r.walkers = make([]*walker, r.Chains)
	must(task.Parallel(r.Cores, r.Chains, func(chain int) {
		r.Control.Poll()
		sampler := r.model.New(chain, random.New(r.Seed, uint64(chain)))
		r.walkers[chain] = newWalker(sampler, chain, r.model, r.Control)
	}))
}

func (r *run) work() (sum float64) {
	for _, w := range r.walkers {
		sum += w.work
	}
	return sum
}

// each runs a stage in which step makes that many sweeps of every chain.
func (r *run) each(stage task.Stage, sweeps int, step func(w *walker)) {
	const threadWork = 1e5 // less is not worth waking a thread for
	cores, before := r.Cores, r.work()
	if r.sweeps > 0 && float64(sweeps)*r.sweepWork < threadWork {
		cores = 1
	}
	r.Control.Begin(stage, r.Chains*sweeps)
	must(task.Parallel(cores, r.Chains, func(chain int) {
		step(r.walkers[chain])
		r.walkers[chain].report()
	}))
	if sweeps > 0 {
		r.sweeps, r.sweepWork = r.sweeps+sweeps, (r.work()-before)/float64(sweeps)
	}
}

// sample draws all but the first kept draws, which come from halving those already stored.
func (r *run) sample(kept int) {
	r.each(task.Sampling, (r.Draws-kept)*r.thin, func(w *walker) {
		if kept > 0 {
			r.store.halve(w.chain)
		}
		for draw := kept; draw < r.Draws; draw++ {
			w.advance(r.thin)
			r.store.record(w, draw)
		}
	})
	must(r.store.pack())
}

// converge warms up, then samples for longer and longer until the verdict is good or the
// budget rules that out.
func (r *run) converge() Verdict {
	pilot := r.warmUp()
	r.thin = r.plannedThin(pilot)
	r.sample(0)
	if r.Draws < 2*diagnostics.MinDraws {
		// Only the pilot can be judged, and a warm-up of the user's own length is not held to that.
		return Verdict{Converged: pilot.settled || r.Tune != nil}
	}
	for apart := 0; ; {
		verdict := r.judge()
		if apart++; verdict.RHat < apartRHat {
			apart = 0
		}
		// Both are multiples of the work that the stored draws took.
		needed, affordable := verdict.shortfall, r.affordableSweeps()/float64(r.Draws*r.thin)
		switch {
		case verdict.Converged && !r.worthPolishing(verdict) || r.Thin > 0 || apart > maxApart || affordable < 1 || needed > hopeless*(1+affordable):
			return verdict
		case needed > farShort && affordable > farShort && r.Tune == nil:
			// So poor a run may hold a transient, and has much to teach the kernel.
			r.each(task.Tuning, 0, func(w *walker) { w.Tune() })
			r.tuned = r.sweeps
			r.thin = int(math.Floor(float64(r.thin) * min(needed, affordable, 2*farShort)))
			r.sample(0)
		default:
			r.thin *= 2
			r.sample(r.Draws / 2)
		}
	}
}

const (
	// farShort is the shortfall beyond which starting again wastes little.
	farShort = 6
	// Chains that stay this far apart through maxApart extensions, each about tenfold, are stuck.
	apartRHat, maxApart = 1.5, 3
	// polishShare is the share of the cap that may go on a run that has converged already.
	polishShare = 0.4
	// hopeless is how many times the budget a run must seem to need before it is given up.
	hopeless = 4
	// maxAutoSweeps bounds each chain however cheap its sweeps: one that has not mixed by then is stuck.
	maxAutoSweeps = 3e7
)

// worthPolishing reports whether to double a converged run in which some coefficient still shows
// R-hat above 1.01 or a small ESS, as a user who checks each one would see.
func (r *run) worthPolishing(verdict Verdict) bool {
	const enoughDraws = 450 // with shorter half-chains, chance alone leaves such blemishes
	return verdict.blemish >= 1 && r.Draws/2 >= enoughDraws && r.Chains > 1 &&
		r.work()*max(2, verdict.blemish/2) < polishShare*cmp.Or(r.MaxWork, DefaultMaxWork)
}

// affordableSweeps returns how many more sweeps each chain can make under the cap.
func (r *run) affordableSweeps() float64 {
	left := cmp.Or(r.MaxWork, DefaultMaxWork) - r.work()
	if !(left > 0) {
		return 0
	}
	return max(0, min(left/r.sweepWork, maxAutoSweeps-float64(r.sweeps)))
}
