package diagnostics

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// series is one column of draws, with each chain split in two and the zeros left out, and the
// room to diagnose it. Every statistic here is unchanged by a shift, so a series derived from
// it is shifted to be zero wherever it is.
type series struct {
	chains, draws int
	scores        scoreTable

	values []float64 // the non-zero draws
	times  []int32   // where each is in its half-chain
	starts []int     // where each half-chain begins in values, and where the last ends
	zeros  int

	// sorted is values in order, with one more entry for all the zeros, if there are any.
	// That entry is at zeroAt, and its index in order is len(values).
	sorted []float64
	order  []int32
	zeroAt int

	derived     []float64 // a function of each of values
	folded      []float64
	foldedOrder []int32
	means       []float64 // of each half-chain
	sorter      sorter
	lags        autocovariance
}

func newSeries(chains, draws int, scores scoreTable) *series {
	room := chains*draws + 1
	return &series{
		chains: chains, draws: draws, scores: scores,
		values: make([]float64, room), times: make([]int32, room), starts: make([]int, 2*chains+1),
		sorted: make([]float64, room), order: make([]int32, room), derived: make([]float64, room),
		folded: make([]float64, room), foldedOrder: make([]int32, room),
		means: make([]float64, 2*chains), sorter: newSorter(room),
	}
}

func (s *series) half() int { return s.draws / 2 }
func (s *series) size() int { return len(s.values) + s.zeros }

// load reads a column. The middle draw of a chain of odd length belongs to neither half: with
// middles it is put after them all, for the statistics that ignore order.
func load[T float64 | int8](s *series, column []T, middles bool) {
	values, times := s.values[:cap(s.values)], s.times[:cap(s.values)]
	count, seen := 0, 0
	read := func(draws []T) {
		k := count
		for t, value := range draws {
			values[k], times[k] = float64(value), int32(t)
			k += bit(value != 0)
		}
		count, seen = k, seen+len(draws)
	}
	for h := range s.means {
		read(column[h/2*s.draws+h%2*(s.draws-s.half()):][:s.half()])
		s.starts[h+1] = count
	}
	if middles && s.draws%2 == 1 {
		for chain := range s.chains {
			read(column[chain*s.draws+s.half():][:1])
		}
	}
	s.values, s.zeros = values[:count], seen-count
}

// bit compiles to no branch.
func bit(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (s *series) meanAndSD() (mean, sd float64) {
	mean, squares := centre(s.values, s.size())
	return mean, math.Sqrt(squares / float64(s.size()-1))
}

// centre returns the mean of x and enough zeros to make n values, and their squares about it.
func centre(x []float64, n int) (mean, squares float64) {
	mean = floats.Sum(x) / float64(n)
	var even, odd float64
	i := 0
	for ; i+1 < len(x); i += 2 {
		a, b := x[i]-mean, x[i+1]-mean
		even, odd = even+a*a, odd+b*b
	}
	if i < len(x) {
		even += (x[i] - mean) * (x[i] - mean)
	}
	return mean, even + odd + float64(n-len(x))*mean*mean
}
