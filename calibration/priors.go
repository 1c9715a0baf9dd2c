package calibration

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"bayesreg/core/prior"
)

func or(argument *float64, fallback float64) float64 {
	if argument == nil {
		return fallback
	}
	return *argument
}

// drawCoefficients draws β and its hyperparameters given σ, with the defaults that the manual states.
func (m *model) drawCoefficients(p parameters) {
	switch given := m.Prior.(type) {
	case prior.Normal:
		all := make([]int, m.P)
		for j := range all {
			all[j] = j
		}
		m.drawSlab(p, given, all, 1)
	case prior.SpikeSlab:
		m.drawSlab(p, given.Slab, m.drawMembers(p, given), 0.5)
	case prior.SSVS:
		n := float64(m.N) * m.trials()
		ratio := or(given.SpikeRatio, max(n*n, 20*float64(m.P))/min(or(given.Slab.Weight, 1), 1))
		m.drawIndependent(p, func() float64 { return 1 / (ratio * or(given.Slab.Weight, 1)) })
		m.drawSlab(p, given.Slab, m.drawMembers(p, given.SpikeSlab), 0.5)
	case prior.Lasso:
		penalty := or(given.Penalty, m.drawPenalty(given))
		p.scalars["penalty"] = penalty
		m.drawIndependent(p, func() float64 { return m.rng.ExpFloat64() * 2 / (penalty * penalty) })
	case prior.Horseshoe:
		m.drawHorseshoe(p, given)
	default:
		panic(fmt.Sprintf("no simulator for the prior %T", given))
	}
}

func (m *model) drawPenalty(lasso prior.Lasso) float64 {
	for {
		if square := m.gamma(or(lasso.Shape, 1), or(lasso.Rate, 0.5/float64(m.P))); m.hasSigma() || square >= 0.02 {
			return math.Sqrt(square)
		}
	}
}

// drawIndependent draws each βⱼ from N(0, σ²v) on a column scaled to Gⱼⱼ = n.
func (m *model) drawIndependent(p parameters, variance func() float64) {
	for j := range p.beta {
		p.beta[j] = p.sigma() * math.Sqrt(variance()*float64(m.N)/m.gram.At(j, j)) * m.rng.NormFloat64()
	}
}

func (m *model) drawHorseshoe(p parameters, given prior.Horseshoe) {
	halfCauchy := func() float64 { return math.Tan(math.Pi / 2 * m.rng.Float64()) }
	k, slab := min(float64(m.P)/2, 5), math.Inf(1)
	if !m.hasSigma() {
		slab = 2.5
	}
	tau := or(given.GlobalScale, k/((float64(m.P)-k)*math.Sqrt(float64(m.N)))) * halfCauchy()
	slab, p.scalars["tau"] = or(given.SlabScale, slab), tau
	m.drawIndependent(p, func() float64 { return 1 / (math.Pow(tau*halfCauchy(), -2) + 1/(slab*slab)) })
}

// drawMembers draws the columns that are in the model.
func (m *model) drawMembers(p parameters, given prior.SpikeSlab) []int {
	members, terms := slices.Clone(given.Always), slices.Clone(given.Groups)
	placed := slices.Concat(append(terms, members)...)
	for j := range m.P {
		if !slices.Contains(placed, j) {
			terms = append(terms, []int{j})
		}
	}
	q := float64(len(terms))
	k := or(given.ExpectedSize, min(q/4, 5))
	rate := distuv.Beta{Alpha: 1, Beta: (q - k) / k, Src: m.rng}.Rand()
	if given.Inclusion != nil {
		rate = given.Inclusion[0]
	}
	for _, columns := range terms {
		if m.rng.Float64() < rate {
			members = append(members, columns...)
		}
	}
	p.scalars["model_size"] = float64(len(members))
	return members
}

// drawSlab draws the members' coefficients from N(mean, σ²P⁻¹), P = (weight/n)[(1 − w)G + w·diag(G)].
func (m *model) drawSlab(p parameters, slab prior.Normal, members []int, defaultDiagonal float64) {
	weight := or(slab.Weight, m.drawWeight(slab, len(members)))
	if p.scalars["weight"] = weight; len(members) == 0 {
		return
	}
	precision, beta := mat.NewSymDense(len(members), nil), mat.NewVecDense(len(members), nil)
	for a, i := range members {
		for b, j := range members[:a] {
			precision.SetSym(a, b, (1-or(slab.DiagonalShrinkage, defaultDiagonal))*m.gram.At(i, j))
		}
		precision.SetSym(a, a, m.gram.At(i, i))
		beta.SetVec(a, p.sigma()*math.Sqrt(float64(m.N)/weight)*m.rng.NormFloat64())
	}
	var root mat.Cholesky
	if !root.Factorize(precision) || beta.SolveVec(root.RawU(), beta) != nil {
		panic(m.Name + " has a singular slab")
	}
	for a, j := range members {
		if p.beta[j] = beta.AtVec(a); slab.Mean != nil {
			p.beta[j] += slab.Mean[0]
		}
	}
}

func (m *model) drawWeight(slab prior.Normal, columns int) float64 {
	law := prior.Gamma{Shape: 0.5, Rate: 0.5 / float64(max(columns, 1))}
	if slab.WeightPrior != nil {
		law = *slab.WeightPrior
	}
	for {
		if weight := m.gamma(law.Shape, law.Rate); m.hasSigma() || weight >= 0.01 {
			return weight
		}
	}
}
