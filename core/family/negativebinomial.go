package family

import (
	"errors"
	"maps"
	"math"
	"slices"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// maxDispersion cuts off a millionth of the prior, where the law is Poisson for all purposes.
const maxDispersion = 1e12

// counts is y ~ NegativeBinomial with mean μ = exp(η) and variance μ + μ²/φ. That is a logit
// likelihood with y successes, φ failures and ψ = η − log φ.
type counts struct {
	weights, successes, offset []float64 // by row
	values, frequencies        []float64 // the distinct counts and their total weights
}

func negativeBinomial(m *Model) error {
	if err := requireCounts("y", m.Y); err != nil {
		return err
	}
	c, tally := new(counts), map[float64]float64{}
	for i, y := range m.Y {
		c.weights, c.successes, c.offset = append(c.weights, m.weight(i)), append(c.successes, m.weight(i)*y), append(c.offset, m.offset(i))
		tally[y] += m.weight(i)
		m.Observations += m.weight(i) * max(y, 1)
	}
	if slices.Max(c.successes) == 0 {
		return errors.New("y is all zero: a count model needs at least one positive count")
	}
	for _, y := range slices.Sorted(maps.Keys(tally)) {
		c.values, c.frequencies = append(c.values, y), append(c.frequencies, tally[y])
	}
	m.Extra = "dispersion"
	return m.useLogit(func() (*logit, parameter) {
		d := &dispersion{counts: c, likelihood: newLogit(len(m.Y)), mean: make([]float64, len(m.Y))}
		d.likelihood.successes = c.successes
		d.set(0)
		return d.likelihood, d
	})
}

// dispersion is one chain's φ, under the prior 1/√φ ~ Exponential(1).
type dispersion struct {
	*counts
	likelihood   *logit
	logValue     float64
	mean         []float64
	sliceSampler random.SliceSampler
	ratio, log   [block]float64
}

func (d *dispersion) value() float64 { return math.Exp(d.logValue) }

func (d *dispersion) tune() { d.sliceSampler.Tune() }

func (d *dispersion) set(logValue float64) {
	d.logValue = logValue
	value := d.value()
	for i, weight := range d.weights {
		d.likelihood.failures[i], d.likelihood.shift[i] = weight*value, d.offset[i]-logValue
	}
}

// update draws φ given the linear predictor, with no latent variables.
func (d *dispersion) update(rng *random.Rand, eta []float64) (work float64) {
	for i, eta := range eta {
		d.mean[i] = min(eta+d.offset[i], maxLogMean)
	}
	linalg.Exp(d.mean, d.mean)
	next, evaluations := d.sliceSampler.Move(rng, d.logValue, d.logDensity)
	d.set(next)
	return (evaluations + 1) * (100 + 2*float64(len(eta)) + 5*float64(len(d.values)))
}

// maxLogMean keeps μ/φ finite. No count is anywhere near its exponential.
const maxLogMean = 600

// logDensity is the conditional of log φ. A row's log likelihood is, but for terms without φ,
// log[Γ(y + φ)/(Γ(φ)·φ^y)] − (y + φ)·log(1 + μ/φ).
func (d *dispersion) logDensity(logValue float64) float64 {
	value := math.Exp(logValue)
	if !(value <= maxDispersion) {
		return math.Inf(-1)
	}
	sum := -1/math.Sqrt(value) - logValue/2
	for start := 0; start < len(d.mean); start += block {
		log := d.logRatios(d.mean[start:], value)
		sum -= linalg.Dot(log, d.successes[start:]) + value*linalg.Dot(log, d.weights[start:])
	}
	// Stirling's form of the ratio of gammas loses nothing when φ is huge.
	base := stirlingError(value)
	for start := 0; start < len(d.values); start += block {
		for i, log := range d.logRatios(d.values[start:], value) {
			y := d.values[start+i]
			sum += d.frequencies[start+i] * ((y+value-0.5)*log - y + stirlingError(y+value) - base)
		}
	}
	return sum
}

// logRatios returns log(1 + x/φ) for the first block of x.
func (d *dispersion) logRatios(x []float64, value float64) []float64 {
	count := copy(d.ratio[:], x)
	linalg.Scale(1/value, d.ratio[:count])
	log1p(d.log[:count], d.ratio[:count])
	return d.log[:count]
}

// stirlingError returns log Γ(x) − (x − ½)·log x + x − ½·log 2π.
func stirlingError(x float64) float64 {
	if x < 16 {
		logGamma, _ := math.Lgamma(x)
		return logGamma - (x-0.5)*math.Log(x) + x - math.Log(2*math.Pi)/2
	}
	inverse := 1 / x
	s := inverse * inverse
	return inverse * (1.0/12 - s*(1.0/360-s*(1.0/1260-s*(1.0/1680-s*(1.0/1188)))))
}
