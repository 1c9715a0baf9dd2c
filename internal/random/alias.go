package random

import "slices"

// Alias draws an index in proportion to fixed weights, in constant time (Walker 1977).
type Alias struct {
	cells []aliasCell
}

type aliasCell struct {
	keep  float64
	other int
}

// Set prepares count weights, which are not negative and not all zero.
func (a *Alias) Set(count int, weight func(i int) float64) {
	cells, total := slices.Grow(a.cells[:0], count)[:count], 0.0
	for i := range cells {
		cells[i] = aliasCell{weight(i), i}
		total += cells[i].keep
	}
	for i := range cells {
		cells[i].keep *= float64(count) / total
	}
	// Each light cell is filled from a heavy one. If that leaves it light, it is filled in turn,
	// at once if the pass has gone by it.
	giver := 0
	for next := range cells {
		for taker := next; taker <= next && cells[taker].keep < 1; taker = giver {
			for giver < count && cells[giver].keep < 1 {
				giver++
			}
			if giver == count {
				break
			}
			cells[taker].other = giver
			cells[giver].keep -= 1 - cells[taker].keep
		}
	}
	a.cells = cells
}

// Draw returns an index.
func (a *Alias) Draw(r *Rand) int {
	u := r.Float64() * float64(len(a.cells))
	i := min(int(u), len(a.cells)-1)
	if u-float64(i) < a.cells[i].keep {
		return i
	}
	return a.cells[i].other
}
