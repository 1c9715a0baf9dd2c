package design

import (
	"fmt"
	"slices"
)

// Term is a term of a formula: a factor's dummies, a spline's basis, an interaction or a power.
// A column that is a term by itself need be listed only if it is a lower term of another.
type Term struct {
	// Columns are consecutive columns of X.
	Columns []int `json:"columns"`
	// Lower lists the terms that this one builds on, by their places in the list of terms:
	// a and b for a:b, and x for x².
	Lower []int `json:"lower"`
}

// CheckTerms refuses terms that do not divide up some of that many columns.
func CheckTerms(terms []Term, columns int) error {
	taken := make(map[int]bool)
	for t, term := range terms {
		if len(term.Columns) == 0 {
			return fmt.Errorf("term %d has no columns", t)
		}
		for k, j := range term.Columns {
			switch {
			case j < 0 || j >= columns:
				return fmt.Errorf("term %d names column %d, but there are %d columns", t, j, columns)
			case j != term.Columns[0]+k:
				return fmt.Errorf("the columns of term %d must be consecutive", t)
			case taken[j]:
				return fmt.Errorf("column %d is in two terms", j)
			}
			taken[j] = true
		}
		for _, lower := range term.Lower {
			if lower < 0 || lower >= len(terms) {
				return fmt.Errorf("term %d has the lower term %d, but there are %d terms", t, lower, len(terms))
			}
		}
	}
	for t := range terms {
		if slices.Contains(Below(terms, t), t) {
			return fmt.Errorf("term %d is among its own lower terms", t)
		}
	}
	return nil
}

// Below returns the lower terms of term t, and theirs, and so on.
func Below(terms []Term, t int) []int {
	below := slices.Compact(slices.Sorted(slices.Values(terms[t].Lower)))
	for i := 0; i < len(below); i++ {
		for _, lower := range terms[below[i]].Lower {
			if !slices.Contains(below, lower) {
				below = append(below, lower)
			}
		}
	}
	return below
}
