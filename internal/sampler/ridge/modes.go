package ridge

import (
	"math"
	"slices"

	"bayesreg/internal/random"
)

// The grid of log weights on which modes are sought.
const (
	gridStart, gridStep = -40, 0.25
	gridCells           = 260
)

// weightGrid is a density of the log weight that is constant within each cell. Columns that cancel
// each other give the posterior a second mode, at a tiny weight, which slices would never reach.
type weightGrid struct {
	logHeights []float64
	cells      random.Alias
	multimodal bool
}

// newWeightGrid follows the square root of the posterior, since a mode may be narrower than a cell.
func newWeightGrid(logDensity func(logWeight float64) float64) *weightGrid {
	g := &weightGrid{logHeights: make([]float64, gridCells)}
	for cell := range g.logHeights {
		g.logHeights[cell] = logDensity(gridStart+gridStep*(float64(cell)+0.5)) / 2
	}
	top, modes := slices.Max(g.logHeights), 0
	for cell, height := range g.logHeights {
		if height > top-20 && height > g.logHeight(cell-1) && height >= g.logHeight(cell+1) {
			modes++
		}
	}
	g.multimodal = modes > 1
	g.cells.Set(gridCells, func(cell int) float64 { return math.Exp(g.logHeights[cell] - top) })
	return g
}

func (g *weightGrid) logHeight(cell int) float64 {
	if cell < 0 || cell >= gridCells {
		return math.Inf(-1)
	}
	return g.logHeights[cell]
}

func (g *weightGrid) at(logWeight float64) float64 {
	return g.logHeight(int(math.Floor((logWeight - gridStart) / gridStep)))
}

func (g *weightGrid) draw(rng *random.Rand) float64 {
	return gridStart + gridStep*(float64(g.cells.Draw(rng))+rng.Float64())
}
