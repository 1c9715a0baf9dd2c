package calibration

import (
	"fmt"
	"testing"
)

// Only an X of over 100 MB is read in place, so these cases run on samplers that are compiled to
// read every X so. Without -rebuild it only checks that they still can be.
func TestCalibrationOfAnXReadInPlace(t *testing.T) {
	rule := site{"design/shape.go", "if bytes > maxCopyBytes"}
	if rule.locate(t); !*rebuild {
		return
	}
	program := rule.compileWith(t, "if bytes > 0 || bytes > maxCopyBytes")
	for _, name := range []string{"normal.gaussian.wide", "spike_slab.cached", "lasso.student_t.wide", "horseshoe.bernoulli.wide"} {
		if text, err := calibrate(program, name, fmt.Sprint("-simulations=", *simulations/2)); err != nil {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
}
