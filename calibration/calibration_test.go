package calibration

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	simulations = flag.Int("simulations", 60, "data sets for each case")
	seed        = flag.Uint64("seed", 1, "seed of the simulations")
	longer      = flag.Int("longer", 1, "factor on the sweeps between draws")
	output      = flag.String("ranks", "", "JSON file to write the ranks to")
)

// falseAlarms bounds the chance that correct samplers fail a run, by Bonferroni's inequality.
const falseAlarms = 0.001

// verdict marks the failures that are due to the ranks.
const verdict = "is not calibrated"

func TestCalibration(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	var lock sync.Mutex
	found := map[string]Ranks{}
	t.Cleanup(func() { judge(t, found) })
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			tune := 6 * c.Thin
			c.Thin *= *longer
			ranks, err := c.Run(max(*simulations/c.Cost, 1), tune, *seed)
			if err != nil {
				t.Fatal(err)
			}
			lock.Lock()
			defer lock.Unlock()
			found[c.Name] = ranks
			// Pools find a small bias in code that many cases share.
			for _, pool := range []string{strings.Split(c.Name, ".")[0], c.Family} {
				if found[pool] == nil {
					found[pool] = Ranks{}
				}
				for name, values := range ranks {
					found[pool][name] = append(found[pool][name], values...)
				}
			}
		})
	}
}

func judge(t *testing.T, found map[string]Ranks) {
	tests := 0
	for _, ranks := range found {
		tests += len(ranks)
	}
	for _, group := range slices.Sorted(maps.Keys(found)) {
		for _, name := range slices.Sorted(maps.Keys(found[group])) {
			ranks := found[group][name]
			d := Depart(ranks)
			switch p := d.PValue(); {
			case len(ranks) < fewest && p >= 0:
			case !(p >= falseAlarms/float64(tests)):
				t.Errorf("%s: %s %s: shift %+.1f, spread %+.1f, p = %.1g", group, name, verdict, d.Shift, d.Spread, p)
			case p < 0.003:
				t.Logf("%s: %s has shift %+.1f, spread %+.1f, p = %.1g among %d tests", group, name, d.Shift, d.Spread, p, tests)
			}
		}
	}
	if *output != "" {
		text, err := json.Marshal(found)
		if err == nil {
			err = os.WriteFile(*output, text, 0o600)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

// fewest is how many ranks it takes to trust the χ² tail. Smaller cases count only in their pools.
const fewest = 100
