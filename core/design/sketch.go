package design

import (
	"math"

	"bayesreg/internal/linalg"
	"bayesreg/internal/random"
)

// SketchBits is the length of a Sketch.
const SketchBits = 256

// Sketch holds the signs of a column along random directions. Two columns at an angle θ differ in
// each bit with probability θ/π (Charikar 2002).
type Sketch [SketchBits / 64]uint64

// Sketches returns those of some of a Problem's columns. The design must have rows.
//
// The rows are first added up into SketchBits sums with random signs, which keeps angles about as
// they are (Charikar, Chen and Farach-Colton 2002), so a sketch costs little more than reading its column.
func (d *Design) Sketches(columns []int) []Sketch {
	rng, w := random.New(0, 0), d.weighting()
	directions, signs := make([]float64, SketchBits*SketchBits), allocate(d.Rows, "a column")
	for i := range directions {
		directions[i] = rng.NormFloat64()
	}
	var constant [SketchBits]float64
	for i := range signs {
		if signs[i] = math.Copysign(1, rng.Float64()-0.5); w.weights != nil {
			signs[i] *= math.Sqrt(w.weights[i])
		}
		constant[i%SketchBits] += signs[i]
	}
	sketches := make([]Sketch, len(columns))
	d.eachPanel(len(columns), func(from, to int) {
		s := d.store().fork()
		var sums, along [SketchBits]float64
		for k := from; k < to; k++ {
			clear(sums[:])
			c := s.column(columns[k])
			for at, value := range c.values {
				i := at
				if c.rows != nil {
					i = int(c.rows[at])
				}
				sums[uint(i)%SketchBits] += signs[i] * value
			}
			linalg.Axpy(-w.centre[columns[k]], constant[:], sums[:])
			linalg.Project(along[:], directions, SketchBits, sums[:])
			for b, value := range along {
				sketches[k][b/64] |= bit(value > 0) << (b % 64)
			}
		}
	})
	return sketches
}
