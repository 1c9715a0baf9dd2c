package prior

import (
	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/shrinkage"
)

// units returns the factors on the variances that put a prior on standardised columns, or on the user's.
func units(setting Setting, unstandardized bool) []float64 {
	factors := make([]float64, len(setting.Kept))
	for j, scale := range setting.Scale {
		if factors[j] = 1; unstandardized {
			factors[j] = scale * scale
		}
	}
	return factors
}

// planShrinkage plans a global-local prior, whose hyperparameter has the given name.
func planShrinkage(setting Setting, config shrinkage.Config, global string) (*Plan, error) {
	if setting.Method == "exact" {
		return nil, errNotEnumerable
	}
	config.Noise, config.Directed, config.Control = setting.Noise, setting.Gaussian, setting.Control
	plan := &Plan{
		Algorithm: "global-local", Workspace: shrinkage.Workspace(setting.Data()),
		NewSampler: func(rng *random.Rand) linear.Sampler { return shrinkage.NewSampler(config, rng) },
	}
	if config.LogPrior != nil {
		plan.Global = global
	}
	return plan, nil
}
