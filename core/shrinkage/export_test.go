package shrinkage

// Force makes a sweep of the scan, which alone reaches every λⱼ, and the named moves.
func (s *Sampler) Force(names ...string) {
	moves := map[string]func(bool){"recentre": s.recentre, "rescale": s.rescale.move, "locals": s.updateLocals, "block": s.block.move}
	if s.Spiky {
		s.trade.tune()
		moves["trade"] = s.trade.move
	}
	s.moves = []func(bool){s.scan}
	for _, name := range names {
		s.moves = append(s.moves, moves[name])
	}
}
