package unshrunk

import (
	"bayesreg/core/linalg"
	"bayesreg/core/linear"
)

// problem is the regression on the free columns. It holds its running fit in the inner problem,
// which has all the design's columns.
type problem struct {
	*factors
	inner linear.Problem
	// lasting says that the weights change seldom, so that a Gram matrix is worth forming.
	lasting bool
	formed  []float64 // the Gram matrix, or nil
	fit     []float64 // L⁻¹Fᵀf
	members []int
	whole   []float64
	rows    rows
}

func newProblem(s *factors, inner linear.Problem, lasting bool) *problem {
	p := &problem{
		factors: s, inner: inner, lasting: lasting,
		fit: make([]float64, len(s.Forced)), whole: make([]float64, len(s.Design.Kept)),
	}
	p.rows.problem = p
	return p
}

func (p *problem) Dims() (n, columns int) {
	n, _ = p.inner.Dims()
	return n, len(p.Free)
}

func (p *problem) Square(j int) float64 {
	image := p.image(j)
	return max(p.Scale[j]*p.Scale[j]*p.inner.Square(p.Free[j])-linalg.Dot(image, image), 0)
}

func (p *problem) Cross(j int, members []int, dst []float64) {
	if p.formed == nil && p.lasting && p.inner.Costs().Gram == 0 {
		p.Gram()
	}
	if p.formed != nil {
		row := p.formed[j*len(p.Free):]
		for i, member := range members {
			dst[i] = row[member]
		}
		return
	}
	p.members = p.members[:0]
	for _, member := range members {
		p.members = append(p.members, p.Free[member])
	}
	p.inner.Cross(p.Free[j], p.members, dst)
	image := p.image(j)
	for i, member := range members {
		dst[i] = p.Scale[j]*p.Scale[member]*dst[i] - linalg.Dot(image, p.image(member))
	}
}

func (p *problem) Response(j int) float64 {
	return p.Scale[j]*p.inner.Response(p.Free[j]) - linalg.Dot(p.image(j), p.response)
}

func (p *problem) Fit(j int) float64 {
	return p.Scale[j]*p.inner.Fit(p.Free[j]) - linalg.Dot(p.image(j), p.fit)
}

func (p *problem) Sums() (yy, yf, ff float64) {
	yy, yf, ff = p.inner.Sums()
	return max(yy-linalg.Dot(p.response, p.response), 0), yf - linalg.Dot(p.response, p.fit), max(ff-linalg.Dot(p.fit, p.fit), 0)
}

func (p *problem) SetFit(beta []float64) {
	p.inner.SetFit(p.Expand(p.whole, beta, nil))
	clear(p.fit)
	for j, coefficient := range beta {
		if coefficient != 0 {
			linalg.Axpy(coefficient, p.image(j), p.fit)
		}
	}
}

func (p *problem) AddFit(j int, step float64) {
	p.inner.AddFit(p.Free[j], p.Scale[j]*step)
	linalg.Axpy(step, p.image(j), p.fit)
}

func (p *problem) ScaleFit(factor float64) {
	p.inner.ScaleFit(factor)
	linalg.Scale(factor, p.fit)
}

func (p *problem) Gram() []float64 {
	if p.formed == nil {
		p.formed = p.gram()
	}
	return p.formed
}

func (p *problem) Rows() linear.Rows {
	if p.rows.inner = p.inner.Rows(); p.rows.inner == nil {
		return nil
	}
	return &p.rows
}

func (p *problem) Costs() linear.Costs {
	costs, f := p.inner.Costs(), float64(len(p.Forced))
	product := 5 + f/10
	if !p.lasting {
		image := f * (costs.Cross + product)
		costs.Response, costs.Fit = costs.Response+image, costs.Fit+image
		costs.Gram += float64(len(p.Free)) * (image + float64(len(p.Free))*f/20)
	}
	if !p.lasting || costs.Gram > 0 {
		costs.Cross += product
	}
	n := float64(p.Design.Rows)
	costs.Response, costs.Fit, costs.AddFit = costs.Response+product, costs.Fit+product, costs.AddFit+product
	costs.Outer += 4 * n * n * product
	return costs
}
