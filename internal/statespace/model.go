// Package statespace filters and smooths a series that is a drifting level, plus seasons,
// plus noise, and may have gaps (Durbin and Koopman 2012):
//
//	yₜ = μₜ + τₜ + εₜ,   μₜ = μₜ₋₁ + ηₜ,   τₜ = −(τₜ₋₁ + … + τₜ₋ₛ₊₁) + ωₜ.
//
// The state is the level followed by one slot for each of the s seasons. The slots sum to
// zero and stay in place: a step adds ω to the season that arrives and takes it off the next
// one, which is the recursion above. So the transition matrix is the identity, and a step
// costs O(1) for a state and one rank-one update for its covariance.
package statespace

// Model is the shape of the state and its law at time 0.
type Model struct {
	// Seasons is the length of the cycle, or 0 for none.
	Seasons int
	// The level starts at N(0, StartLevel²), and τ₀, τ₋₁, …, τ₂₋ₛ at N(0, StartSeason²) each.
	StartLevel, StartSeason float64
}

// Scales are the standard deviations of ε, η and ω.
type Scales struct{ Noise, Level, Season float64 }

// Size returns the length of a state.
func (m Model) Size() int { return 1 + m.Seasons }

// slots returns where the state holds the season of time t, and the one after it.
func (m Model) slots(t int) (now, next int) {
	return 1 + t%m.Seasons, 1 + (t+1)%m.Seasons
}

// derived is the slot that starts as minus the sum of the others: the season of time 1.
const derived = 2

// signal returns μₜ + τₜ from the state of time t.
func (m Model) signal(state []float64, t int) float64 {
	if m.Seasons == 0 {
		return state[0]
	}
	return state[0] + state[1+t%m.Seasons]
}

// advance moves state to time t from time t − 1, by the disturbances η and ω.
func (m Model) advance(state []float64, t int, level, season float64) {
	state[0] += level
	if m.Seasons > 0 {
		now, next := m.slots(t)
		state[now] += season
		state[next] -= season
	}
}

// start overwrites the vector e with Le, where LLᵀ is the covariance at time 0.
func (m Model) start(e []float64) {
	e[0] *= m.StartLevel
	if m.Seasons == 0 {
		return
	}
	e[derived] = 0
	sum := 0.0
	for i := 1; i <= m.Seasons; i++ {
		e[i] *= m.StartSeason
		sum += e[i]
	}
	e[derived] = -sum
}

// timesStart overwrites r with its product with the covariance at time 0.
func (m Model) timesStart(r []float64) {
	r[0] *= m.StartLevel
	if m.Seasons > 0 {
		shared := r[derived]
		for i := 1; i <= m.Seasons; i++ {
			r[i] = m.StartSeason * (r[i] - shared)
		}
	}
	m.start(r)
}
