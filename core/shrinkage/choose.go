package shrinkage

import "slices"

// roundsPerTrade is how many scans and rescalings share one trade. τ is slower than the labels.
const roundsPerTrade = 3

// scanWork is the cost of one scan.
func (s *Sampler) scanWork() float64 {
	return float64(len(s.Units)) * (45 + s.costs.Fit + s.costs.AddFit)
}

// choose picks the moves of a sweep.
func (s *Sampler) choose() {
	if s.information = s.rows; len(s.Units) > 0 {
		s.information = s.fit.Problem.Square(len(s.Units)/2) + 1e-100
	}
	s.rescale.tune()
	_, byRows, blockWork := blockShape(s.fit.Problem)
	// The more signal the small coefficients fit between them, the less a scan can move them
	// or τ. Latent weights pin both just as much, which leaves a block move by rows no gain.
	scans, worth := blockWork/s.scanWork(), 10+s.rescale.signal()/4
	if byRows && s.Noise.Known {
		worth = 2
	}
	round := []func(bool){s.scan, s.updateLocals, s.rescale.move}
	switch {
	case !s.Spiky && scans < worth:
		s.moves = []func(bool){s.updateLocals, s.recentre, s.block.move}
	case !s.Spiky:
		s.moves = append(round, s.recentre)
	case !byRows && scans < 3:
		s.moves = []func(bool){s.scan, s.updateLocals, s.recentre, s.block.move}
	default:
		s.moves = append(slices.Repeat(round, roundsPerTrade), s.recentre)
		if s.sweeps > 0 {
			s.trade.tune()
		}
		if s.trade.tuned {
			s.moves = append(s.moves, s.trade.move)
		}
	}
}
