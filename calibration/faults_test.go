package calibration

import (
	"os"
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
		"exponent off by one", site{"spikeslab/scales.go", "twice := float64(columns)*x"},
		"twice := float64(columns+2)*x", "spike_slab.gaussian.tall",
	},
	{
		"dropped Jacobian", site{"family/stretch.go", "jacobian*logFactor"},
		"jacobian*0", "lasso.bernoulli.wide",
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
		"lost degree of freedom", site{"unshrunk/block.go", "b.Freedom--"},
		"b.Freedom -= 2", "normal.fixed",
	},
}

// TestFaults plants each fault in turn. Without -rebuild it only checks that they can still be planted.
func TestFaults(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			if fault.locate(t); !*rebuild {
				return
			}
			if text, err := calibrate(os.Args[0], fault.caughtBy, "-simulations=2000"); err != nil {
				t.Fatalf("%s fails without the fault:\n%s", fault.caughtBy, text)
			}
			text, _ := calibrate(fault.compileWith(t, fault.faulty), fault.caughtBy, "-simulations=2000")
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
