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

// fewest is the least number of simulations of any case. Ranks that are far off can still fail it.
const fewest = 16

// rank runs a case with its thinning multiplied by longer, after the same warm-up.
func rank(t *testing.T, c Case, count, longer int) Ranks {
	t.Helper()
	tune := 6 * c.Thin
	c.Thin *= longer
	ranks, err := c.Run(count, tune, *seed)
	if err != nil {
		t.Fatal(err)
	}
	return ranks
}

func named(t *testing.T, name string) Case {
	t.Helper()
	cases := Cases()
	at := slices.IndexFunc(cases, func(c Case) bool { return c.Name == name })
	if at < 0 {
		t.Fatalf("there is no case %s", name)
	}
	return cases[at]
}

func TestCalibration(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	var lock sync.Mutex
	found := map[string]Ranks{}
	t.Cleanup(func() {
		judge(t, found)
		save(t, found)
	})
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			ranks := rank(t, c, max(*simulations/c.Cost, fewest), *longer)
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
			case !(p >= falseAlarms/float64(tests)):
				t.Errorf("%s: %s is not calibrated: shift %+.1f, spread %+.1f, p = %.1g", group, name, d.Shift, d.Spread, p)
			case p < 0.003:
				t.Logf("%s: %s has shift %+.1f, spread %+.1f, p = %.1g among %d tests", group, name, d.Shift, d.Spread, p, tests)
			}
		}
	}
}

func save(t *testing.T, found map[string]Ranks) {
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
