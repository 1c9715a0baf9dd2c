// Package regression fits Bayesian regressions: it is the whole library, for Go programs.
//
// [Fit] reads the data into a design, hands each chain a likelihood and a prior's sampler, runs
// the chains until they converge, and returns the draws in the units and columns of the data.
package regression

import (
	"errors"
	"fmt"
	"slices"

	"bayesreg/core/chain"
	"bayesreg/core/design"
	"bayesreg/core/family"
	"bayesreg/core/prior"
	"bayesreg/core/task"
	"bayesreg/core/varying"
	"bayesreg/internal/linalg"
	"bayesreg/internal/memory"
	"bayesreg/internal/random"
)

// MaxColumns is the most columns that X may have.
const MaxColumns = 10_000_000

// Data is what to fit. Nothing writes to it. Moments hold their own y, so their Outcome is empty.
type Data struct {
	X design.Source
	family.Outcome
	// Varying lists the effects that vary by group.
	Varying []varying.Term
}

// Options say what model to fit, and how. Start from [Defaults].
type Options struct {
	Prior prior.Prior `json:"-"`
	// Family is "gaussian", "student_t", "bernoulli", "binomial" or "negative_binomial".
	Family    string `json:"family"`
	Intercept bool   `json:"intercept"`
	// Noise is the prior on σ. Nil is Jeffreys'.
	Noise *family.NoisePrior `json:"noise"`
	// Terms are those of a formula. Each is recoded, so that the fit does not depend on how its columns
	// are written, and is in or out as a whole. Draws are in the columns of X all the same.
	Terms []design.Term `json:"terms"`
	// Method is "auto", "mcmc" or "exact".
	Method string `json:"method"`
	// Keep is "all", or "included" to store only the columns that some draw includes.
	Keep string `json:"keep"`
	chain.Options
}

// Defaults returns a Gaussian spike-and-slab regression with an intercept, and four chains of
// 1,000 draws that size their own warm-up and thinning.
func Defaults() Options {
	return Options{
		Prior: prior.SpikeSlab{}, Family: "gaussian", Intercept: true, Method: "auto", Keep: "all",
		Options: chain.Options{Chains: 4, Draws: 1000},
	}
}

func (o Options) check() error {
	switch {
	case o.Prior == nil:
		return errors.New("there is no prior")
	case !slices.Contains([]string{"auto", "mcmc", "exact"}, o.Method):
		return fmt.Errorf(`method must be "auto", "mcmc" or "exact", not %q`, o.Method)
	case o.Keep != "all" && o.Keep != "included":
		return fmt.Errorf(`keep must be "all" or "included", not %q`, o.Keep)
	}
	return o.Check()
}

// Fit draws from the posterior.
func Fit(data Data, options Options) (*Result, error) {
	return FitInto(chain.Draws{}, data, options)
}

// FitInto is Fit, with the draws written into those arrays of room that are not nil.
func FitInto(room chain.Draws, data Data, options Options) (result *Result, err error) {
	err = task.Run(func() error {
		if err := options.check(); err != nil {
			return err
		}
		f, err := prepareWithOrigin(data, options)
		if err != nil {
			return err
		}
		result, err = f.run(room)
		return err
	})
	return result, err
}

func (f *fit) run(room chain.Draws) (*Result, error) {
	samplers := make([]*sampler, f.options.Chains)
	units := newUnits(f)
	f.pilot = nil // its memory is of more use to the chains
	model := chain.Model{
		New: func(index int, rng *random.Rand) chain.Sampler {
			prior := f.plan.NewSampler(rng)
			f.start(prior, index)
			samplers[index] = &sampler{f.family.NewChain(f.block, prior, rng, index), units, make([]float64, len(f.design.Kept))}
			return samplers[index]
		},
		Scalars: units.names, Columns: f.design.Columns, Vectors: f.family.Varying.Sizes(), Selects: f.plan.Selects, Sparse: f.plan.Sparse,
		Independent: f.plan.Independent && f.family.Gaussian,
	}
	room.Compact = f.options.Keep == "included"
	if err := f.requireMemory(model, room); err != nil {
		return nil, err
	}
	result := &Result{Draws: room, Columns: f.describeColumns(units), Ranking: f.ranking(units), Report: Report{
		Scalars: units.names, Vectors: f.family.Varying.Vectors(), Rows: f.design.N, Algorithm: f.plan.Algorithm,
		Independent: model.Independent, Kernels: linalg.Path(),
		Repeats: f.family.Repeats, Redundant: units.redundant(), Saturated: f.block.Saturated, Wild: f.family.Wildest(),
	}}
	var err error
	if result.Report.Report, err = chain.Run(model, f.options.Options, &result.Draws); err != nil {
		return nil, err
	}
	result.Width = len(result.Draws.Beta) / (f.options.Chains * f.options.Draws)
	f.average(result.Columns.Averages, units, samplers)
	return result, nil
}

// requireMemory checks the workspaces and the draws together. Compact draws are checked as they grow.
func (f *fit) requireMemory(model chain.Model, room chain.Draws) error {
	chains := f.options.Chains
	bytes := float64(chains)*(f.plan.Workspace+f.family.Workspace(f.block)) + chain.Workspace(model, f.options.Options)
	draws := 8 * float64(chains*f.options.Draws) * float64(model.Columns)
	switch {
	case room.Compact:
		draws = 0
	case model.Selects:
		draws *= 9.0 / 8
	}
	for _, size := range model.Vectors {
		draws += 8 * float64(chains*f.options.Draws) * float64(size)
	}
	if room.Beta == nil {
		return memory.Require(bytes+draws, fmt.Sprintf("%d chains and their draws", chains))
	}
	return memory.RequireBeside(draws, bytes, fmt.Sprintf("%d chains, beside their draws,", chains))
}
