package design

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
)

// Recoding replaces each term's columns by an orthogonal basis of what the term adds to the
// intercept and to its lower terms. That space is the same whatever a column's origin, or a factor's
// baseline or contrasts, so a prior that treats its directions alike is the same too.
//
// The basis comes from Gram-Schmidt on the moments. Those lose twice the digits that the rows do, so
// where a column adds little, as year³ does to year and year², the rows are recoded and their
// moments taken again (as in CholeskyQR2: Fukaya et al. 2014).

const (
	// trustedShare is the least share of its square that a column must add, to need no second round.
	trustedShare = 1e-6
	// momentsShare is the least share that moments can tell from nothing.
	momentsShare = 1e-13
	// roundingShare is the length, relative to what was subtracted to leave it, of rounding alone.
	roundingShare = 1e-13
	maxRounds     = 6
)

var errSparseTerms = errors.New("terms need a dense X, a frame or moments: for a sparse X, give the prior groups")

// elimination adds a combination of other columns to a column, or else clears the column.
type elimination struct {
	column  int
	inputs  []int
	slopes  []float64
	cleared bool
}

// recoding is a sequence of eliminations.
type recoding []elimination

// apply recodes any vectors that are linear in the columns.
func (r recoding) apply(vector func(j int) []float64, control *task.Control) {
	for _, e := range r {
		target := vector(e.column)
		if e.cleared {
			clear(target)
		}
		for k, slope := range e.slopes {
			linalg.Axpy(slope, vector(e.inputs[k]), target)
		}
		control.Poll()
	}
}

// applyToMoments recodes moments, in which column j has the place at(j).
func (r recoding) applyToMoments(m *Moments, at func(j int) int, control *task.Control) {
	order := m.Cols + 1
	r.apply(func(j int) []float64 { return m.Means[at(j):][:1] }, control)
	for range 2 {
		r.apply(func(j int) []float64 { return m.Products[at(j)*order:][:order] }, control)
		linalg.Transpose(m.Products, order)
	}
}

// Decode turns coefficients of the recoded columns of X into those of X's own, in place.
func (d *Design) Decode(beta []float64) {
	for _, e := range slices.Backward(d.recoding) {
		if coefficient := beta[e.column]; coefficient != 0 {
			for k, slope := range e.slopes {
				beta[e.inputs[k]] += slope * coefficient
			}
		}
	}
}

