package random

// Alias draws an index in proportion to fixed weights, in constant time (Walker 1977, Vose 1991).
type Alias struct {
	cells []aliasCell
}

type aliasCell struct {
	keep  float64
	other int
}

// NewAlias prepares weights, which are not negative and not all zero.
func NewAlias(weights []float64) Alias {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	cells := make([]aliasCell, len(weights))
	var light, heavy []int
	place := func(i int) {
		if cells[i].keep < 1 {
			light = append(light, i)
		} else {
			heavy = append(heavy, i)
		}
	}
	for i, w := range weights {
		cells[i] = aliasCell{w * float64(len(weights)) / total, i}
		place(i)
	}
	for len(light) > 0 && len(heavy) > 0 {
		taker, giver := light[len(light)-1], heavy[len(heavy)-1]
		light, heavy = light[:len(light)-1], heavy[:len(heavy)-1]
		cells[taker].other = giver
		cells[giver].keep -= 1 - cells[taker].keep
		place(giver)
	}
	return Alias{cells}
}

// Draw returns an index.
func (a Alias) Draw(r *Rand) int {
	u := r.Float64() * float64(len(a.cells))
	i := min(int(u), len(a.cells)-1)
	if u-float64(i) < a.cells[i].keep {
		return i
	}
	return a.cells[i].other
}
