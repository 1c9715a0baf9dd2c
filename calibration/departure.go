package calibration

import "math"

// Departure is Neyman's (1937) smooth test of uniformity. Shift and Spread are the first two
// Legendre components, which are independent standard normals if the ranks are uniform.
// A positive Shift says that the draws are too low, and a positive Spread too narrow.
type Departure struct{ Shift, Spread float64 }

// Depart tests ranks.
func Depart(ranks []float64) (d Departure) {
	count := float64(len(ranks))
	for _, rank := range ranks {
		x := 2*rank - 1
		d.Shift += math.Sqrt(3/count) * x
		d.Spread += math.Sqrt(5/count) * (3*x*x - 1) / 2
	}
	return d
}

// PValue is the tail of χ² with two degrees of freedom.
func (d Departure) PValue() float64 { return math.Exp(-(d.Shift*d.Shift + d.Spread*d.Spread) / 2) }
