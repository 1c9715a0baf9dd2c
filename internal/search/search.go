// Package search looks for the models that flips of one term cannot reach: those whose columns
// explain y only together, as a start and an end time do a duration.
//
// It fits by least squares and knows nothing of the prior. What it finds is only a list of places:
// chains start there, and weigh them by their own posterior.
package search

import (
	"cmp"
	"math"
	"slices"

	"bayesreg/core/design"
	"bayesreg/core/task"
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/sampler/subset"
)

const (
	// ridgePerRow keeps a fit clear of rounding, and shrinks nothing that rounding leaves.
	ridgePerRow = 1e-13
	// A forward search makes up to maxPasses over the columns. Each offers the batch that best follow
	// the residual, until the model has maxSize columns.
	maxPasses, batch, maxSize = 12, 16, 128
	// pairRounds is how often pairs are sought again, after some have lowered the residual.
	pairRounds = 3
)

// Config says how to search.
type Config struct {
	// Freedom is the noise's degrees of freedom before any column is fitted.
	Freedom float64
	// Sketches returns those of some columns. It may be nil if the problem's Gram matrix is formed.
	Sketches func(columns []int) []design.Sketch
	Control  *task.Control
}

// Model is a least-squares fit.
type Model struct {
	linear.Estimate
	// Losses is how far the residual sum of squares would rise without each column.
	Losses []float64
	score  float64
}

// searcher holds a least-squares fit, which it moves from model to model.
type searcher struct {
	Config
	problem linear.Problem
	model   *subset.Model
	// penalty is the log likelihood that a column must gain, as in the extended BIC (Chen and Chen 2008).
	penalty float64
	largest int
	beta    []float64
	scores  []float64 // of each column against the residual, in standard errors
	found   []Model
}

func newSearcher(problem linear.Problem, config Config) *searcher {
	n, p := problem.Dims()
	yy, _, _ := problem.Sums()
	slab := subset.Slab{Diagonal: make([]float64, p)}
	for j := range slab.Diagonal {
		slab.Diagonal[j] = ridgePerRow*problem.XtX(j) + 1e-100
	}
	s := &searcher{
		Config: config, problem: problem, beta: make([]float64, p), scores: make([]float64, p),
		model:   subset.NewModel(slab, linear.Noise{DF: config.Freedom, Squares: 10*ridgePerRow*yy + 1e-100}, config.Control),
		penalty: math.Log(float64(p+1)) + math.Log(float64(n))/2, largest: min(maxSize, int(config.Freedom)/2),
	}
	s.model.Load(problem, nil)
	return s
}

// Forward returns the model that stepwise regression reaches from the empty one.
func Forward(problem linear.Problem, config Config) Model {
	s := newSearcher(problem, config)
	s.forward()
	return s.describe()
}

// Modes returns distinct models, best first: those that stepwise regression reaches from the empty
// model, from the full one, and from the pairs of columns that explain the most together.
func Modes(problem linear.Problem, config Config) []Model {
	s := newSearcher(problem, config)
	s.forward()
	s.keep()
	if columns := s.strongestOfFullFit(); columns != nil {
		s.descendFrom(columns)
		s.descendFrom(slices.Concat(columns, s.found[0].Columns))
	}
	pairs := pairSearch{searcher: s}
	for range pairRounds {
		best := s.found[0]
		s.model.Load(problem, best.Columns)
		found := pairs.strongest()
		for _, pair := range found {
			s.descendFrom(slices.Concat(best.Columns, pair.columns[:]))
		}
		if s.found[0].score == best.score {
			break
		}
		// Several pairs may each explain a part.
		for _, pair := range found {
			s.model.Load(problem, distinct(slices.Concat(s.found[0].Columns, pair.columns[:])))
			s.prune(s.penalty)
			s.keep()
		}
	}
	return s.found
}

func distinct(columns []int) []int {
	slices.Sort(columns)
	return slices.Compact(columns)
}

// descendFrom prunes a model, and keeps it. If that is the best yet, it goes forward from there too.
func (s *searcher) descendFrom(columns []int) {
	s.model.Load(s.problem, distinct(columns))
	// Columns that hold each other in need not each pay in full: the prior will judge them.
	s.prune(s.penalty / 2)
	s.keep()
	if s.prune(s.penalty); s.keep() {
		s.forward()
		s.keep()
	}
}

// keep adds the current model to those found, and reports whether it is the best of them.
func (s *searcher) keep() bool {
	if len(s.found) > 0 && len(s.model.Members()) >= int(s.Freedom) { // any y would fit
		return false
	}
	model := s.describe()
	at := slices.IndexFunc(s.found, func(other Model) bool { return slices.Equal(other.Columns, model.Columns) })
	if at >= 0 {
		return at == 0
	}
	s.found = append(s.found, model)
	slices.SortStableFunc(s.found, func(a, b Model) int { return cmp.Compare(b.score, a.score) })
	return s.found[0].score == model.score
}

func (s *searcher) describe() Model {
	model := Model{Estimate: linear.Estimate{Columns: slices.Sorted(slices.Values(s.model.Members()))}}
	s.model.Load(s.problem, model.Columns)
	beta, sigma := s.model.Estimate()
	model.Beta, model.Sigma = slices.Clone(beta), sigma
	for _, j := range model.Columns {
		model.Losses = append(model.Losses, s.Freedom*sigma*sigma*math.Expm1(2*s.model.Loss(j)/s.Freedom))
	}
	model.score = -s.Freedom*math.Log(sigma) - s.penalty*float64(len(beta))
	return model
}

// forward adds and removes columns while that pays.
func (s *searcher) forward() {
	for passes, moved := 0, true; moved && passes < maxPasses && len(s.model.Members()) < s.largest; passes++ {
		moved = false
		for _, j := range s.followersOfResidual(batch) {
			if !s.model.Has(j) && len(s.model.Members()) < s.largest && s.model.Gain(j) > s.penalty {
				s.model.Add(j)
				moved = true
			}
		}
		s.prune(s.penalty)
	}
}

// prune removes the least useful column, until each gains at least penalty.
func (s *searcher) prune(penalty float64) {
	for len(s.model.Members()) > 0 {
		weakest, least := 0, math.Inf(1)
		for _, j := range s.model.Members() {
			if loss := s.model.Loss(j); !(loss >= least) {
				weakest, least = j, loss
			}
		}
		if least >= penalty {
			return
		}
		s.model.Remove(weakest)
	}
}

// followersOfResidual sets the scores, and returns up to count columns with the largest, largest first.
func (s *searcher) followersOfResidual(count int) []int {
	beta, sigma := s.model.Estimate()
	clear(s.beta)
	for i, j := range s.model.Members() {
		s.beta[j] = beta[i]
	}
	s.problem.SetFit(s.beta)
	for j := range s.scores {
		s.scores[j] = (s.problem.Xty(j) - s.problem.Xtf(j)) / (sigma*math.Sqrt(s.problem.XtX(j)) + 1e-100)
		s.Control.Poll()
	}
	return linalg.Largest(s.scores, count)
}
