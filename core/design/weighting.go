package design

import "bayesreg/internal/linalg"

// products are the inner products that take O(p) memory.
type products struct {
	n  int
	yy float64
	// centre is each stored column's weighted mean, or 0 without an intercept: xⱼ = sⱼ − centre[j].
	centre, square, response []float64
}

func newProducts(p int) products {
	all := allocate(3*p, "the columns' statistics")
	return products{centre: all[:p], square: all[p : 2*p], response: all[2*p:]}
}

// weighting is a response and weights on the rows, with the products that follow from them.
type weighting struct {
	products
	weights []float64 // nil for ones
	total   float64
	// y is the centred response, and weightedY is weights∘y.
	y, weightedY []float64
	mean         float64 // what was taken out of y
	intercept    bool

	// If version is not nil, a column's products are current only where it equals epoch.
	version []int
	epoch   int
	work    []float64
}

// dataWeighting returns the data's own, which the chains share.
func (d *Design) dataWeighting() *weighting {
	w := &weighting{products: d.products, weights: d.options.Weights, total: d.Weight, intercept: d.options.Intercept}
	w.y = allocate(d.Rows, "the response")
	for i, value := range d.y {
		w.y[i] = (value - d.ResponseMean) / d.ResponseScale
	}
	return w
}

// set replaces the weights and the response, and leaves every column's products to be found.
func (w *weighting) set(weights, response []float64) {
	copy(w.weights, weights[:len(w.weights)])
	w.n, w.total = 0, sum(w.weights, nil)
	for _, weight := range w.weights {
		if weight > 0 {
			w.n++
		}
	}
	w.setResponse(response)
	w.epoch++
}

// setResponse replaces the response alone, and leaves the columns' products with it to the caller.
func (w *weighting) setResponse(response []float64) {
	copy(w.y, response[:len(w.y)])
	if w.mean = 0; w.intercept && w.total > 0 {
		w.mean = centre(w.y, w.weights, w.total)
	}
	weigh(w.weightedY, w.y, w.weights)
	w.yy = linalg.Dot(w.weightedY, w.y)
}

// need makes column j's products current.
func (w *weighting) need(j int, s store) {
	if w.version != nil && w.version[j] != w.epoch {
		w.measure(j, s.column(j))
	}
}

func (w *weighting) needAll(s store) {
	for j := range w.version {
		w.need(j, s)
	}
}

func (w *weighting) measure(j int, c column) {
	var square, mean float64
	if c.rows == nil {
		square = dot(c.values, w.weights, c.values)
	} else {
		square = linalg.Dot(c.weighted(w.work, w.weights).values, c.values)
	}
	if w.intercept && w.total > 0 {
		mean = c.dot(nil, w.weights) / w.total
	}
	w.centre[j], w.square[j], w.response[j] = mean, max(square-w.total*mean*mean, 0), c.dot(nil, w.weightedY)
	w.version[j] = w.epoch
}

// formGram returns the Gram matrix, in buffer if that has room.
func (w *weighting) formGram(buffer []float64, s store) []float64 {
	p := len(w.square)
	gram := reuse(buffer, p*p, "the Gram matrix")
	clear(gram)
	w.needAll(s)
	s.addGram(gram, w.weights)
	for j := range p {
		linalg.Axpy(-w.total*w.centre[j], w.centre[:j], gram[j*p:])
		gram[j*p+j] = w.square[j]
	}
	linalg.Mirror(gram, p)
	return gram
}

// combine sets dst = Sβ, at the cost of the non-zero coefficients, and returns Σ βⱼ·centres[j].
func combine(dst, beta, centres []float64, s store) (mean float64) {
	clear(dst)
	for j, coefficient := range beta {
		if coefficient != 0 {
			s.column(j).addTo(dst, coefficient)
			mean += coefficient * centres[j]
		}
	}
	return mean
}
