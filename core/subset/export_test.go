package subset

// Force replaces the walker's plan by one with the given guesses and numbers of moves,
// and its leaps by two that are often open.
func (w *Walker) Force(probability []float64, tailMoves, swaps int) {
	w.leaps = []leap{{{0}, {1, 2}}, {{0, 3}, {1}}}
	copy(w.plan.probability, probability)
	w.plan.arrange()
	w.plan.tailMoves, w.plan.swaps = tailMoves, swaps
}
