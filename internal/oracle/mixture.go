package oracle

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
)

// Component is one Gaussian prior of a mixture: β ~ N(Mean, σ²·Covariance).
type Component struct {
	LogPrior   float64
	Mean       []float64 // nil for zero
	Covariance mat.Matrix
	// Facts are further quantities to average, such as the indicator of a model.
	Facts map[string]float64
}

// Posterior is the mixture of its components' posteriors. It keeps enough to give the standard
// errors of importance sampling, where the components are draws from the prior.
type Posterior struct {
	data          *Data
	sampled       bool
	mass, squares float64
	sums          map[string]*[3]float64 // Σwf, Σw²f, Σw²f²
}

// Quadrature starts a mixture whose components are a grid or an enumeration.
func (d *Data) Quadrature() *Posterior { return &Posterior{data: d, sums: map[string]*[3]float64{}} }

// ImportanceSample starts a mixture whose components are random.
func (d *Data) ImportanceSample() *Posterior {
	p := d.Quadrature()
	p.sampled = true
	return p
}

// Add conditions a component on y ~ N(X·mean, σ²(I + XVXᵀ)), and mixes it in.
func (p *Posterior) Add(c Component) {
	d := p.data
	mean := mat.NewVecDense(d.P, c.Mean)
	var xv, marginal, inverse, gain, spread mat.Dense
	xv.Mul(d.x, c.Covariance)
	marginal.Mul(&xv, d.x.T())
	for i := range d.N {
		marginal.Set(i, i, marginal.At(i, i)+1)
	}
	if inverse.Inverse(&marginal) != nil {
		return // so wide a prior has no mass
	}
	var gap, centre mat.VecDense
	gap.MulVec(d.x, mean)
	gap.SubVec(d.y, &gap)
	gain.Mul(xv.T(), &inverse)
	centre.MulVec(&gain, &gap)
	centre.AddVec(&centre, mean)
	spread.Mul(&gain, &xv)
	spread.Sub(c.Covariance, &spread)

	residual := mat.Inner(&gap, &inverse, &gap)
	logDet, _ := mat.LogDet(&marginal)
	logMass, variance, logVariance := c.LogPrior-logDet/2-residual/2, 1.0, 0.0
	if !d.Noise.Known {
		m, s := d.Noise.DF, d.Noise.Squares+residual
		logMass, variance, logVariance = c.LogPrior-logDet/2-m/2*math.Log(s), s/(m-2), math.Log(s/2)-mathext.Digamma(m/2)
	}
	w := math.Exp(logMass)
	p.mass, p.squares = p.mass+w, p.squares+w*w
	p.note("log σ²", w, logVariance)
	for i, probe := range d.probes() {
		value := mat.Dot(probe, &centre)
		p.note(meanName(i), w, value)
		p.note(squareName(i), w, value*value+variance*mat.Inner(probe, &spread, probe))
	}
	for name, value := range c.Facts {
		p.note(name, w, value)
	}
}

// probes returns the linear functions of β whose means and squares are compared: each row's
// fit, and each coefficient unless p ≥ n, when heavy tails can leave those without a variance.
func (d *Data) probes() []mat.Vector {
	probes := []mat.Vector{d.x.RowView(0), d.x.RowView(1), d.x.RowView(2)}
	for j := 0; j < d.P && (d.P < d.N-1 || d.LightTails); j++ {
		unit := mat.NewVecDense(d.P, nil)
		unit.SetVec(j, 1)
		probes = append(probes, unit)
	}
	return probes
}

func meanName(probe int) string   { return fmt.Sprint("mean of probe ", probe) }
func squareName(probe int) string { return fmt.Sprint("square of probe ", probe) }

func (p *Posterior) note(name string, w, value float64) {
	if p.sums[name] == nil {
		p.sums[name] = new([3]float64)
	}
	sums := p.sums[name]
	sums[0], sums[1], sums[2] = sums[0]+w*value, sums[1]+w*w*value, sums[2]+w*w*value*value
}

// Mean returns a quantity's posterior mean, and the variance of that answer.
func (p *Posterior) Mean(name string) (mean, variance float64) {
	sums := p.sums[name]
	mean = sums[0] / p.mass
	if p.sampled {
		variance = max(sums[2]-2*mean*sums[1]+mean*mean*p.squares, 0) / (p.mass * p.mass)
	}
	return mean, variance
}
