package diagnostics

import (
	"math"
	"slices"
	"sort"
)

// sort fills sorted and order.
func (s *series) sort() {
	count := len(s.values)
	s.sorted, s.order = s.sorted[:count], s.order[:count]
	copy(s.sorted, s.values)
	for i := range s.order {
		s.order[i] = int32(i)
	}
	s.sorter.sort(s.sorted, s.order)
	s.zeroAt = count
	if s.zeros > 0 {
		s.zeroAt = sort.SearchFloat64s(s.sorted, 0)
		s.sorted = slices.Insert(s.sorted, s.zeroAt, 0)
		s.order = slices.Insert(s.order, s.zeroAt, int32(count))
	}
}

func (s *series) constant() bool { return s.sorted[0] == s.sorted[len(s.sorted)-1] }

// at returns the draw of the given rank, counting from 0.
func (s *series) at(rank int) float64 {
	if rank > s.zeroAt {
		rank = max(s.zeroAt, rank-s.zeros+1)
	}
	return s.sorted[rank]
}

// quantile interpolates linearly between draws.
func (s *series) quantile(prob float64) float64 {
	rank, fraction := math.Modf(prob * float64(s.size()-1))
	below := s.at(int(rank))
	return below + fraction*(s.at(int(rank)+1)-below)
}

// hdi returns the shortest interval that holds a share prob of the draws.
func (s *series) hdi(prob float64) (low, high float64) {
	span := min(int(prob*float64(s.size())), s.size()-1)
	low, high = s.at(0), s.at(span)
	for first := 1; first+span < s.size() && low < high; first++ {
		if a, b := s.at(first), s.at(first+span); b-a < high-low {
			low, high = a, b
		}
	}
	return low, high
}
