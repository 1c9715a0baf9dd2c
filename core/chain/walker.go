package chain

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"bayesreg/core/memory"
	"bayesreg/core/task"
)

const (
	// pollWork is how much work, about a millisecond, passes between looks at the control block.
	pollWork = 1e6
	// leastWork is charged for a sweep that reports less, so that every loop polls and ends.
	leastWork = 10
	// reserveBytes is how much a chain's growing storage takes between checks of memory.
	reserveBytes = 32 << 20
)

// walker drives one chain and counts its work.
type walker struct {
	Sampler
	chain   int
	control *task.Control
	// state is room for a draw that is not stored as it is, and view is room for a Draw.
	state, view Draw

	work, polledAt float64
	unreported     int // sweeps
	unreserved     int // bytes
	_              [64]byte
}

func newWalker(sampler Sampler, chain int, model Model, control *task.Control) *walker {
	w := &walker{Sampler: sampler, chain: chain, control: control}
	w.state = Draw{Scalars: make([]float64, len(model.Scalars)), Beta: make([]float64, model.Columns)}
	if model.Selects {
		w.state.Included = make([]int8, model.Columns)
	}
	return w
}

// advance makes sweeps, and is charged for the Record that follows them.
func (w *walker) advance(sweeps int) {
	w.polledAt -= float64(len(w.state.Beta) + len(w.view.Latent))
	for range sweeps {
		work := w.Sweep()
		if !(work > leastWork) {
			work = leastWork
		}
		w.work += work
		w.unreported++
		if !(w.work-w.polledAt < pollWork) {
			w.report()
		}
	}
}

// record fails the run if the state is not finite, which no amount of sampling would repair.
func (w *walker) record(draw *Draw) {
	w.Record(draw)
	if sum := floats.Sum(draw.Scalars) + floats.Sum(draw.Beta); math.IsNaN(sum - sum) {
		task.Fail(fmt.Errorf("%w: the sampler drew a value that is not finite", task.ErrInternal))
	}
}

func (w *walker) report() {
	sweeps := w.unreported
	w.unreported, w.polledAt = 0, w.work
	w.control.Advance(sweeps)
}

// reserve counts newly allocated bytes, and fails the run before they use up the memory.
func (w *walker) reserve(bytes int) {
	if w.unreserved += bytes; w.unreserved > reserveBytes {
		w.unreserved = 0
		if err := memory.Require(8*reserveBytes, "more draws"); err != nil {
			task.Fail(err)
		}
	}
}
