package calibration

import "math"

// Departure is Neyman's (1937) smooth test of uniformity. Shift and Spread are the first two
// Legendre components, which are independent standard normals if the ranks are uniform.
// A positive Shift says that the draws are too low, and a positive Spread too narrow.
type Departure struct {
	Shift, Spread float64
	count         float64
}

// Depart tests ranks.
func Depart(ranks []float64) (d Departure) {
	count := float64(len(ranks))
	d.count = count
	for _, rank := range ranks {
		x := 2*rank - 1
		d.Shift += math.Sqrt(3/count) * x
		d.Spread += math.Sqrt(5/count) * (3*x*x - 1) / 2
	}
	return d
}

// PValue is the tail of χ² with two degrees of freedom. Few ranks leave Spread too skewed for that, so
// then it is Chernoff's bound on each component, which holds for any number.
func (d Departure) PValue() float64 {
	if d.count >= 100 {
		return math.Exp(-(d.Shift*d.Shift + d.Spread*d.Spread) / 2)
	}
	const points = 200
	bound := math.Exp(-d.Shift * d.Shift / 2)
	for tilt := 0.05; tilt < 20; tilt *= 1.2 {
		mean := 0.0 // of exp(tilt·component), over uniform ranks
		for i := range points {
			x := (float64(i) + 0.5) / points
			mean += math.Exp(math.Copysign(tilt, d.Spread)*math.Sqrt(5)*(3*x*x-1)/2) / points
		}
		bound = min(bound, math.Exp(d.count*math.Log(mean)-tilt*math.Sqrt(d.count)*math.Abs(d.Spread)))
	}
	return 4 * bound
}
