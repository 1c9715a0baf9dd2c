package design

import (
	"errors"
	"fmt"
	"math"

	"bayesreg/core/task"
	"bayesreg/internal/linalg"
)

// Moments are the sufficient statistics of a Gaussian regression: those of [X y], over the rows
// of positive weight. Products are about the means, so a large mean costs no precision.
type Moments struct {
	Rows, Cols int
	// Weight is the sum of the weights.
	Weight float64
	// Means holds the Cols + 1 weighted means, y's last.
	Means []float64
	// Products is the symmetric matrix Σ wᵢ(zᵢ − Means)(zᵢ − Means)ᵀ, of order Cols + 1.
	Products []float64
}

// MaxMomentColumns is the most columns that [Accumulate] takes: their products fill 3.2 GB.
const MaxMomentColumns = 20_000

// Accumulate returns the moments of X and y, which may have no rows, in new memory. Of the
// options, it uses Weights, Cores and Control.
func Accumulate(source Source, y []float64, options Options) (m *Moments, err error) {
	options.Intercept, options.ScaleResponse, options.Terms = true, false, nil
	d, err := begin(source, y, options)
	if err != nil {
		return nil, err
	}
	if d.Columns > MaxMomentColumns {
		return nil, fmt.Errorf("moments take up to %d columns, but X has %d", MaxMomentColumns, d.Columns)
	}
	err = task.Run(func() (err error) {
		switch x := source.(type) {
		case Full:
			m, err = accumulate(x, indices(d.Columns), d)
		case *Moments:
			m = newMoments(d.Columns)
			err = m.Merge(x)
		default:
			if d.N == 0 {
				m = newMoments(d.Columns)
			} else if err = source.read(d); err == nil {
				m = d.moments()
			}
		}
		return err
	})
	return m, err
}

func newMoments(cols int) *Moments {
	order := cols + 1
	return &Moments{Cols: cols, Means: make([]float64, order), Products: allocate(order*order, "the moments")}
}

// Dims returns the numbers of rows of positive weight and of columns of X.
func (m *Moments) Dims() (rows, cols int) { return m.Rows, m.Cols }

// Merge adds other's rows to m (Chan, Golub and LeVeque 1979).
func (m *Moments) Merge(other *Moments) error {
	if m.Cols != other.Cols {
		return fmt.Errorf("cannot merge moments of %d columns with moments of %d", m.Cols, other.Cols)
	}
	if err := errors.Join(m.check(), other.check()); err != nil {
		return err
	}
	m.merge(other)
	return m.check()
}

func (m *Moments) merge(other *Moments) {
	if other.Rows == 0 {
		return
	}
	order, share := m.Cols+1, other.Weight/(m.Weight+other.Weight)
	gap := make([]float64, order)
	for j := range gap {
		gap[j] = other.Means[j] - m.Means[j]
	}
	between := m.Weight * share
	for i := range order {
		row, added := m.Products[i*order:][:order], other.Products[i*order:][:order]
		for j := range row {
			row[j] += added[j] + between*(gap[i]*gap[j])
		}
		// Step from the heavier side, whose mean may be much the smaller.
		if share <= 0.5 {
			m.Means[i] += share * gap[i]
		} else {
			m.Means[i] = other.Means[i] - m.Weight/(m.Weight+other.Weight)*gap[i]
		}
	}
	m.Rows += other.Rows
	m.Weight += other.Weight
}

// check refuses what no rows could have given, as far as one pass can tell.
func (m *Moments) check() error {
	order := m.Cols + 1
	if m.Cols < 0 || len(m.Means) != order || len(m.Products) != order*order {
		return fmt.Errorf("moments of %d columns cannot have %d means and %d products",
			m.Cols, len(m.Means), len(m.Products))
	}
	if m.Rows < 0 || !finite(m.Weight) || m.Weight < 0 || (m.Rows == 0) != (m.Weight == 0) {
		return fmt.Errorf("moments of %d rows cannot have a total weight of %v", m.Rows, m.Weight)
	}
	norms := make([]float64, order)
	for i := range order {
		norms[i] = math.Sqrt(m.Products[i*order+i])
		if !finite(m.Means[i]) || !finite(norms[i]) {
			return fmt.Errorf("the moments of column %d have mean %v and sum of squares %v",
				i, m.Means[i], m.Products[i*order+i])
		}
		for j, product := range m.Products[i*order:][:i] {
			// Cauchy-Schwarz, with room for rounding and for squares that underflowed.
			if !(math.Abs(product) <= 1.001*(norms[i]+1e-150)*(norms[j]+1e-150)) {
				return fmt.Errorf("the moments of columns %d and %d have a correlation beyond ±1", j, i)
			}
		}
	}
	return nil
}

func (m *Moments) read(d *Design) error {
	if d.y != nil || d.options.Weights != nil {
		return errors.New("moments hold their own y and weights")
	}
	if err := m.check(); err != nil {
		return err
	}
	d.Weight = m.Weight
	if len(d.options.Terms) > 0 {
		own := newMoments(m.Cols)
		own.merge(m)
		m, _ = d.recode(own, func(j int) int { return j }, nil) // only rows can fail
	}
	if err := m.describe(d, nil); err != nil {
		return err
	}
	d.shape = shape{layout: momentsOnly, p: len(d.Kept)}
	return nil
}

// describe gives d its units and its Gram matrix, for which it uses buffer if that has room.
// The buffer may be m.Products, which is read ahead of where it is written.
func (m *Moments) describe(d *Design, buffer []float64) error {
	order := m.Cols + 1
	s := newSummary(m.Cols)
	copy(s.mean, m.Means)
	copy(s.response, m.Products[m.Cols*order:])
	for j := range order {
		s.square[j] = m.Products[j*order+j]
	}
	if err := d.standardize(s); err != nil {
		return err
	}
	p := len(d.Kept)
	gram := reuse(buffer, p*p, "the Gram matrix")
	inverse, rest := make([]float64, p), make([]float64, p)
	for a, j := range d.Kept {
		inverse[a], rest[a] = 1/d.Scale[a], (m.Means[j]-d.Mean[a])/d.Scale[a]
	}
	for a, i := range d.Kept {
		from, to := m.Products[i*order:][:order], gram[a*p:][:p]
		for b, j := range d.Kept[:a] {
			to[b] = from[j]*inverse[a]*inverse[b] + m.Weight*rest[a]*rest[b]
		}
		to[a] = float64(d.N)
	}
	linalg.Mirror(gram, p)
	d.gram = func() []float64 { return gram }
	return nil
}

// moments undoes the scaling of a design that has an intercept and an unscaled response.
func (d *Design) moments() *Moments {
	m, gram := newMoments(d.Columns), d.gram()
	m.Rows, m.Weight, m.Means = d.N, d.Weight, d.means
	order, p := m.Cols+1, len(d.Kept)
	response := m.Products[m.Cols*order:]
	response[m.Cols] = d.ResponseSquares
	for a, i := range d.Kept {
		response[i] = d.products.response[a] * d.Scale[a]
		for b, j := range d.Kept[:a+1] {
			m.Products[i*order+j] = gram[a*p+b] * d.Scale[a] * d.Scale[b]
		}
	}
	linalg.Mirror(m.Products, order)
	return m
}
