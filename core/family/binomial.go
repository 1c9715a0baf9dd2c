package family

import (
	"errors"
	"fmt"
	"slices"
)

// bernoulli is the binomial with one trial in each row.
func bernoulli(m *Model) error {
	if err := require("y", "be 0 or 1 for the bernoulli family", m.Y, func(y float64) bool { return y == 0 || y == 1 }); err != nil {
		return err
	}
	m.Trials = slices.Repeat([]float64{1}, len(m.Y))
	return successesInTrials(m)
}

// binomial is y ~ Binomial(trials, 1/(1 + exp(−η))).
func binomial(m *Model) error {
	if m.Trials == nil {
		return errors.New("the binomial family needs trials")
	}
	m.takesTrials = true
	return successesInTrials(m)
}

func successesInTrials(m *Model) error {
	if err := errors.Join(requireCounts("y", m.Y), requireCounts("trials", m.Trials)); err != nil {
		return err
	}
	shared := newLogit(len(m.Y))
	for i, y := range m.Y {
		if y > m.Trials[i] {
			return fmt.Errorf("row %d has more successes than trials: %v of %v", i, y, m.Trials[i])
		}
		shared.successes[i], shared.failures[i], shared.shift[i] = m.weight(i)*y, m.weight(i)*(m.Trials[i]-y), m.offset(i)
		m.Observations += m.weight(i) * m.Trials[i]
	}
	switch {
	case slices.Max(shared.successes) == 0:
		return errors.New("y has only one class: no row has a success")
	case slices.Max(shared.failures) == 0:
		return errors.New("y has only one class: no row has a failure")
	}
	return m.useLogit(func() (*logit, parameter) {
		own := *shared // for its scratch space
		return &own, nil
	})
}
