package statespace

import (
	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// Forecast simulates many paths of the series side by side, each at its own scales. It keeps
// one row for each scale and each slot of the state, with an element for each path.
type Forecast struct {
	model                Model
	noise, level, season []float64
	states               [][]float64
	shocks               []float64
}

// NewForecast returns room for that many paths. Call Start for each.
func NewForecast(model Model, paths int) *Forecast {
	row := func() []float64 { return make([]float64, paths) }
	f := &Forecast{model: model, noise: row(), level: row()}
	if model.Seasons > 0 {
		f.season, f.shocks = row(), row()
	}
	for range model.Size() {
		f.states = append(f.states, row())
	}
	return f
}

// Start gives a path its scales and its last state.
func (f *Forecast) Start(path int, scales Scales, state []float64) {
	f.noise[path], f.level[path] = scales.Noise, scales.Level
	if f.model.Seasons > 0 {
		f.season[path] = scales.Season
	}
	for slot, row := range f.states {
		row[path] = state[slot]
	}
}

// Step moves every path on to time t, and sets dst to their values, noise included.
func (f *Forecast) Step(rng *random.Rand, t int, dst []float64) {
	rng.AddNormals(f.states[0], f.level)
	copy(dst, f.states[0])
	if f.model.Seasons > 0 {
		now, next := f.model.slots(t)
		clear(f.shocks)
		rng.AddNormals(f.shocks, f.season)
		linalg.Axpy(1, f.shocks, f.states[now])
		linalg.Axpy(-1, f.shocks, f.states[next])
		linalg.Axpy(1, f.states[now], dst)
	}
	rng.AddNormals(dst, f.noise)
}
