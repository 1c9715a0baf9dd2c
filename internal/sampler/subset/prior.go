package subset

import "bayesreg/internal/linear"

// Prior is a prior on models, with the scales of its slab.
type Prior struct {
	// LogOdds returns the log prior odds of adding term to a model of that many terms and columns,
	// at the current scales.
	LogOdds func(term, terms, columns int) float64
	// Scales is nil if the slab is fixed, and Local is nil unless each term has a scale of its own.
	Scales Scales
	Local  Local
	// ScaleBackground multiplies the s of [Model.Shift] by a factor, and shifts again. It is nil if there is no s.
	ScaleBackground func(factor float64)
	// Starts are estimates near which the posterior may have a mode. If there are none, the
	// walker looks for modes only near its own.
	Starts []linear.Estimate
}

// Scales are the learnt part of a slab: the Model's Weight, the terms' own precisions, or both.
type Scales interface {
	// LogDensity returns the log density of the scales' logarithms, so far as LogOdds does not hold it.
	LogDensity(terms []int) float64
	// Estimate sets the scales to about their most probable values, given the Model's posterior mean.
	Estimate(terms []int)
}

// Local gives each term a precision of its own, which it writes to the slab's Diagonal. A term that is out
// has one only while it is proposed. The law of that is the same for all terms, and LogOdds is given it.
type Local interface {
	Precision(term int) float64
	SetPrecision(term int, precision float64)
	// Refresh draws the precision of a term that is out.
	Refresh(term int)
}

// flatPrecision makes a coefficient on a standardised column all but unshrunk.
const flatPrecision = 1e-9
