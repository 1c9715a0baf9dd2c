package prior

import (
	"fmt"
	"slices"
)

// Arguments outside this range overflow once they are squared and multiplied together.
const smallest, largest = 1e-30, 1e30

// Gamma is the distribution with that shape and rate.
type Gamma struct {
	Shape float64 `json:"shape"`
	Rate  float64 `json:"rate"`
}

// Beta is the distribution with mean A/(A + B).
type Beta struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

// checker collects what is wrong with a prior's arguments.
type checker struct{ err error }

func (c *checker) require(ok bool, format string, values ...any) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf(format, values...)
	}
}

// positive returns the argument, or fallback if it is nil.
func (c *checker) positive(name string, argument *float64, fallback float64) float64 {
	if argument == nil {
		return fallback
	}
	c.require(*argument > 0, "%s must be positive, not %v", name, *argument)
	c.require(*argument >= smallest && *argument <= largest, "%s must lie between %v and %v, not %v", name, smallest, largest, *argument)
	return *argument
}

// perColumn spreads one value, or one for each of the user's columns, over the kept columns.
func (c *checker) perColumn(name string, values []float64, setting Setting) []float64 {
	kept := make([]float64, len(setting.Kept))
	switch len(values) {
	case 1:
		return slices.Repeat(values, len(kept))
	case setting.Columns:
		for j, column := range setting.Kept {
			kept[j] = values[column]
		}
	default:
		c.require(false, "%s has %d values, but needs 1 or one for each of the %d columns", name, len(values), setting.Columns)
	}
	return kept
}
