package family

import "bayesreg/core/linear"

// directMove works on the true likelihood. Where classes are nearly separable that likelihood
// bounds the linear predictor on one side only, but every stand-in pins it on both.
type directMove interface {
	move()
	// tune adapts the move, and returns the work that it deserves as a multiple of the stand-ins'.
	tune() (share float64)
}

// rationed is a direct move with its chance of being made in a sweep.
type rationed struct {
	directMove
	chance      float64
	work, tries float64 // since the last ration
}

// directMoves returns the moves that suit a chain's prior and the shape of its data.
func directMoves(c *logitChain) []*rationed {
	stretch := &stretchMove{logitChain: c}
	moves := []*rationed{{directMove: stretch, chance: 1}}
	for term := range c.varying.Count() {
		moves = append(moves, &rationed{directMove: &varyingScaleMove{logitChain: c, term: term}, chance: 1})
	}
	prior, ok := c.proposer.(linear.Diagonal)
	switch {
	case !ok:
	case prior.Conditional().Spiky:
		moves = append(moves, &rationed{directMove: newGlideMove(c, prior), chance: 0.5})
	case movesByRows(c.block) && c.varying == nil:
		moves = append(moves, &rationed{directMove: newRowMove(stretch, prior), chance: 0.2})
	}
	return moves
}

// ration tunes the move and sets its chance, given the work of a sweep that its share is of.
func (r *rationed) ration(sweepWork float64) {
	if r.tries > 0 {
		r.chance = min(r.tune()*sweepWork/(r.work/r.tries), 1)
		r.work, r.tries = 0, 0
	}
}
