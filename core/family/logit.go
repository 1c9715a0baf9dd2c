package family

import (
	"math"

	"bayesreg/internal/linalg"
)

// block is how many rows are handled at once, so that scratch space stays in the cache.
const block = 512

// logit is the likelihood Π s(ψᵢ)^successesᵢ · s(−ψᵢ)^failuresᵢ, where s is the logistic
// function and ψ = η + shift. It is the form that Pólya-Gamma variables make Gaussian.
type logit struct {
	successes, failures, shift []float64
	small, log                 [block]float64
}

func newLogit(rows int) *logit {
	return &logit{successes: make([]float64, rows), failures: make([]float64, rows), shift: make([]float64, rows)}
}

// logitWork is the work of logLikelihood, for each row.
const logitWork = 3

func (l *logit) logLikelihood(eta []float64) (sum float64) {
	for start := 0; start < len(eta); start += block {
		part := eta[start:min(start+block, len(eta))]
		successes, failures := l.successes[start:][:len(part)], l.failures[start:][:len(part)]
		shift, small, log := l.shift[start:][:len(part)], l.small[:len(part)], l.log[:len(part)]
		// −log s(±ψ) = (|ψ| ∓ ψ)/2 + log(1 + exp(−|ψ|))
		twice := 0.0
		for i, eta := range part {
			psi := eta + shift[i]
			size := math.Abs(psi)
			small[i] = -size
			twice += successes[i]*(size-psi) + failures[i]*(size+psi)
		}
		linalg.Exp(small, small)
		log1p(log, small)
		sum -= twice/2 + linalg.Dot(log, successes) + linalg.Dot(log, failures)
	}
	return sum
}

// rowLogLikelihood is one row's term of logLikelihood.
func (l *logit) rowLogLikelihood(row int, eta float64) float64 {
	psi := eta + l.shift[row]
	tail := math.Log1p(math.Exp(-math.Abs(psi)))
	return -l.successes[row]*(max(-psi, 0)+tail) - l.failures[row]*(max(psi, 0)+tail)
}

// gradient sets dst to the gradient of logLikelihood.
func (l *logit) gradient(dst, eta []float64) {
	for i, eta := range eta {
		dst[i] = min(-eta-l.shift[i], maxLogMean)
	}
	linalg.Exp(dst, dst)
	for i, odds := range dst {
		dst[i] = (l.successes[i]*odds - l.failures[i]) / (1 + odds)
	}
}

// log1p sets dst[i] = log(1 + x[i]), for x ≥ 0. The slices must differ.
func log1p(dst, x []float64) {
	dst = dst[:len(x)]
	for i, x := range x {
		dst[i] = 1 + x
	}
	linalg.Log(dst, dst)
	for i, x := range x {
		rounded := 1 + x
		dst[i] += (x - (rounded - 1)) / rounded
	}
}

// logistic returns s(ψ) and s(−ψ), each to full precision.
func logistic(psi float64) (up, down float64) {
	small := math.Exp(-math.Abs(psi))
	large := 1 / (1 + small)
	if psi < 0 {
		return small * large, large
	}
	return large, small * large
}

// derivatives returns the slope of a row's log likelihood at eta, and minus its second derivative.
func (l *logit) derivatives(row int, eta float64) (slope, curvature float64) {
	up, down := logistic(eta + l.shift[row])
	return l.successes[row]*down - l.failures[row]*up, (l.successes[row] + l.failures[row]) * up * down
}

// empirical gives rows each outcome's own log odds, with half a success and half a failure added,
// and weighs it by its information.
func (l *logit) empirical(rows *gaussianRows) {
	for i, successes := range l.successes {
		up, down := successes+0.5, l.failures[i]+0.5
		rows.weights[i], rows.response[i] = min(successes+l.failures[i], 1)*up*down/(up+down), math.Log(up/down)-l.shift[i]
	}
	rows.publish()
}

// level returns the constant that maximises the likelihood when it is added to eta, by Newton's
// method with bounded steps.
func (l *logit) level(eta []float64) float64 {
	const rounds = 100
	level, low, high := 0.0, -2.0*maxOffset, 2.0*maxOffset
	for range rounds {
		var slope, curvature float64
		for i, eta := range eta {
			s, c := l.derivatives(i, eta+level)
			slope, curvature = slope+s, curvature+c
		}
		if slope*slope < curvature/100 {
			break
		}
		if slope > 0 {
			low = level
		} else {
			high = level
		}
		if level += slope / curvature; !(level > low && level < high) {
			level = (low + high) / 2
		}
	}
	return level
}
