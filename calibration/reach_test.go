package calibration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// algorithms lists what the cost models can pick: a statement of each, and a case that must run it.
var algorithms = []struct {
	name string
	site
	reachedBy string
}{
	{"flips", site{"subset/walker.go", "func (w *Walker) flip(term int) {"}, "spike_slab.gaussian.tall"},
	{"births", site{"subset/walker.go", "floor := math.Log(float64(living+1)"}, "spike_slab.tail"},
	{"deaths", site{"subset/walker.go", "term := w.in[chosen-1]"}, "spike_slab.tail"},
	{"informed swaps", site{"subset/swap.go", "leaver := w.terms.Of[members[i]]"}, "spike_slab.tail"},
	{"swaps of groups", site{"subset/swap.go", "leaver := w.in[w.rng.IntN(len(w.in))]"}, "spike_slab.grouped"},
	{"swaps of near-copies", site{"subset/swap.go", "w.Local.SetPrecision(newcomer,"}, "spike_slab.gaussian.wide"},
	{"jumps between modes", site{"subset/jump.go", "logRatio += w.visit(next)"}, "spike_slab.gaussian.wide"},
	{"jumps to saturated models", site{"subset/saturated.go", "w.mark(&w.current)"}, "spike_slab.normal"},
	{"jumps that scale the spikes", site{"subset/jump.go", "w.ScaleBackground(factor)"}, "ssvs.gaussian.wide"},
	{"local scales of terms", site{"shrinkage/groups.go", "s.updateGroupLocal(s.groups[g])"}, "horseshoe.terms"},
	{"forced columns by rows", site{"unshrunk/rows.go", "r.inner.Outer(dst, r.whole)"}, "lasso.forced.wide.student_t"},
	{"continuous spike", site{"spikeslab/continuous.go", "c.drawSpikes(false)"}, "ssvs.gaussian.wide"},
	{"enumeration", site{"spikeslab/enumerated.go", "func (e *enumerated) Sweep() float64 {"}, "spike_slab.enumerated.wide"},
	{"enumeration of continuous spikes", site{"spikeslab/enumerated.go", "func (e *enumerated) Sweep() float64 {"}, "ssvs.enumerated"},
	{"enumeration under a learnt weight", site{"spikeslab/integrate.go", "m.draw(s.rng)"}, "spike_slab.integrated.wide"},
	{"conjugate", site{"spikeslab/full.go", "work := f.Sampler.Sweep()"}, "normal.conjugate"},
	{"tridiagonal by columns", site{"ridge/sampler.go", "s.drawByColumns()"}, "normal.gaussian.tall"},
	{"tridiagonal by rows", site{"ridge/sampler.go", "s.drawByRows()"}, "normal.gaussian.wide"},
	{"block by columns", site{"shrinkage/block.go", "m.drawByColumns(order)"}, "horseshoe.gaussian.tall"},
	{"block by rows", site{"shrinkage/block.go", "m.drawByRows(order)"}, "lasso.gaussian.wide"},
	{"scan and rescale of the lasso", site{"shrinkage/rescale.go", "m.fit.Scale(factor)"}, "lasso.scan"},
	{"scan and rescale of the lasso, latent", site{"shrinkage/rescale.go", "m.fit.Scale(factor)"}, "lasso.scan.bernoulli"},
	{"scan and rescale of a ridge", site{"shrinkage/rescale.go", "m.fit.Scale(factor)"}, "normal.scan.bernoulli"},
	{"trade on rows", site{"shrinkage/trade.go", "t.walker.Sweep(backward)"}, "horseshoe.trade"},
	{"trade on the Gram matrix", site{"shrinkage/trade.go", "t.walker.Sweep(backward)"}, "horseshoe.trade.gram"},
	{"fit on the Gram matrix", site{"design/gram.go", "func (g *gramProblem) AddFit(j int, step float64) {"}, "horseshoe.trade.gram"},
	{"fit on rows", site{"design/rows.go", "func (r *rowsProblem) AddFit(j int, step float64) {"}, "horseshoe.trade"},
	{"cached columns", site{"design/members.go", "dst[i] = values[j]"}, "spike_slab.cached"},
	{"ternary columns", site{"design/rows.go", "r.ternary.cross(j, members, dst)"}, "spike_slab.ternary"},
	{"sparse columns", site{"design/members.go", "spread = m.spread"}, "spike_slab.sparse"},
	{"moments", site{"design/moments.go", "d.Weight = m.Weight"}, "horseshoe.moments"},
	{"extension of a run", site{"chain/run.go", "r.store.halve(d.chain)"}, "horseshoe.automatic"},
	{"gamma weights", site{"family/studentt.go", "nu := c.Extra()"}, "lasso.student_t.wide"},
	{"augmentation", site{"family/standin.go", "omega := max("}, "lasso.bernoulli.wide"},
	{"calibrated augmentation", site{"family/standin.go", "l.shift[i] -= math.Copysign(size-reach, psi)"}, "normal.negative_binomial.tall"},
	{"Gaussian approximation", site{"family/standin.go", "return -squaredDistance(eta, q.rows.response"}, "spike_slab.many_rows.bernoulli"},
	{"stretch", site{"family/stretch.go", "s.proposer.Stretch(factor)"}, "normal.bernoulli.wide"},
	{"glide", site{"family/glide.go", "g.leave()"}, "horseshoe.negative_binomial.wide"},
	{"rows of a ridge", site{"family/byrows.go", "m.inverted = true"}, "normal.rows.negative_binomial"},
	{"rows of the lasso", site{"family/byrows.go", "m.inverted = true"}, "lasso.rows.bernoulli"},
}

// unthinned matches the cases whose statements above run no more often under -longer.
var unthinned = regexp.MustCompile("enumerated|integrated|automatic|moments")

// TestReach counts how often each statement runs, in runs that differ only after warm-up.
// Without -rebuild it only checks that the statements are still there.
func TestReach(t *testing.T) {
	var program string
	if *rebuild {
		program = compile(t, "-covermode=count", "-coverpkg=bayesreg/core/...")
	}
	for _, algorithm := range algorithms {
		t.Run(algorithm.name, func(t *testing.T) {
			_, before, _ := algorithm.locate(t)
			if !*rebuild {
				return
			}
			var counts [2]int
			for i := range counts {
				profile := filepath.Join(t.TempDir(), "profile")
				text, err := calibrate(program, algorithm.reachedBy, "-simulations=20", fmt.Sprint("-longer=", 1+2*i), "-test.coverprofile="+profile)
				if err != nil {
					t.Fatal(err, "\n", text)
				}
				counts[i] = executions(t, profile, algorithm.file, 1+strings.Count(before, "\n"))
			}
			if counts[1] == 0 || counts[1] <= counts[0] && !unthinned.MatchString(algorithm.reachedBy) {
				t.Errorf("%s does not run it after warm-up: the counts are %v", algorithm.reachedBy, counts)
			}
			t.Log(counts)
		})
	}
}

// executions returns the count of the last block in a coverage profile that spans the line.
func executions(t *testing.T, profile, file string, line int) (found int) {
	text, err := os.ReadFile(profile)
	must(t, err)
	for entry := range strings.Lines(string(text)) {
		if block, ok := strings.CutPrefix(entry, "bayesreg/core/"+file+":"); ok {
			var first, last, count, unused int
			_, err := fmt.Sscanf(block, "%d.%d,%d.%d %d %d", &first, &unused, &last, &unused, &unused, &count)
			if must(t, err); first <= line && line <= last {
				found = count
			}
		}
	}
	return found
}
