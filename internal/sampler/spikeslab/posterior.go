// Package spikeslab samples the priors that select columns: the point-mass spike, by
// collapsed MCMC or by enumeration, and the continuous spike.
package spikeslab

import (
	"errors"
	"math"

	"bayesreg/core/task"
	"bayesreg/internal/linear"
	"bayesreg/internal/sampler/subset"
)

// Config states a spike-and-slab prior on standardised columns.
type Config struct {
	Terms     *subset.Terms
	Inclusion Inclusion
	Weight    Weight
	// TailDF makes the slab a Student t with that many degrees of freedom, or is 0 for a normal.
	// Such a slab has a learnt weight, no coupling and no forced columns.
	TailDF float64
	// Starts are as in a subset.Prior.
	Starts []linear.Estimate
	// Slab returns the slab for one chain.
	Slab  func() subset.Slab
	Noise linear.Noise
	// NonReversible gives up the reversibility of a sweep, for callers that do not need it.
	// Sweeps that always run one way mix a little faster.
	NonReversible bool
	Control       *task.Control
}

// Posterior is what the chains of one fit share.
type Posterior struct {
	Config
	odds *oddsTable
}

// ErrSingular refuses a prior that gives every model probability zero.
var ErrSingular = errors.New("the columns that are in every model are linearly dependent, " +
	"so this slab is singular: drop the redundant columns or raise diagonal_shrinkage above 0")

// New prepares the posterior of data under config.
func New(config Config, data linear.Problem) (*Posterior, error) {
	p := &Posterior{config, newOddsTable(config.Terms, config.Inclusion, config.Weight)}
	if len(p.Terms.Always) > subset.MaxSize {
		return nil, subset.ErrTooLarge
	}
	model := p.newModel(p.Slab())
	model.Load(data, nil)
	for _, j := range p.Terms.Always {
		if math.IsInf(model.Add(j), -1) {
			return nil, ErrSingular
		}
	}
	return p, nil
}

func (p *Posterior) newModel(slab subset.Slab) *subset.Model {
	model := subset.NewModel(slab, p.Noise, p.Control)
	if p.Weight.Fixed > 0 {
		model.Weight = p.Weight.Fixed
	}
	return model
}

// sparseDraw is a state whose coefficients are zero outside a list of members,
// so that it changes at the cost of the members alone.
type sparseDraw struct {
	linear.State
	members []int
}

func (p *Posterior) newDraw() sparseDraw {
	columns := len(p.Terms.Of)
	return sparseDraw{State: linear.State{Beta: make([]float64, columns), Included: make([]int8, columns), Sigma: 1}}
}

func (d *sparseDraw) set(members []int, beta []float64) {
	for _, j := range d.members {
		d.Beta[j], d.Included[j] = 0, 0
	}
	d.members = append(d.members[:0], members...)
	for i, j := range members {
		d.Beta[j], d.Included[j] = beta[i], 1
	}
}

// spread sets each column's inclusion probability from its term's.
func (p *Posterior) spread(dst []float64, probability func(term int) float64) {
	for _, j := range p.Terms.Always {
		dst[j] = 1
	}
	for term, columns := range p.Terms.Columns {
		chance := probability(term)
		for _, j := range columns {
			dst[j] = chance
		}
	}
}
