package subset

// Force replaces the walker's plan by one with the given guesses and numbers of moves.
func (w *Walker) Force(probability []float64, tailMoves, swaps int) {
	copy(w.plan.probability, probability)
	w.plan.arrange()
	w.plan.tailMoves, w.plan.swaps = tailMoves, swaps
}
