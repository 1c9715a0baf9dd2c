package diagnostics

import "math"

// scoreTable holds Blom's normal score Φ⁻¹((r − ⅜)/(n + ¼)) of each rank r = 1, …, n.
type scoreTable []float64

func newScoreTable(n int) scoreTable {
	table := make(scoreTable, n)
	for i := range n / 2 {
		table[i] = table.score(float64(i + 1))
		table[n-1-i] = -table[i]
	}
	return table
}

func (t scoreTable) score(rank float64) float64 {
	return math.Sqrt2 * math.Erfinv(2*(rank-0.375)/(float64(len(t))+0.25)-1)
}

// tied returns the score of the mean rank of count equal draws that follow below others.
func (t scoreTable) tied(below, count int) float64 {
	if count%2 == 1 {
		return t[below+count/2]
	}
	return t.score(float64(below) + float64(count+1)/2)
}

// normalize sets derived to the normal scores of a function of the draws, given in order, whose
// value at a draw of zero is atZero. It returns the largest share tied at a whole number.
func (s *series) normalize(sorted []float64, order []int32, atZero float64) (atom float64) {
	derived := s.derived[:len(s.values)+1]
	below, largest := 0, 0
	for first := 0; first < len(sorted); {
		value, end := sorted[first], first+1
		for end < len(sorted) && sorted[end] == value {
			end++
		}
		count := end - first
		if value == atZero && s.zeros > 0 {
			count += s.zeros - 1
		}
		if count == 1 {
			derived[order[first]] = s.scores[below]
		} else {
			score := s.scores.tied(below, count)
			for _, index := range order[first:end] {
				derived[index] = score
			}
			if count > largest && value == math.Trunc(value) {
				largest = count
			}
		}
		first, below = end, below+count
	}
	if s.zeros > 0 {
		shift := derived[len(s.values)]
		for i := range s.values {
			derived[i] -= shift
		}
	}
	return float64(largest) / float64(s.size())
}

// fold returns the distances from the median as the arguments of normalize. They come in order
// from merging the draws on its two sides.
func (s *series) fold() (sorted []float64, order []int32, atZero float64) {
	median := (s.at(s.size()/2-1) + s.at(s.size()/2)) / 2
	sorted, order = s.folded[:len(s.sorted)], s.foldedOrder[:len(s.sorted)]
	left, right := 0, len(sorted)-1
	for i := right; i >= 0; i-- {
		takeLeft := bit(median-s.sorted[left] > s.sorted[right]-median)
		farthest := right + takeLeft*(left-right)
		sorted[i], order[i] = math.Abs(s.sorted[farthest]-median), s.order[farthest]
		left, right = left+takeLeft, right-1+takeLeft
	}
	return sorted, order, math.Abs(median)
}

// essBelow returns the effective sample size of the event that a draw is at most bound.
func (s *series) essBelow(bound float64) float64 {
	for i, value := range s.values {
		s.derived[i] = float64(bit(value <= bound) - bit(bound >= 0))
	}
	return s.ess(s.derived, s.moments(s.derived))
}
