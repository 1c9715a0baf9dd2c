package impact

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"bayesreg/core/chain"
	"bayesreg/core/linalg"
	"bayesreg/core/random"
	"bayesreg/core/statespace"
	"bayesreg/core/task"
)

// Band is the result at one time.
type Band struct {
	// The response without the intervention, noise included. NaN where a control is.
	Mean, Low, High float64
	// The effect, summed up to this time. Zero before the post-period.
	Total, TotalLow, TotalHigh float64
}

// paths turns posterior draws into series, in standardised units.
type paths struct {
	*posterior
	rng    *random.Rand
	draws  []pathDraw
	states []float64 // of each draw, one after another
	shocks []float64 // room for a step's disturbances
}

type pathDraw struct {
	scales statespace.Scales
	terms  []term
}

type term struct {
	control int
	beta    float64
}

func (p *posterior) newPaths(draws *chain.Draws, count int, rng *random.Rand) *paths {
	result := &paths{posterior: p, rng: rng, draws: make([]pathDraw, count), states: draws.Latent, shocks: make([]float64, 2*count)}
	data, width, included := p.data, len(draws.Scalars)/count, 0
	for _, in := range draws.Included {
		included += int(in)
	}
	terms := make([]term, 0, included)
	for i := range result.draws {
		var scales [3]float64
		for d := range p.dims() {
			scales[d] = draws.Scalars[i*width+d] / data.y.scale
		}
		first, row := len(terms), i*data.Controls()
		for j, user := range data.kept {
			if draws.Included[row+user] != 0 {
				terms = append(terms, term{j, draws.Beta[row+user] * data.controls[j].scale / data.y.scale})
			}
		}
		result.draws[i] = pathDraw{statespace.Scales{Noise: scales[0], Level: scales[1], Season: scales[2]}, terms[first:]}
	}
	return result
}

// controlsAt sets dst to the controls at time t, and reports whether all are known.
func (p *paths) controlsAt(dst []float64, t int) (known bool) {
	known = true
	for j := range dst {
		dst[j] = p.data.controls[j].values[t]
		known = known && !math.IsNaN(dst[j])
	}
	return known
}

func (p *paths) band(mean, low, high float64) Band {
	y := &p.data.y
	return Band{Mean: y.mean + y.scale*mean, Low: y.mean + y.scale*low, High: y.mean + y.scale*high}
}

var unknown = Band{Mean: math.NaN(), Low: math.NaN(), High: math.NaN()}

// smoothedDraws is how many draws give the pre-period's band, which is only for the eye.
const smoothedDraws = 128

// smooth fills the pre-period with the normal band that has the predictive mean and variance.
func (p *paths) smooth(prob float64, bands []Band) {
	n, count := len(bands), min(len(p.draws), smoothedDraws)
	filter := statespace.NewFilter(p.model, p.data.observed, p.control)
	smoother := statespace.NewSmoother(filter)
	residual, path, mean, squares := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	noise := 0.0
	for i := range count {
		draw := p.draws[i*len(p.draws)/count]
		copy(residual, p.data.y.fitted)
		for _, term := range draw.terms {
			linalg.Axpy(-term.beta, p.data.controls[term.control].fitted, residual)
		}
		filter.Set(draw.scales)
		smoother.Draw(p.rng, path, residual)
		for _, term := range draw.terms {
			linalg.Axpy(term.beta, p.data.controls[term.control].values[:n], path)
		}
		weight := 1 / float64(i+1)
		for t, value := range path {
			step := value - mean[t]
			mean[t] += step * weight
			squares[t] += step * (value - mean[t])
		}
		noise += draw.scales.Noise * draw.scales.Noise
	}
	z, controls := distuv.UnitNormal.Quantile((1+prob)/2), make([]float64, len(p.data.controls))
	for t := range bands {
		if bands[t] = unknown; p.controlsAt(controls, t) {
			reach := z * math.Sqrt((squares[t]+noise)/float64(count))
			bands[t] = p.band(mean[t], mean[t]-reach, mean[t]+reach)
		}
	}
}

// forecast fills the bands after the pre-period, and each draw's total effect. All draws step
// through time together, so no path is stored.
func (p *paths) forecast(rank int, bands []Band, totals []float64) error {
	data := p.data
	values, controls := make([]float64, len(p.draws)), make([]float64, len(data.controls))
	ends := newEnds(rank, len(p.draws))
	var total, low, high float64
	clear(totals)
	p.control.Begin(task.Diagnosing, len(bands)-data.PreEnd)
	for t := data.PreEnd; t < len(bands); t++ {
		known := p.controlsAt(controls, t)
		p.step(t, controls, values)
		if bands[t] = unknown; known {
			bands[t] = p.band(ends.of(values))
		}
		if data.used(t) {
			for i, value := range values {
				totals[i] += data.y.scale * (data.y.values[t] - value)
			}
			if total, low, high = ends.of(totals); math.IsNaN(total - total) {
				return fmt.Errorf("the effect overflows at time %d: rescale the data", t)
			}
		}
		bands[t].Total, bands[t].TotalLow, bands[t].TotalHigh = total, low, high
		p.control.Advance(1)
	}
	return nil
}

// step moves every draw's state to time t, and sets values to their responses.
func (p *paths) step(t int, controls, values []float64) {
	model, size, count := p.model, p.model.Size(), len(p.draws)
	values, level, season := values[:count], p.shocks[:count], p.shocks[count:][:count]
	p.rng.Normals(values)
	p.rng.Normals(p.shocks[:count*(p.dims()-1)])
	for i := range p.draws {
		draw, state := &p.draws[i], p.states[i*size:][:size]
		model.Advance(state, t, draw.scales.Level*level[i], draw.scales.Season*season[i])
		value := model.Signal(state, t) + draw.scales.Noise*values[i]
		for _, term := range draw.terms {
			value += term.beta * controls[term.control]
		}
		values[i] = value
	}
}
