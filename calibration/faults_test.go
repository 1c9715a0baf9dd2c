package calibration

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// faults are slips that a sampler's author could make, each with a case that must catch it.
var faults = []struct {
	name string
	site
	faulty, caughtBy string
}{
	{
		"exponent off by one", site{"spikeslab/weight.go", "w.Shape+float64(columns)/2"},
		"w.Shape+float64(columns)/2+1", "spike_slab.gaussian.tall",
	},
	{
		"dropped Jacobian", site{"family/stretch.go", "density += logFactor"},
		"density += 0", "lasso.bernoulli.wide",
	},
	{
		"missing proposal ratio", site{"shrinkage/block.go", "m.proposed.logMass-m.current.logMass+logRatio"},
		"m.proposed.logMass-m.current.logMass+0*logRatio", "horseshoe.gaussian.tall",
	},
	{
		"stale cache", site{"family/logitchain.go", "update(c.rng, c.now.eta)\n\t\tc.logLik = math.NaN()"},
		"update(c.rng, c.now.eta)", "lasso.negative_binomial.tall",
	},
	{
		"lost degree of freedom", site{"family/family.go", "noise.DF--"},
		"noise.DF -= 2", "normal.fixed",
	},
}

// TestFaults plants each fault in a copy of its file, which the compiler reads in the file's place.
// Without -rebuild it only checks that they can still be planted.
func TestFaults(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			path, before, after := fault.locate(t)
			if !*rebuild {
				return
			}
			planted, overlay := filepath.Join(t.TempDir(), "planted.go"), filepath.Join(t.TempDir(), "overlay.json")
			must(t, os.WriteFile(planted, []byte(before+fault.faulty+after), 0o600))
			replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: planted}})
			must(t, err)
			must(t, os.WriteFile(overlay, replace, 0o600))

			if text, err := calibrate(os.Args[0], fault.caughtBy, "-simulations=2000"); err != nil {
				t.Fatalf("%s fails without the fault:\n%s", fault.caughtBy, text)
			}
			text, _ := calibrate(compile(t, "-overlay", overlay), fault.caughtBy, "-simulations=2000")
			if !strings.Contains(text, verdict) {
				t.Fatalf("the ranks of %s did not show the fault:\n%s", fault.caughtBy, text)
			}
			for line := range strings.Lines(text) {
				if _, finding, ok := strings.Cut(line, fault.caughtBy+": "); ok && strings.Contains(finding, verdict) {
					t.Log(strings.TrimSpace(finding))
				}
			}
		})
	}
}
