package calibration

import (
	"reflect"
	"testing"

	"bayesreg/core/regression"
)

// Under the race detector, this also checks what the chains of every algorithm share.
func TestEveryCaseGivesOneResultOnAnyCores(t *testing.T) {
	for _, c := range Cases() {
		m := newModel(c, 1)
		_, y := m.simulate()
		data, options := m.request(y, 20)
		if !c.Automatic {
			options.Chains, options.Thin = 3, 1
		}
		alone, err := regression.Fit(data, options)
		if err != nil {
			t.Fatal(err)
		}
		options.Cores = 3
		together, err := regression.Fit(data, options)
		if err != nil || !reflect.DeepEqual(alone.Draws, together.Draws) {
			t.Errorf("%s depends on the cores", c.Name)
		}
	}
}
