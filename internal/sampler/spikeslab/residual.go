package spikeslab

import "math"

// residualSquares returns yᵀy − 2βᵀXᵀy + βᵀGβ, as if in twice the precision. The log evidence is
// n/2 times its logarithm, so on a near-perfect fit to many rows, plain rounding would choose the model.
func residualSquares(yy float64, response, gram, beta []float64) float64 {
	total := preciseSum{high: yy}
	for i, coefficient := range beta {
		row := preciseSum{high: -2 * response[i]}
		for l, entry := range gram[i*len(beta):][:len(beta)] {
			row.addProduct(entry, beta[l])
		}
		total.addProduct(coefficient, row.high)
		total.low += coefficient * row.low
	}
	return total.high + total.low
}

// preciseSum keeps a sum's rounding errors beside it (Ogita, Rump and Oishi 2005).
type preciseSum struct{ high, low float64 }

func (s *preciseSum) addProduct(a, b float64) {
	product := float64(a * b) // the conversion forbids a fused multiply-add
	sum := s.high + product
	added := sum - s.high
	s.low += (s.high - (sum - added)) + (product - added) + math.FMA(a, b, -product)
	s.high = sum
}
