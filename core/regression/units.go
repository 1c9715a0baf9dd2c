package regression

import (
	"gonum.org/v1/gonum/floats"

	"bayesreg/core/chain"
	"bayesreg/core/design"
	"bayesreg/core/family"
	"bayesreg/core/linalg"
	"bayesreg/core/linear"
)

// units takes a state from the design's units and columns to those of the data.
type units struct {
	design *design.Design
	slopes []float64 // what each kept column's coefficient is multiplied by
	names  []string
	values []func(family.Chain, *linear.State) float64
}

func newUnits(f *fit) *units {
	d := f.design
	u := &units{design: d, slopes: make([]float64, len(d.Kept)), names: []string{}}
	centres := make([]float64, len(d.Kept))
	for k := range d.Kept {
		u.slopes[k], centres[k] = d.ResponseScale/d.Scale[k], d.Mean[k]/d.Scale[k]
	}
	add := func(present bool, name string, value func(family.Chain, *linear.State) float64) {
		if present {
			u.names, u.values = append(u.names, name), append(u.values, value)
		}
	}
	add(f.options.Intercept, "intercept", func(c family.Chain, s *linear.State) float64 {
		return d.ResponseMean + d.ResponseScale*(c.Intercept()-linalg.Dot(centres, s.Beta))
	})
	add(f.family.HasSigma, "sigma", func(_ family.Chain, s *linear.State) float64 {
		return d.ResponseScale * s.Sigma
	})
	add(f.plan.Selects, "model_size", func(_ family.Chain, s *linear.State) float64 {
		size := 0
		for _, in := range s.Included {
			size += int(in)
		}
		return float64(size)
	})
	add(f.plan.Global != "", f.plan.Global, func(_ family.Chain, s *linear.State) float64 { return s.Global })
	add(f.family.Extra != "", f.family.Extra, func(c family.Chain, _ *linear.State) float64 { return c.Extra() })
	return u
}

// sampler is a family's chain as a chain.Sampler.
type sampler struct {
	family.Chain
	*units
}

// Record implements chain.Sampler.
func (s *sampler) Record(draw *chain.Draw) {
	state, kept := s.State(), s.design.Kept
	for i, value := range s.values {
		draw.Scalars[i] = value(s.Chain, state)
	}
	if len(kept) == len(draw.Beta) {
		floats.MulTo(draw.Beta, s.slopes, state.Beta)
		copy(draw.Included, state.Included)
		return
	}
	clear(draw.Beta)
	clear(draw.Included)
	for k, j := range kept {
		draw.Beta[j] = s.slopes[k] * state.Beta[k]
	}
	for k, in := range state.Included {
		draw.Included[kept[k]] = in
	}
}
