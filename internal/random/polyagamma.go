package random

import "math"

// PolyaGamma draws from PG(shape, tilt) of Polson, Scott and Windle (2013), for any
// shape ≥ 0, at a cost that is bounded whatever the arguments.
//
// With z = |tilt|/2, four times the draw has the Laplace transform
// (cosh z / cosh √(z² + 2s))^shape. That law is infinitely divisible, with Lévy density
//
//	shape · exp(−z²x/2) · θ(x) / √(2πx³),  θ(x) = Σ (−1)ᵏ exp(−2k²/x) over all integers k.
func (r *Rand) PolyaGamma(shape, tilt float64) float64 {
	z := math.Abs(tilt) / 2
	switch {
	case shape == 0:
		return 0
	case shape < largeShape:
		return r.polyaGammaByJumps(shape, z) / 4
	case z < largeTilt:
		return r.polyaGammaByGammas(shape, z) / 4
	default:
		// Taking θ as 1 moves the law by at most shape·exp(−2z) in total variation.
		return r.FirstPassage(shape, z) / 4
	}
}

const (
	largeShape = 16
	largeTilt  = 26
	// slowest is the smallest rate among the exponentials that make up θ(x)/√(2πx).
	slowest = math.Pi * math.Pi / 8
	// maxExcess bounds thetaExcess, and minExcess bounds it from below on (0, 1).
	maxExcess = 1.58
	minExcess = slowest
)

// polyaGammaByJumps is exact, and takes time in proportion to shape. It splits θ(x) into
// exp(−π²x/8), which gives an inverse Gaussian, and a positive rest of finite mass, which gives
// a Poisson number of jumps. Those are thinned from Gamma(½) jumps.
func (r *Rand) polyaGammaByJumps(shape, z float64) float64 {
	drift := math.Sqrt(z*z + 2*slowest)
	inverse := 1 / drift
	sum := r.FirstPassage(shape, drift)
	for left := shape*maxExcess*inverse - r.ExpFloat64(); left > 0; left -= r.ExpFloat64() {
		root := r.NormFloat64() * inverse
		jump, level := root*root, maxExcess*r.Float64()
		if (jump < 1 && level < minExcess) || level < thetaExcess(jump) {
			sum += jump
		}
	}
	return sum
}

// thetaExcess returns (θ(x)·exp(π²x/8) − 1)/x, by whichever series of θ has converged.
func thetaExcess(x float64) float64 {
	if x > 1 {
		q := math.Exp(-8 * slowest * x)
		return (math.Sqrt(2*math.Pi*x)*(1+q+q*q*q) - 1) / x
	}
	q := math.Exp(-2 / x)
	q4 := q * q * q * q
	rest := 2 * (q4 - q + q4*q4*(q4*q4-q))
	growth := math.Expm1(slowest * x)
	return (growth + rest*(1+growth)) / x
}

// FirstPassage draws the time at which Brownian motion with that drift first reaches level,
// which is inverse Gaussian (Michael, Schucany and Haas 1976).
func (r *Rand) FirstPassage(level, drift float64) float64 {
	normal := r.NormFloat64()
	product, half := level*drift, normal*normal/2
	// The two candidates are mean·root/product and mean·product/root.
	root := product + half + math.Sqrt(half*(half+2*product))
	if r.Float64()*(root+product) < root {
		return level * level / root
	}
	return root / (drift * drift)
}
