package search

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"bayesreg/core/design"
	"bayesreg/internal/linalg"
)

const (
	// MaxPaired is the most columns whose pairs are all tried. Of more, those that best follow the residual are.
	MaxPaired = 25_000
	keptPairs = 6
)

// pair is two columns, with the share of the residual that they explain, times its degrees of freedom.
type pair struct {
	columns [2]int
	gain    float64
}

// pairSearch tries every pair of columns against the residual of the searcher's model. With scores
// a and b and a correlation ρ, a pair explains (a − b)²/2(1 − ρ) + (a + b)²/2(1 + ρ).
type pairSearch struct {
	*searcher
	columns  []int
	sketches []design.Sketch // of those columns
	best     []pair
	floor    float64 // what a pair must explain to join the best
}

// strongest returns the few pairs that explain the most, of those that explain more than chance lets one.
func (s *pairSearch) strongest() []pair {
	p := len(s.scores)
	if p < 2 || len(s.model.Members())+2 > int(s.Freedom) {
		return nil
	}
	s.followersOfResidual(1)
	s.best, s.floor = nil, -s.Freedom*math.Expm1(-4*math.Log(float64(p))/s.Freedom)
	if s.problem.Costs().Gram == 0 {
		s.tryFromGram()
	} else {
		s.tryFromSketches()
	}
	return s.best
}

func (s *pairSearch) tryFromGram() {
	p, gram := len(s.scores), s.problem.Gram()
	inverse := make([]float64, p)
	for j := range inverse {
		inverse[j] = 1 / math.Sqrt(gram[j*p+j]+1e-100)
		for i, product := range gram[j*p:][:j] {
			s.try(i, j, product*inverse[i]*inverse[j])
		}
		s.Control.Poll()
	}
}

// tryFromSketches finds the correlation of only those pairs that could reach the floor, at the
// highest correlation that their sketches allow.
func (s *pairSearch) tryFromSketches() {
	if s.columns == nil {
		s.columns = distinct(linalg.Largest(s.scores, MaxPaired))
		s.sketches = s.Sketches(s.columns)
	}
	// The root of the number of bits that differ has a standard deviation under ½, so the bound
	// fails about one pair in ten thousand. Most bits differ if the correlation is negative.
	var bounds [design.SketchBits + 1]struct{ squares, product float64 }
	for differing := range bounds {
		root := max(math.Sqrt(float64(min(differing, design.SketchBits-differing)))-1.8, 1e-3)
		rho := math.Copysign(math.Cos(math.Pi*root*root/design.SketchBits), design.SketchBits/2-float64(differing))
		bounds[differing].squares = 1 / max(1-rho*rho, 1e-15)
		bounds[differing].product = 2 * rho * bounds[differing].squares
	}
	scores := make([]float64, len(s.columns))
	for k, j := range s.columns {
		scores[k] = s.scores[j]
	}
	var product [1]float64
	for k, j := range s.columns {
		own, a := s.sketches[k], scores[k]
		for l, b := range scores[:k] {
			other := &s.sketches[l]
			bound := &bounds[bits.OnesCount64(own[0]^other[0])+bits.OnesCount64(own[1]^other[1])+
				bits.OnesCount64(own[2]^other[2])+bits.OnesCount64(own[3]^other[3])]
			if bound.squares*(a*a+b*b)-bound.product*a*b > s.floor {
				i := s.columns[l]
				s.problem.Cross(i, s.columns[k:k+1], product[:])
				s.try(i, j, product[0]/math.Sqrt(s.problem.XtX(i)*s.problem.XtX(j)))
			}
		}
		s.Control.Poll()
	}
}

// try keeps a pair that is among the best. Of pairs that share a column, only the best is kept.
func (s *pairSearch) try(i, j int, rho float64) {
	a, b, open := s.scores[i], s.scores[j], 1-rho*rho
	explained := a*a + b*b - 2*rho*a*b
	if !(explained > s.floor*open && open > 100*ridgePerRow) {
		return
	}
	found := pair{[2]int{i, j}, explained / open}
	s.best = append(s.best, found)
	slices.SortStableFunc(s.best, func(x, y pair) int { return cmp.Compare(y.gain, x.gain) })
	var used []int
	s.best = slices.DeleteFunc(s.best, func(x pair) bool {
		if len(used) == 2*keptPairs || slices.Contains(used, x.columns[0]) || slices.Contains(used, x.columns[1]) {
			return true
		}
		used = append(used, x.columns[:]...)
		return false
	})
	if len(s.best) == keptPairs {
		s.floor = max(s.floor, s.best[keptPairs-1].gain)
	}
}
