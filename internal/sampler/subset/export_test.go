package subset

// Force replaces the walker's plan by one with the given guesses and numbers of moves,
// and its jumps by two that are often open.
func (w *Walker) Force(probability []float64, tailMoves, swaps int) {
	side := func(logMass float64, terms ...int) point { return point{terms: terms, weight: 1, logMass: logMass} }
	w.jumps, w.plan.jumpChance = []modeJump{{side(0, 0), side(-1, 1, 2)}, {side(0, 0, 3), side(2, 1)}}, 1
	copy(w.plan.probability, probability)
	w.plan.arrange()
	w.plan.tailMoves, w.plan.swaps = tailMoves, swaps
}
