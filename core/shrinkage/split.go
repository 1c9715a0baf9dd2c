package shrinkage

import (
	"math"

	"bayesreg/core/linalg"
	"bayesreg/core/subset"
)

// minThreshold is the value of n·vⱼ at which a column is large half of the time,
// unless that makes too many large.
const minThreshold = 2

// splitMove labels each column large, with probability g = u/(u + threshold) where u is its
// unregularised variance, or else small. The labels are auxiliary variables: given them, the
// target gains a factor g for each large column and 1 − g for each small one, and the large
// coefficients can be integrated out.
type splitMove struct {
	*Sampler
	threshold float64
	most      int // large columns; with more, the move is skipped
	model     *subset.Model
	large     []int
	small     []float64 // u by column, and zero where large
	held      []float64 // λ² of the large columns
	signal    average   // of the small coefficients' joint fit, over σ²
	trade     *tradeMove
}

func (m *splitMove) init(s *Sampler) {
	p := len(s.Units)
	m.Sampler, m.small = s, make([]float64, p)
	m.model = subset.NewModel(subset.Slab{Diagonal: make([]float64, p)}, s.Noise, s.Control)
	if s.Spiky {
		m.trade = newTradeMove(m)
	}
}

func (m *splitMove) raw(j int) float64 { return m.Units[j] * m.tau2 * m.lambda2[j] }

// choose sets the threshold so that the large columns cost about as much as a scan.
func (m *splitMove) choose() {
	affordable := min(8+math.Cbrt(10*m.scanWork()), math.Sqrt(m.scanWork()/(m.costs.Cross+0.1))+8, 300)
	m.most = 4 * int(affordable)
	m.threshold = minThreshold / m.rows
	for range 200 {
		expected := 0.0
		for j := range m.small {
			expected += m.raw(j) / (m.raw(j) + m.threshold)
		}
		if expected <= affordable {
			break
		}
		m.threshold *= 1.5
	}
	if m.Local == nil {
		m.threshold = math.Inf(1) // a ridge's variances all move with τ
	}
}

func (m *splitMove) tune() {
	if m.trade != nil && m.label() {
		m.trade.tune()
		m.drawLarge()
	}
}

// label draws the labels and loads the large columns, unless they are too many.
func (m *splitMove) label() bool {
	m.large = m.large[:0]
	for j := range m.small {
		if u := m.raw(j); m.rng.Float64()*(u+m.threshold) < u {
			m.large = append(m.large, j)
			m.model.Slab.Diagonal[j] = 1 / m.variance(j, m.tau2*m.lambda2[j])
		}
	}
	if len(m.large) > m.most {
		return false
	}
	m.model.Slab.Mean, m.model.Background = nil, false
	if m.trade != nil {
		m.trade.walker.Load(m.fit.Problem, m.large)
	} else {
		m.model.Load(m.fit.Problem, m.large)
	}
	return true
}

func (m *splitMove) move(backward bool) {
	if !m.label() {
		return
	}
	if m.trade != nil && backward {
		m.trade.move(true)
	}
	m.rescale(backward)
	if m.trade != nil && !backward {
		m.trade.move(false)
	}
	m.drawLarge()
	m.work += m.model.TakeWork() + 10*float64(len(m.small)) + 3*float64(len(m.large))*m.costs.AddFit
}

// drawLarge draws the large coefficients. The model's are net of what the fit holds for them.
func (m *splitMove) drawLarge() {
	beta := m.model.DrawBeta(m.rng, m.sigma)
	for i, j := range m.model.Members() {
		m.fit.Set(j, m.fit.Beta[j]+beta[i])
	}
}

// rescale moves σ, and then τ, each together with all the small coefficients. Their prior
// does not notice, and the residual is quadratic in the factor.
func (m *splitMove) rescale(backward bool) {
	for _, j := range m.model.Members() {
		m.fit.Set(j, 0)
	}
	if m.model.Background {
		m.model.Slab.Mean, m.model.Background = nil, false
		m.model.Respond()
	}
	scaling := m.model.Scaling()
	m.signal.add(scaling.Signal() / (m.sigma * m.sigma))
	factor, sigma := 1.0, m.sigma
	if backward {
		factor = m.globalFactor(scaling, sigma)
	}
	noiseFactor := scaling.By(factor).NoiseFactor(m.rng, m.Noise, sigma)
	m.sigma *= noiseFactor
	factor *= noiseFactor
	if !backward {
		factor *= m.globalFactor(scaling.By(factor), sigma)
	}
	m.fit.Scale(factor)
	m.model.Background = true
	m.model.Respond()
}

// globalFactor multiplies τ by a random factor, which it returns, and holds the variances of
// the large columns. The fit's coefficients are those that went with the noise fitSigma.
func (m *splitMove) globalFactor(scaling subset.Scaling, fitSigma float64) float64 {
	if m.LogPrior == nil {
		return 1
	}
	capped := 0.0 // Σ βⱼ²/σ²c²
	for j, beta := range m.fit.Beta {
		m.small[j] = m.raw(j) / m.threshold
		if m.Cap != 0 {
			capped += m.Cap * beta * beta / (m.Units[j] * fitSigma * fitSigma)
		}
	}
	large := m.model.Members()
	m.held = m.held[:0]
	for _, j := range large {
		m.small[j] = 0
		m.held = append(m.held, m.lambda2[j])
	}
	logTau2, precision := math.Log(m.tau2), 1/(m.sigma*m.sigma)
	width := 6 / math.Sqrt(1+float64(len(large))+scaling.Signal()*precision)
	factor := math.Exp(m.rng.Slice(0, width, func(x float64) float64 {
		c := math.Exp(x / 2)
		m.work += 50 + 1.5*float64(len(m.small))
		density := m.LogPrior(logTau2+x) - (scaling.At(c)*precision+c*c*capped)/2
		if m.Local != nil {
			density += m.Local.LogDensity(m.held, 1/(c*c)) + m.logSmall(c*c)
		}
		return density
	}))
	m.tau2 *= factor
	for _, j := range large {
		m.lambda2[j] /= factor
	}
	return math.Sqrt(factor)
}

// logSmall returns Σ log(1 − g), plus the regulariser's ½ Σ log(1 + τ²λⱼ²/c²), over the small
// columns once τ² is multiplied by factor.
func (m *splitMove) logSmall(factor float64) float64 {
	labels := linalg.NewLogProduct()
	for _, ratio := range m.small {
		labels.Times(1 + factor*ratio)
	}
	if m.Cap == 0 {
		return -labels.Value()
	}
	regulariser := linalg.NewLogProduct()
	for j, ratio := range m.small {
		if ratio != 0 {
			regulariser.Times(1 + factor*m.Cap*m.tau2*m.lambda2[j])
		}
	}
	return regulariser.Value()/2 - labels.Value()
}
