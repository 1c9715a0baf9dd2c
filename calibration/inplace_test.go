package calibration

import (
	"testing"

	"bayesreg/core/design"
	"bayesreg/internal/moves"
)

// Only a large X is read in place, so these cases run with no X small enough to copy.
func TestCalibrationOfAnXReadInPlace(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	defer func(limit float64) { design.MaxCopyBytes = limit }(design.MaxCopyBytes)
	design.MaxCopyBytes = 0
	found := map[string]Ranks{}
	for _, name := range []string{"normal.gaussian.wide", "spike_slab.cached", "lasso.student_t.wide", "horseshoe.bernoulli.wide"} {
		if moves.During(func() { found[name] = rank(t, named(t, name), *simulations/2, *longer) })[moves.InPlaceColumns] == 0 {
			t.Errorf("%s does not read X in place", name)
		}
	}
	judge(t, found)
}
