package prior_test

import (
	"testing"

	"bayesreg/core/prior"
	"bayesreg/internal/linear"
	"bayesreg/internal/oracle"
	"bayesreg/internal/random"
)

type rowWatcher struct {
	linear.Problem
	asked *bool
}

func (w rowWatcher) Rows() linear.Rows {
	*w.asked = true
	return w.Problem.Rows()
}

// The view by rows is a copy of X.
func TestNoPriorAsksForTheRowsOfTallData(t *testing.T) {
	for _, p := range []prior.Prior{prior.Normal{}, prior.SpikeSlab{}, prior.SSVS{}, prior.Lasso{}, prior.Horseshoe{}} {
		setting, asked := oracle.NewData(t, 500, 20, 0.5, false).Setting("auto", true), false
		data := setting.Data
		setting.Data = func() linear.Problem { return rowWatcher{data(), &asked} }
		plan, err := p.Plan(setting)
		if err != nil {
			t.Fatal(err)
		}
		sampler := plan.NewSampler(random.New(1, 0))
		sampler.Bind(setting.Data())
		for range 3 {
			sampler.Sweep()
			sampler.Tune()
		}
		if asked {
			t.Errorf("%T asked for the rows", p)
		}
	}
}