// termColumns lists, in order, the columns that recoding reads.
func (d *Design) termColumns() (columns []int) {
	for t := range d.options.Terms {
		if inputs := d.inputs(t); len(inputs) > 1 {
			columns = append(columns, inputs...)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// inputs returns the columns of a term's lower terms, and then its own.
func (d *Design) inputs(t int) (columns []int) {
	terms := d.options.Terms
	for _, lower := range lowestFirst(terms, Below(terms, t)) {
		columns = append(columns, terms[lower].Columns...)
	}
	return append(columns, terms[t].Columns...)
}

// lowestFirst sorts some terms so that each comes after its lower terms.
func lowestFirst(terms []Term, some []int) []int {
	depth := make(map[int]int, len(some))
	for _, t := range some {
		depth[t] = len(Below(terms, t))
	}
	slices.SortFunc(some, func(a, b int) int { return cmp.Or(depth[a]-depth[b], a-b) })
	return some
}

// recode finds the recoding, and returns the moments of the recoded columns. It takes over m, in which
// column j has the place at(j). Again gives m afresh under the recoding so far, or is nil if there are no rows.
func (d *Design) recode(m *Moments, at func(j int) int, again func() (*Moments, error)) (*Moments, error) {
	order, control := m.Cols+1, d.options.Control
	// A column's magnitude bounds the lengths that went into it, and so its rounding.
	magnitudes := make([]float64, order)
	d.ownSquares = make(map[int]float64)
	for _, j := range d.termColumns() {
		square, mean := m.Products[at(j)*(order+1)], m.Means[at(j)]
		magnitudes[at(j)] = math.Sqrt(square + m.Weight*mean*mean)
		d.ownSquares[j] = d.userSquare(square, mean)
	}
	for round := 1; ; round++ {
		last := again == nil || round == maxRounds
		steps, trusted := d.eliminate(m, at, magnitudes, last)
		if d.recoding = append(d.recoding, steps...); trusted {
			steps.applyToMoments(m, at, control)
			return m, nil
		}
		var err error
		if m, err = again(); err != nil {
			return nil, err
		}
	}
}

// eliminate makes one round, and reports whether the moments were precise enough for it. In the last
// round they must be. Higher terms come first, since they read their lower terms as those were.
func (d *Design) eliminate(m *Moments, at func(j int) int, magnitudes []float64, last bool) (steps recoding, trusted bool) {
	terms, tolerance, uncentred := d.options.Terms, trustedShare, m.Weight
	if last {
		tolerance = momentsShare
	}
	if d.options.Intercept {
		uncentred = 0
	}
	trusted = true
	for _, t := range slices.Backward(lowestFirst(terms, indices(len(terms)))) {
		inputs := d.inputs(t)
		k := len(inputs)
		if k == 1 {
			continue
		}
		gram := allocate(2*k*k, "the products of a term's columns")[:k*k]
		floors := make([]float64, k)
		for a, i := range inputs {
			for b, j := range inputs {
				gram[a*k+b] = m.Products[at(i)*(m.Cols+1)+at(j)] + uncentred*m.Means[at(i)]*m.Means[at(j)]
			}
			floors[a] = max(tolerance*gram[a*k+a], math.Pow(roundingShare*magnitudes[at(i)], 2))
		}
		residuals, squares := linalg.Orthogonalize(gram, floors, d.options.Control.Poll)
		for a := k - 1; a >= k-len(terms[t].Columns); a-- {
			step := elimination{column: inputs[a], inputs: inputs[:a], slopes: residuals[a*k:][:a]}
			magnitude := &magnitudes[at(step.column)]
			for b, slope := range step.slopes {
				*magnitude += math.Abs(slope) * magnitudes[at(inputs[b])]
			}
			square := gram[a*k+a]
			doubtful := squares[a] <= floors[a]
			if math.Sqrt(squares[a]+momentsShare*square) <= roundingShare**magnitude || doubtful && last {
				step = elimination{column: step.column, cleared: true}
			} else if doubtful {
				trusted = false
			}
			steps = append(steps, step)
		}
	}
	return steps, trusted
}

// recoded returns X under the recoding so far. The columns that change are copied.
func (d *Design) recoded(x Full) Full {
	if d.recoding == nil {
		return x
	}
	columns, n := d.termColumns(), d.Rows
	frame, values := x.frame(), allocate(len(columns)*n, "the recoded columns of X")
	x.gather(values, columns)
	place := make(map[int][]float64, len(columns))
	for k, j := range columns {
		place[j] = values[k*n:][:n]
		frame.Fields[j] = Values[float64]{Data: place[j], Stride: 1}
	}
	task.Check(task.Parallel(d.options.Cores, (n+blockRows-1)/blockRows, func(block int) {
		from := block * blockRows
		d.recoding.apply(func(j int) []float64 { return place[j][from:min(from+blockRows, n)] }, d.options.Control)
	}))
	return frame
}

// recodeRows finds the recoding from the given columns of X, which are in order, and returns their moments.
func (d *Design) recodeRows(x Full, columns []int) (*Moments, error) {
	moments := func() (*Moments, error) { return accumulate(d.recoded(x), columns, d) }
	m, err := moments()
	if err != nil || len(d.options.Terms) == 0 {
		return m, err
	}
	place := make(map[int]int, len(columns))
	for k, j := range columns {
		place[j] = k
	}
	return d.recode(m, func(j int) int { return place[j] }, moments)
}

// indices returns 0, …, count − 1.
func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
