package impact

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"bayesreg/core/random"
)

// histogram is a density with equally likely bins, fitted to past draws of one number. Unlike
// a bell curve it follows the plateau that a barely visible drift leaves in the posterior.
// The two outer bins are Lomax tails, 2s²/(s + d)³ at a distance d, heavier than any here.
type histogram struct {
	edges     []float64
	low, high float64 // s, for each tail
}

// newHistogram sorts sample, which has at least minSample values.
func newHistogram(sample []float64) histogram {
	slices.Sort(sample)
	bins := min(int(0.7*math.Sqrt(float64(len(sample)))), 16)
	// Rejections repeat values, which must not make a bin of no width.
	narrowest := stat.StdDev(sample, nil)/float64(2*bins) + 1e-9
	h := histogram{edges: []float64{sample[len(sample)/bins]}}
	for i := 2; i < bins; i++ {
		h.edges = append(h.edges, max(sample[i*len(sample)/bins], h.edges[i-2]+narrowest))
	}
	outer := len(sample) / bins
	h.low = 1.5 * max(h.edges[0]-stat.Mean(sample[:outer], nil), 4*narrowest)
	h.high = 1.5 * max(stat.Mean(sample[len(sample)-outer:], nil)-h.edges[bins-2], 4*narrowest)
	return h
}

// minSample gives three bins.
const minSample = 20

func (h *histogram) draw(rng *random.Rand) float64 {
	bin, u := rng.IntN(len(h.edges)+1), 1-rng.Float64()
	switch bin {
	case 0:
		return h.edges[0] - h.low*(1/math.Sqrt(u)-1)
	case len(h.edges):
		return h.edges[bin-1] + h.high*(1/math.Sqrt(u)-1)
	}
	return h.edges[bin] - u*(h.edges[bin]-h.edges[bin-1])
}

// density omits the factor of one over the number of bins.
func (h *histogram) density(x float64) float64 {
	tail := func(s, d float64) float64 { return 2 * s * s / ((s + d) * (s + d) * (s + d)) }
	bin, _ := slices.BinarySearch(h.edges, x)
	switch bin {
	case 0:
		return tail(h.low, h.edges[0]-x)
	case len(h.edges):
		return tail(h.high, x-h.edges[bin-1])
	}
	return 1 / (h.edges[bin] - h.edges[bin-1])
}

// history holds a chain's latest points.
type history struct {
	points [1024]point
	seen   int
}

func (h *history) add(at point) {
	h.points[h.seen%len(h.points)] = at
	h.seen++
}

// appendTo adds one coordinate of the points to sample, less the chain's first quarter.
func (h *history) appendTo(sample []float64, d int) []float64 {
	for back := range min(h.seen*3/4, len(h.points)) {
		sample = append(sample, h.points[(h.seen-1-back)%len(h.points)][d])
	}
	return sample
}

// proposal draws all the coordinates of a point at once, whatever their current values. The
// chains share it, so that each can leap to a mode that any has found.
type proposal struct {
	margins   []histogram // nil until it is fitted
	histories []history   // by chain
	arrivals  atomic.Int64
}

// arrive tells that one more chain has ended a window of warm-up. The last to do so fits the
// proposal, which is safe since no chain starts a window before all have ended the one before.
func (p *proposal) arrive(dims int) {
	if p.arrivals.Add(1)%int64(len(p.histories)) != 0 {
		return
	}
	margins := make([]histogram, dims)
	for d := range margins {
		var sample []float64
		for chain := range p.histories {
			sample = p.histories[chain].appendTo(sample, d)
		}
		if len(sample) < minSample {
			return
		}
		margins[d] = newHistogram(sample)
	}
	p.margins = margins
}

// draw returns a point, and the log of its Hastings ratio against the current one.
func (p *proposal) draw(rng *random.Rand, current point) (next point, logRatio float64) {
	ratio := 1.0
	for d := range p.margins {
		margin := &p.margins[d]
		next[d] = margin.draw(rng)
		ratio *= margin.density(current[d]) / margin.density(next[d])
	}
	return next, math.Log(ratio)
}
