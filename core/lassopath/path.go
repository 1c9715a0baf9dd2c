// Package lassopath finds the mode of the lasso along a path of penalties.
//
// It runs coordinate descent on a working set, from the solution at the penalty before
// (Friedman, Hastie and Tibshirani 2010). Where correlated columns make that slow, Newton
// steps on the non-zero coefficients finish the job.
package lassopath

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"bayesreg/core/task"
	"bayesreg/internal/linear"
)

// ErrNotConverged is returned if the optimality conditions were not met in the sweeps allowed.
var ErrNotConverged = errors.New("the lasso did not converge")

// Solve minimises ½‖y − Xβ‖² + λ Σ multipliers[j]·|βⱼ| for each λ in penalties, which may come
// in any order, and writes a row of p coefficients per penalty into coefs. Nil multipliers
// are all 1. Constant columns get zero. It overwrites the problem's running fit.
func Solve(problem linear.Problem, penalties, multipliers, coefs []float64, control *task.Control) error {
	_, p := problem.Dims()
	if multipliers == nil {
		multipliers = slices.Repeat([]float64{1}, p)
	}
	if len(multipliers) != p {
		return fmt.Errorf("got %d penalty multipliers for %d columns", len(multipliers), p)
	}
	if len(coefs) != len(penalties)*p {
		return fmt.Errorf("got room for %d coefficients, but need %d × %d", len(coefs), len(penalties), p)
	}
	if err := errors.Join(checkSizes("penalty", penalties), checkSizes("penalty multiplier", multipliers)); err != nil {
		return err
	}
	order := make([]int, len(penalties))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(penalties[b], penalties[a]) })

	return task.Run(func() error {
		control.Begin(task.Sampling, len(penalties))
		d, err := newDescent(problem, multipliers, control)
		if err != nil {
			return err
		}
		for _, i := range order {
			if !d.minimise(penalties[i]) {
				return fmt.Errorf("%w at penalty %g: columns may be nearly collinear; try a larger penalty",
					ErrNotConverged, penalties[i])
			}
			copy(coefs[i*p:], d.beta)
			control.Advance(1)
		}
		return nil
	})
}

func checkSizes(name string, values []float64) error {
	for _, v := range values {
		if !(v >= 0) || math.IsInf(v, 1) {
			return fmt.Errorf("%s must be finite and not negative, got %g", name, v)
		}
	}
	return nil
}
