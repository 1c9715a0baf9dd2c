package family

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/moves"
	"bayesreg/internal/random"
)

// surrogate replaces a logit likelihood L by an L̃ that a prior's sampler can work on. A sweep is
// reversible for the posterior under L̃, so accepting it with probability
// [L(new)/L̃(new)] / [L(old)/L̃(old)] is exact (the surrogate transition of Liu 2001).
type surrogate interface {
	// pose returns the Gaussian rows for one step from eta, and its work.
	pose(rng *random.Rand, eta []float64) (*gaussianRows, float64)
	// logLikelihood returns log L̃, up to a constant.
	logLikelihood(eta []float64) float64
}

// augmented makes a logit likelihood Gaussian by Pólya-Gamma variables (Polson, Scott and
// Windle 2013). On the true likelihood it needs no correction.
type augmented struct {
	*logit
	rows *gaussianRows
}

func (a augmented) pose(rng *random.Rand, eta []float64) (rows *gaussianRows, work float64) {
	moves.Augmentation.Count()
	for i, eta := range eta {
		total := a.successes[i] + a.failures[i]
		if total == 0 {
			a.rows.weights[i], a.rows.response[i] = 0, 0
			continue
		}
		omega := max(rng.PolyaGamma(total, eta+a.shift[i]), minWeight)
		a.rows.weights[i], a.rows.response[i] = omega, (a.successes[i]-a.failures[i])/(2*omega)-a.shift[i]
		work += 30 + 25*min(total, 8)
	}
	return a.rows, work + a.rows.publish()
}

const (
	// minWeight keeps a latent weight from underflowing.
	minWeight = 1e-100
	// leastTotal is the smallest share of its trials that calibration leaves to a row.
	leastTotal = 1e-12
)

// calibrate sets l to a likelihood with the slopes and curvatures that truth has at the expansion point,
// but with every |ψ| there at most reach (after Duan, Johndrow and Dunson 2018). A Pólya-Gamma
// weight overstates the curvature by sinh(ψ)/ψ, which is what slows plain augmentation down
// on rare events and large counts.
func (l *logit) calibrate(truth *logit, at *expansionPoint, reach float64) (work float64) {
	copy(l.successes, truth.successes)
	copy(l.failures, truth.failures)
	copy(l.shift, truth.shift)
	likely, unlikely := logistic(reach)
	for i, mean := range at.mean {
		psi := mean + truth.shift[i]
		// In the tails the derivatives are exponential, so their averages are those at this point.
		size := math.Abs(psi) - at.variance[i]/2
		if size <= reach {
			continue
		}
		up, down := likely, unlikely
		if psi < 0 {
			up, down = down, up
		}
		slope, curvature := truth.derivatives(i, math.Copysign(size, psi)-truth.shift[i])
		whole := truth.successes[i] + truth.failures[i]
		// The bounds by the slope keep both counts from being negative.
		if total := max(curvature/(up*down), slope/down, -slope/up, leastTotal*whole); total < whole {
			l.successes[i], l.failures[i] = max(total*up+slope, 0), max(total*down-slope, 0)
			moves.CalibratedAugmentation.Count()
			l.shift[i] -= math.Copysign(size-reach, psi)
		}
	}
	return 25 * float64(len(at.mean))
}

// quadratic is a Gaussian approximation to a logit likelihood. It stays the same from step to
// step, so the inner products of its problem are computed once.
type quadratic struct {
	rows *gaussianRows
	gap  []float64
}

// fit matches the average derivatives at the expansion point, with the curvature raised where a row
// would otherwise pull its linear predictor further than farthest.
func (q quadratic) fit(truth *logit, at *expansionPoint, farthest float64) (work float64) {
	for i, mean := range at.mean {
		slope, curvature := at.derivatives(truth, i)
		weight := max(curvature, math.Abs(slope)/farthest, minWeight*min(truth.successes[i]+truth.failures[i], 1))
		q.rows.weights[i], q.rows.response[i] = weight, mean
		if weight > 0 {
			q.rows.response[i] += slope / weight
		}
	}
	return 100*float64(len(at.mean)) + q.rows.publish()
}

func (q quadratic) pose(*random.Rand, []float64) (*gaussianRows, float64) { return q.rows, 0 }

func (q quadratic) logLikelihood(eta []float64) float64 {
	moves.GaussianSurrogate.Count()
	return -squaredDistance(eta, q.rows.response, q.rows.weights, q.gap) / 2
}

// squaredDistance returns Σ wᵢ(aᵢ − bᵢ)², and overwrites gap.
func squaredDistance(a, b, weights, gap []float64) float64 {
	copy(gap, a)
	linalg.Axpy(-1, b, gap)
	return linalg.DotWeighted(gap, weights, gap)
}
