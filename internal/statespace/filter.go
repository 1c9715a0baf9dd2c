package statespace

import (
	"math"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
)

// Filter is the Kalman filter for one pattern of gaps. Its gains depend on the scales alone,
// so one Set serves any number of series. If Σ is the covariance of the observed values, the
// innovations u and v of two series a and b give aᵀΣ⁻¹b = Inner(u, v).
type Filter struct {
	Model
	observed []bool
	count    int     // of observed
	runEnd   []int32 // by time: where its run of observed values ends
	control  *task.Control

	scales    Scales
	gains     []float64 // a state's worth for each time; zero in gaps
	precision []float64 // of each innovation; zero in gaps
	logDet    float64
	cov       []float64 // of the last state, given the whole series
	root      []float64 // of cov, once rooted
	rooted    bool
	temp      []float64
}

// NewFilter returns a filter for series that are observed at the marked times. Call Set next.
func NewFilter(model Model, observed []bool, control *task.Control) *Filter {
	n, size := len(observed), model.Size()
	f := &Filter{
		Model: model, observed: observed, control: control, runEnd: make([]int32, n),
		gains: make([]float64, n*size), precision: make([]float64, n),
		cov: make([]float64, size*size), root: make([]float64, size*size), temp: make([]float64, size),
	}
	end := n
	for t := n - 1; t >= 0; t-- {
		if !observed[t] {
			end = t
		} else {
			f.count++
		}
		f.runEnd[t] = int32(end)
	}
	return f
}

// Set computes the gains for the given scales, in O(n·Size²).
func (f *Filter) Set(scales Scales) {
	f.control.Poll()
	f.scales, f.rooted = scales, false
	if f.Seasons == 0 {
		f.setLevel()
	} else {
		f.setSeasonal()
	}
}

// setLevel is the scalar recursion, on the level's variance in units of the noise's.
func (f *Filter) setLevel() {
	noise := f.scales.Noise * f.scales.Noise
	perNoise := 1 / noise
	variance, drift := f.StartLevel*f.StartLevel*perNoise, f.scales.Level*f.scales.Level*perNoise
	// A step adds no more than this many bits to the determinant, so a batch of them cannot overflow.
	_, bits := math.Frexp(2 + drift)
	batch, det := max(400/max(bits, 1)&^7, 1), linalg.NewLogProduct()
	for t := 0; t < len(f.observed); {
		end := min(int(f.runEnd[t]), t+batch)
		if end == t { // a gap
			f.cov[0], variance = noise*variance, variance+drift
			t++
			continue
		}
		var product float64
		variance, product = linalg.SmoothingGains(f.gains[t:end], f.precision[t:end], variance, drift, perNoise)
		det.Times(product)
		f.cov[0], t = noise*f.gains[end-1], end
	}
	f.logDet = det.Value() + float64(f.count)*math.Log(noise)
}

func (f *Filter) setSeasonal() {
	size, det := f.Size(), linalg.NewLogProduct()
	row := func(i int) []float64 { return f.cov[i*size:][:size] }
	clear(f.cov)
	for i := range size {
		row(i)[i] = 1
		f.timesStart(row(i))
	}
	noise, drift, wobble := f.scales.Noise*f.scales.Noise, f.scales.Level*f.scales.Level, f.scales.Season*f.scales.Season
	for t, observed := range f.observed {
		now, next := f.slots(t)
		level, season := row(0), row(now)
		if t > 0 {
			level[0] += drift
			season[now] += wobble
			season[next] -= wobble
			row(next)[now] -= wobble
			row(next)[next] += wobble
		}
		if !observed {
			continue
		}
		total := noise + max(level[0]+level[now]+season[0]+season[now], 0)
		precision, gain := 1/total, f.gains[t*size:][:size]
		for i := range gain {
			shared := level[i] + season[i]
			gain[i], f.temp[i] = shared*precision, -shared
		}
		linalg.RankOne(f.cov, size, f.temp, gain)
		f.precision[t] = precision
		det.Times(total)
		f.control.Poll()
	}
	f.logDet = det.Value()
}

// Innovate sets dst to the errors of predicting each value of y from those before it, and
// last to the mean of the last state. In gaps y may hold any finite number.
func (f *Filter) Innovate(dst, last, y []float64) {
	y = y[:len(f.observed)]
	if f.Seasons == 0 {
		last[0] = linalg.SmoothingErrors(dst, y, f.gains)
		return
	}
	clear(last)
	size, now := f.Size(), 1
	for t, value := range y {
		dst[t] = value - last[0] - last[now]
		linalg.Axpy(dst[t], f.gains[t*size:][:size], last)
		if now++; now == size {
			now = 1
		}
	}
}

// Inner returns aᵀΣ⁻¹b from the innovations of a and b.
func (f *Filter) Inner(u, v []float64) float64 { return linalg.DotWeighted(u, f.precision, v) }

// LogDet returns log|Σ|. With u the innovations of y, the log likelihood is
// −(LogDet + Inner(u, u))/2, less the constant in 2π.
func (f *Filter) LogDet() float64 { return f.logDet }

// Costs returns the work of Set and of Innovate, in units of about a nanosecond.
func (f *Filter) Costs() (set, innovate float64) {
	n, size := float64(len(f.observed)), float64(f.Size())
	if f.Seasons == 0 {
		return 0.4 * n, 0.5 * n
	}
	return n * (20 + size*(2+size/10)), n * (7 + size/8)
}
