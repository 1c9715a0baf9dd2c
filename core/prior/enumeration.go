package prior

import (
	"errors"
	"fmt"
	"math"

	"bayesreg/internal/sampler/spikeslab"
)

var errNotEnumerable = errors.New(`method="exact" needs a Gaussian likelihood, and SpikeSlab, or else SSVS or Normal with a ` +
	`fixed weight, such as SSVS(slab=Normal(weight=1)): use method="auto"`)

// enumerationWork returns about how many sweeps it costs to weigh every model, or why that cannot be done.
func enumerationWork(posterior *spikeslab.Posterior, setting Setting, spikeRatio float64) (sweeps float64, refusal error) {
	terms, columns, learnt := len(posterior.Terms.Columns), len(setting.Kept), posterior.Weight.Fixed == 0
	// Under a fixed weight, a model costs about what a sweep pays for each term.
	sweeps = math.Exp2(float64(terms)) / float64(terms+1)
	switch {
	case !setting.Gaussian || posterior.TailDF > 0 || learnt && spikeRatio > 0:
		return 0, errNotEnumerable
	case terms > spikeslab.MaxEnumerated:
		return 0, fmt.Errorf(`method="exact" takes at most %d selectable terms, and there are %d: use method="auto"`,
			spikeslab.MaxEnumerated, terms)
	case learnt && (terms > spikeslab.MaxIntegrated || columns > spikeslab.MaxIntegratedColumns):
		return 0, fmt.Errorf(`with a learnt weight, method="exact" takes at most %d selectable terms and %d columns, and there `+
			`are %d and %d: fix it, as in SpikeSlab(slab=Normal(weight=1)), or use method="auto"`,
			spikeslab.MaxIntegrated, spikeslab.MaxIntegratedColumns, terms, columns)
	case learnt && posterior.Weight.Shape > spikeslab.MaxIntegratedShape:
		return 0, fmt.Errorf(`method="exact" takes a weight whose Gamma has a shape of at most %d, not %v: fix the weight, `+
			`or use method="auto"`, spikeslab.MaxIntegratedShape, posterior.Weight.Shape)
	case learnt: // a model takes an eigendecomposition and a quadrature
		return sweeps * (7*float64(columns) + 10*posterior.Weight.Shape), nil
	case spikeRatio > 0 && columns > 2*spikeslab.MaxEnumerated: // every model holds every column
		return math.Inf(1), nil
	}
	return sweeps, nil
}

// enumerate weighs every model, and plans independent draws.
func (p *Plan) enumerate(posterior *spikeslab.Posterior, setting Setting, spikeRatio float64) error {
	p.Algorithm, p.Independent = "enumeration", true
	if posterior.Weight.Fixed == 0 {
		models, err := posterior.Integrate(setting.Data, setting.Cores)
		if err == nil {
			p.Ranking, p.NewSampler = models.Ranking, models.NewSampler
		}
		return err
	}
	models, err := posterior.Enumerate(setting.Data, spikeRatio, setting.Cores)
	if err == nil {
		p.Ranking, p.NewSampler = models.Ranking, models.NewSampler
	}
	return err
}
