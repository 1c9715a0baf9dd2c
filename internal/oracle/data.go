// Package oracle checks samplers against posteriors that are computed slowly and plainly,
// from n × n covariance matrices, sharing no code with the samplers.
package oracle

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"bayesreg/core/design"
	"bayesreg/core/prior"
	"bayesreg/internal/linear"
)

// Data is a small regression with correlated columns of unequal scales, and row weights.
type Data struct {
	N, P  int
	Noise linear.Noise
	// LightTails says that the prior gives every coefficient a fourth moment.
	LightTails bool
	// G is XᵀX after weighting and centring.
	G *mat.Dense

	x      *mat.Dense // weighted and centred, as is y
	y      *mat.VecDense
	design *design.Design
}

// NewData draws data whose neighbouring columns have the given correlation. If knownSigma, σ is 1.
func NewData(t *testing.T, n, p int, correlation float64, knownSigma bool) *Data {
	t.Helper()
	rng := rand.New(rand.NewPCG(uint64(n), uint64(p)))
	x, y, weights := mat.NewDense(n, p, nil), make([]float64, n), make([]float64, n)
	for i := range n {
		value := rng.NormFloat64()
		for j := range p {
			x.Set(i, j, 3+value*(0.6+0.4*float64(j%3)))
			value = correlation*value + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
		}
		weights[i] = 0.5 + rng.Float64()
		y[i] = 1.5*x.At(i, 0) - 0.4*x.At(i, p-1) + rng.NormFloat64()/math.Sqrt(weights[i])
	}
	source := design.Dense{Data: x.RawMatrix().Data, Rows: n, Cols: p, RowStride: p, ColStride: 1}
	built, err := design.New(source, y, design.Options{Weights: weights, Intercept: true})
	if err != nil {
		t.Fatal(err)
	}
	d := &Data{N: n, P: p, design: built, x: mat.NewDense(n, p, nil), G: mat.NewDense(p, p, nil)}
	for j := range p {
		d.x.SetCol(j, whiten(mat.Col(nil, j, x), weights))
	}
	d.y = mat.NewVecDense(n, whiten(y, weights))
	d.G.Mul(d.x.T(), d.x)
	d.Noise = linear.Noise{Known: knownSigma, DF: float64(n-1) + 4, Squares: 3}
	return d
}

func whiten(values, weights []float64) []float64 {
	var sum, total float64
	for i, w := range weights {
		sum, total = sum+w*values[i], total+w
	}
	whitened := make([]float64, len(values))
	for i, w := range weights {
		whitened[i] = math.Sqrt(w) * (values[i] - sum/total)
	}
	return whitened
}

// Setting returns what a prior is told of these data. Unless gaussian, its sampler is a linear.Proposer.
// The start, of two columns that cancel, turns on every move between modes.
func (d *Data) Setting(method string, gaussian bool) prior.Setting {
	return prior.Setting{
		Data: d.design.Problem, Layout: prior.Layout{Columns: d.P}, Kept: d.design.Kept, Scale: d.design.Scale, ResponseScale: 1,
		Starts: func() []linear.Estimate {
			return []linear.Estimate{{Columns: []int{0, 1}, Beta: []float64{4, -4}, Sigma: 1}}
		},
		Noise: d.Noise, Gaussian: gaussian, Method: method, Draws: 4000, Cores: 1,
	}
}

// Precision returns (weight/n)[(1 − w)G + w·diag(G)].
func (d *Data) Precision(weight, w float64) *mat.Dense {
	var precision mat.Dense
	precision.Apply(func(i, j int, entry float64) float64 {
		if i != j {
			entry *= 1 - w
		}
		return entry * weight / float64(d.N)
	}, d.G)
	return &precision
}
