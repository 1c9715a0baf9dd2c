package family

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// maxCount keeps counts, and sums of them, exact enough to sample from.
	maxCount = 1e15
	// maxOffset is about the largest logarithm of a float64.
	maxOffset = 700
)

// Outcome is what is known of each row besides X. All but Y may be nil. Nothing writes to them.
type Outcome struct {
	Y, Trials, Weights, Offset []float64
}

func (o Outcome) weight(row int) float64 {
	if o.Weights == nil {
		return 1
	}
	return o.Weights[row]
}

func (o Outcome) offset(row int) float64 {
	if o.Offset == nil {
		return 0
	}
	return o.Offset[row]
}

// check tests what every family needs.
func (o Outcome) check() error {
	if len(o.Y) == 0 {
		return errors.New("y has no rows")
	}
	for _, column := range []struct {
		name   string
		values []float64
	}{{"y", o.Y}, {"trials", o.Trials}, {"weights", o.Weights}, {"offset", o.Offset}} {
		if column.values != nil && len(column.values) != len(o.Y) {
			return fmt.Errorf("%s has %d rows but y has %d", column.name, len(column.values), len(o.Y))
		}
		if err := require(column.name, "be finite", column.values, func(v float64) bool { return v-v == 0 }); err != nil {
			return err
		}
	}
	if o.Weights != nil && slices.Max(o.Weights) == 0 && slices.Min(o.Weights) == 0 {
		return errors.New("weights are all zero")
	}
	return require("weights", "not be negative", o.Weights, func(w float64) bool { return w >= 0 })
}

// require returns an error that names the first value to break a rule.
func require(name, rule string, values []float64, holds func(float64) bool) error {
	for row, value := range values {
		if !holds(value) {
			return fmt.Errorf("%s must %s, but row %d is %v", name, rule, row, value)
		}
	}
	return nil
}

func requireCounts(name string, values []float64) error {
	for row, value := range values {
		switch {
		case value < 0:
			return fmt.Errorf("%s must hold counts, but row %d is negative: %v", name, row, value)
		case value != math.Trunc(value):
			return fmt.Errorf("%s must hold counts, but row %d is fractional, not a whole number: %v", name, row, value)
		case value > maxCount:
			return fmt.Errorf("%s must hold counts of at most %g, but row %d is %v", name, float64(maxCount), row, value)
		}
	}
	return nil
}

// net returns y − offset.
func (o Outcome) net() []float64 {
	if o.Offset == nil {
		return o.Y
	}
	net := make([]float64, len(o.Y))
	for i, y := range o.Y {
		net[i] = y - o.Offset[i]
	}
	return net
}

// checkFrequencies tests what the families with a link need of weights and offset.
func (o Outcome) checkFrequencies() error {
	if err := require("weights", fmt.Sprintf("be at most %g", float64(maxCount)), o.Weights, func(w float64) bool { return w <= maxCount }); err != nil {
		return err
	}
	return require("offset", fmt.Sprintf("be a logarithm (of exposure, or of odds) within ±%d", maxOffset), o.Offset,
		func(offset float64) bool { return math.Abs(offset) <= maxOffset })
}

// relativeWeights returns frequencies scaled to average 1 where they are positive, so that a
// prior sees the same G/n as if rows were repeated.
func (o Outcome) relativeWeights() []float64 {
	var sum, count float64
	weights := slices.Clone(o.Weights)
	for _, w := range weights {
		if w > 0 {
			sum, count = sum+w, count+1
		}
	}
	for i := range weights {
		weights[i] = weights[i] / sum * count
	}
	return weights
}
