package design

import (
	"bayesreg/internal/linalg"
	"bayesreg/internal/linear"
	"bayesreg/internal/moves"
)

// gramProblem answers everything from the Gram matrix G. Its running fit is β, with Gβ.
type gramProblem struct {
	*products
	gram      []float64
	beta, fit []float64
	costs     linear.Costs
	view      func() linear.Rows
	rows      linear.Rows
}

func newGramProblem(products *products, gram []float64, s shape, view func() linear.Rows) *gramProblem {
	return &gramProblem{
		products: products, gram: gram, beta: make([]float64, s.p), fit: make([]float64, s.p),
		costs: s.gramCosts(), view: view,
	}
}

func (g *gramProblem) Dims() (n, p int)    { return g.n, len(g.beta) }
func (g *gramProblem) XtX(j int) float64   { return g.square[j] }
func (g *gramProblem) Xty(j int) float64   { return g.response[j] }
func (g *gramProblem) Xtf(j int) float64   { return g.fit[j] }
func (g *gramProblem) Gram() []float64     { return g.gram }
func (g *gramProblem) Costs() linear.Costs { return g.costs }

func (g *gramProblem) Cross(j int, members []int, dst []float64) {
	pick(dst, g.gram, len(g.beta), j, members)
}

// pick sets dst[i] = G[members[i], j]. It reads the members' rows, which stay in the cache.
func pick(dst, gram []float64, p, j int, members []int) {
	dst, gram = dst[:len(members)], gram[j:]
	for i, member := range members {
		dst[i] = gram[member*p]
	}
}

func (g *gramProblem) Sums() (yy, yf, ff float64) {
	return g.yy, linalg.Dot(g.beta, g.response), max(linalg.Dot(g.beta, g.fit), 0)
}

func (g *gramProblem) SetFit(beta []float64) {
	clear(g.beta)
	clear(g.fit)
	for j, coefficient := range beta {
		if coefficient != 0 {
			g.AddFit(j, coefficient)
		}
	}
}

func (g *gramProblem) AddFit(j int, step float64) {
	moves.FitOnGram.Count()
	p := len(g.beta)
	g.beta[j] += step
	linalg.Axpy(step, g.gram[j*p:][:p], g.fit)
}

func (g *gramProblem) ScaleFit(factor float64) {
	linalg.Scale(factor, g.beta)
	linalg.Scale(factor, g.fit)
}

func (g *gramProblem) Rows() linear.Rows {
	if g.rows == nil {
		g.rows = g.view()
	}
	return g.rows
}
