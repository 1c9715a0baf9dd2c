package design

import (
	"math"
	"math/bits"
	"sync/atomic"

	"bayesreg/internal/linalg"
)

// maxOthers is the most columns of other kinds that a ternary X may have.
const maxOthers = 32

// ternary holds an unweighted X whose columns take up to three evenly spaced values, as genotypes
// and indicators do. Column j is then a multiple of tⱼ ∈ {−1, 0, 1}ⁿ plus a constant, and tᵢ·tⱼ
// takes two population counts for every 64 rows.
type ternary struct {
	words   int // for each column
	bits    []trits
	columns []ternaryColumn
}

// trits are 64 elements of t, as [linalg.DotTrits] takes them.
type trits = [2]uint64

// ternaryColumn gives ⟨xᵢ, xⱼ⟩ = unitᵢ·unitⱼ·tᵢ·tⱼ − sumᵢ·sumⱼ + meanᵢ·meanⱼ.
type ternaryColumn struct {
	unit, sum, mean float64
	// gram is the column of the Gram matrix, for a column of another kind.
	gram []float64
}

// encode returns X as ternary, or nil if it is not.
func encode(x Full, d *Design) *ternary {
	n, p, words := d.Rows, len(d.Kept), (d.Rows+63)/64
	// The first few columns rule out most data before any memory is spent on it.
	var others atomic.Int64
	enough := func() bool { return others.Load() > maxOthers }
	eachColumn(x, d, d.Kept[:min(p, 2*maxOthers)], enough, func(_ int, values []float64) {
		if _, _, ok := encodeColumn(make([]trits, words), values); !ok {
			others.Add(1)
		}
	})
	if others.Swap(0) > maxOthers {
		return nil
	}

	require(16*float64(p)*float64(words+3), "X as bits")
	t := &ternary{words, make([]trits, p*words), make([]ternaryColumn, p)}
	root := math.Sqrt(float64(n))
	eachColumn(x, d, d.Kept, enough, func(j int, values []float64) {
		half, sum, ok := encodeColumn(t.bits[j*words:][:words], values)
		if !ok {
			others.Add(1)
			t.columns[j].unit = math.NaN()
			return
		}
		unit := half / d.Scale[j]
		t.columns[j] = ternaryColumn{unit: unit, sum: unit * sum / root, mean: root * (d.means[d.Kept[j]] - d.Mean[j]) / d.Scale[j]}
	})
	if enough() {
		return nil
	}
	for j := range t.columns {
		if c := &t.columns[j]; math.IsNaN(c.unit) {
			s := d.store().fork()
			c.gram = allocate(p, "a column of the Gram matrix")
			s.project(c.gram, s.column(j).weighted(make([]float64, n), nil))
			d.options.Control.Poll()
		}
	}
	return t
}

// encodeColumn writes t, where values = middle + half·t to rounding, and returns Σt.
func encodeColumn(dst []trits, values []float64) (half, sum float64, ok bool) {
	low, high := values[0], values[0]
	for _, value := range values {
		if value < low {
			low = value
		} else if value > high {
			high = value
		}
	}
	half = (high - low) / 2
	total, tolerance := 0, 1e-14*half
	for k := range dst {
		var lows, highs, middles uint64
		chunk := values[64*k : min(64*k+64, len(values))]
		for _, value := range chunk {
			lows, highs = lows<<1|bit(value == low), highs<<1|bit(value == high)
			middles = middles<<1 | bit(math.Abs(value-low-half) <= tolerance)
		}
		if bits.OnesCount64(lows|highs|middles) < len(chunk) {
			return 0, 0, false
		}
		dst[k] = trits{lows | highs, lows}
		total += bits.OnesCount64(highs&^lows) - bits.OnesCount64(lows)
	}
	return half, float64(total), true
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (t *ternary) cross(j int, members []int, dst []float64) {
	a, own := &t.columns[j], t.bits[j*t.words:][:t.words]
	for i, member := range members {
		switch b := &t.columns[member]; {
		case a.gram != nil:
			dst[i] = a.gram[member]
		case b.gram != nil:
			dst[i] = b.gram[j]
		default:
			dst[i] = a.unit*b.unit*float64(linalg.DotTrits(own, t.bits[member*t.words:])) - a.sum*b.sum + a.mean*b.mean
		}
	}
}
