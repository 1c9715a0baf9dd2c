package varying

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// evidence is a Gaussian likelihood of a term's effects, in which the levels are independent given
// the intercept. With Aℓ = ZℓᵀWZℓ and I + ΛᵀAℓΛ = CCᵀ, level ℓ's posterior has the covariance σ²BᵀB,
// where B = C⁻¹Λᵀ. The image of a vector v is then B·ZℓᵀWv in each level, and one number for the intercept.
type evidence struct {
	*term
	information []float64 // each Aℓ
	ones        []float64 // ZᵀW1
	total       float64   // 1ᵀW1, or 0 if there is no intercept

	roots []float64 // each B
	unit  []float64 // the image of 1
	left  float64   // the intercept's information, with the effects integrated out

	lambda, product, inner []float64
}

func newEvidence(t *term) *evidence {
	q, size := t.q, t.q*t.Levels
	return &evidence{
		term: t, information: make([]float64, q*size), ones: make([]float64, size), roots: make([]float64, q*size),
		unit: make([]float64, size), lambda: make([]float64, q*q), product: make([]float64, q*q), inner: make([]float64, q*q),
	}
}

// factor prepares the images at the given Σ, and returns the log determinant of the marginal covariance.
func (e *evidence) factor(parameters []float64) float64 {
	e.root(e.lambda, parameters)
	determinant := linalg.NewLogProduct()
	if scale := e.lambda[0]; e.q == 1 {
		for level, information := range e.information {
			spread := 1 + scale*scale*information
			e.roots[level] = scale / math.Sqrt(spread)
			determinant.Times(spread)
		}
	} else {
		for at := 0; at < len(e.roots); at += e.q * e.q {
			e.factorLevel(e.roots[at:], e.information[at:], &determinant)
		}
	}
	if e.total > 0 {
		e.multiply(e.unit, e.ones, false)
		e.left = max(e.total-linalg.Dot(e.unit, e.unit), 1e-15*e.total)
		determinant.Times(e.left)
	}
	return determinant.Value()
}

// factorLevel sets one level's B, a row at a time as C becomes known.
func (e *evidence) factorLevel(root, information []float64, determinant *linalg.LogProduct) {
	q, lambda, product, lower := e.q, e.lambda, e.product, e.inner
	for a := range q {
		for b := range q {
			sum := 0.0
			for c := b; c < q; c++ {
				sum += information[a*q+c] * lambda[c*q+b]
			}
			product[a*q+b] = sum
		}
	}
	for a := range q {
		for b := range a + 1 {
			sum := 0.0
			for c := a; c < q; c++ {
				sum += lambda[c*q+a] * product[c*q+b]
			}
			for c := range b {
				sum -= lower[a*q+c] * lower[b*q+c]
			}
			if b < a {
				lower[a*q+b] = sum * lower[b*q+b]
			} else { // the diagonal is kept as its inverse
				determinant.Times(1 + max(sum, 0))
				lower[a*q+a] = 1 / math.Sqrt(1+max(sum, 0))
			}
		}
		for b := range q {
			sum := lambda[b*q+a]
			for c := range a {
				sum -= lower[a*q+c] * root[c*q+b]
			}
			root[a*q+b] = sum * lower[a*q+a]
		}
	}
}

// multiply sets each level of dst to B, or Bᵀ, times that level of x.
func (e *evidence) multiply(dst, x []float64, transposed bool) {
	q, levels := e.q, e.Levels
	if q == 1 {
		dst, x = dst[:len(e.roots)], x[:len(e.roots)]
		for level, root := range e.roots {
			dst[level] = root * x[level]
		}
		return
	}
	clear(dst[:q*levels])
	for a := range q {
		for b := range q {
			entry := a*q + b
			if transposed {
				entry = b*q + a
			}
			to, from := dst[a*levels:][:levels], x[b*levels:][:levels]
			for level := range to {
				to[level] += e.roots[level*q*q+entry] * from[level]
			}
		}
	}
}

// image sets dst, which is one longer than sums, to the image of a centred vector v, given ZᵀWv.
func (e *evidence) image(dst, sums []float64) {
	e.multiply(dst, sums, false)
	if dst[len(sums)] = 0; e.total > 0 {
		dst[len(sums)] = linalg.Dot(e.unit, dst) / math.Sqrt(e.left)
	}
}

// draw sets u to the effects, given the image of the residual, which it overwrites. It returns what
// the intercept adds to the residual's weighted mean.
func (e *evidence) draw(u, image []float64, rng *random.Rand, sigma float64) (shift float64) {
	if e.total > 0 {
		shift = (sigma*rng.NormFloat64() - image[len(u)]) / math.Sqrt(e.left)
		linalg.Axpy(-shift, e.unit, image)
	}
	for i := range u {
		image[i] += sigma * rng.NormFloat64()
	}
	e.multiply(u, image, true)
	return shift
}

// covarianceMove slice-samples a term's Σ, with its effects integrated out.
type covarianceMove struct {
	*evidence
	hasSigma bool
	slices   []random.SliceSampler
	residual []float64 // its image
}

func newCovarianceMove(t *term, hasSigma bool) *covarianceMove {
	return &covarianceMove{newEvidence(t), hasSigma, make([]random.SliceSampler, t.parameters()), make([]float64, t.q*t.Levels+1)}
}

// move takes the sums ZᵀWr of the centred residual. It leaves the evidence factored, and returns its work.
func (m *covarianceMove) move(parameters, sums []float64, rng *random.Rand, sigma float64, backward bool) (work float64) {
	factoredAt := math.NaN()
	for step := range parameters {
		k := step
		if backward {
			k = len(parameters) - 1 - step
		}
		var evaluations float64
		parameters[k], evaluations = m.slices[k].Move(rng, parameters[k], func(x float64) float64 {
			parameters[k], factoredAt = x, math.NaN()
			logPrior := m.logPrior(parameters, m.hasSigma)
			if math.IsInf(logPrior, -1) {
				return logPrior
			}
			logDeterminant := m.factor(parameters)
			m.image(m.residual, sums)
			factoredAt = x
			return logPrior + (linalg.Dot(m.residual, m.residual)/(sigma*sigma)-logDeterminant)/2
		})
		if work += evaluations * m.factorWork(); factoredAt != parameters[k] {
			m.factor(parameters)
		}
	}
	return work
}

func (e *evidence) factorWork() float64 { return 150 + float64(e.Levels*e.q*e.q*(e.q+2)) }

func (m *covarianceMove) tune() {
	for k := range m.slices {
		m.slices[k].Tune()
	}
}
