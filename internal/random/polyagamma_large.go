package random

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"
)

// gammaTerms is enough that, from largeShape up and below largeTilt, the characteristic
// function of polyaGammaByGammas is the true one to within rounding.
const gammaTerms = 16

// tanhPole is one term of tanh(u)/u ≈ Σ 2·mass/(u² + square).
type tanhPole struct{ mass, square float64 }

// tanhPoles are the partial fractions of a convergent of Lambert's continued fraction
// tanh(u)/u = 1/(1 + u²/(3 + u²/(5 + …))), from the eigenvectors of its Jacobi matrix.
var tanhPoles = sync.OnceValue(func() (poles *[gammaTerms]tanhPole) {
	const order = 2 * gammaTerms
	jacobi := mat.NewSymDense(order, nil)
	for k := 1; k < order; k++ {
		jacobi.SetSym(k-1, k, 1/math.Sqrt(float64(4*k*k-1)))
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(jacobi, true)
	eigen.VectorsTo(&vectors)
	poles = new([gammaTerms]tanhPole)
	// The eigenvalues come in pairs ±t, in ascending order.
	for k, t := range eigen.Values(nil)[:gammaTerms] {
		first := vectors.At(0, k) / t
		poles[k] = tanhPole{mass: first * first, square: 1 / (t * t)}
	}
	return poles
})

// polyaGammaByGammas takes the same time for every shape. The log Laplace transform has the
// derivative −shape·tanh(u)/u, with u² = z² + 2s, and each pole of that is one gamma variable.
// The sum has the first 2·gammaTerms cumulants of the untilted law exactly.
func (r *Rand) polyaGammaByGammas(shape, z float64) (sum float64) {
	for _, pole := range tanhPoles() {
		sum += 2 * r.Gamma(shape*pole.mass) / (z*z + pole.square)
	}
	return sum
}
