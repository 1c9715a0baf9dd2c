package prior_test

import (
	"strings"
	"testing"

	"bayesreg/core/prior"
	"bayesreg/internal/oracle"
)

func TestImpossiblePriorsNameTheCause(t *testing.T) {
	setting := oracle.NewData(t, 5, 6, 0.5, false).Setting("auto", true)
	for text, cause := range map[string]string{
		`{"kind": "ridge"}`:                                                       "kind must be one of",
		`{"kind": "lasso", "penalti": 1}`:                                         "penalti",
		`{"kind": "lasso", "penalty": 0}`:                                         "penalty must be positive",
		`{"kind": "normal", "weight": 1e-20}`:                                     "dependent to within rounding",
		`{"kind": "normal", "weight": 1, "diagonal_shrinkage": 0}`:                "singular",
		`{"kind": "normal", "mean": [1, 2]}`:                                      "mean has 2 values",
		`{"kind": "normal", "weight": 1, "precision": [1]}`:                       "one or the other",
		`{"kind": "spike_slab", "inclusion": [1.5]}`:                              "between 0 and 1",
		`{"kind": "spike_slab", "expected_size": 6}`:                              "less than the number",
		`{"kind": "spike_slab", "always": [6]}`:                                   "always names column 6",
		`{"kind": "spike_slab", "groups": [[0, 1], [1, 2]]}`:                      "column 1 is in two groups",
		`{"kind": "ssvs", "spike_ratio": 0.5}`:                                    "spike_ratio must exceed 1",
		`{"kind": "horseshoe", "global_scale": 1, "expected_size": 2}`:            "not both",
		`{"kind": "ssvs", "inclusion": [0, 0.5, 0, 0, 0, 0], "groups": [[0, 1]]}`: "equal within a group",
	} {
		parsed, err := prior.Parse([]byte(text))
		if err == nil {
			_, err = parsed.Plan(setting)
		}
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives the error %v, which should mention %q", text, err, cause)
		}
	}
}

func TestAVaguePriorIsFineOnIndependentColumns(t *testing.T) {
	setting := oracle.NewData(t, 14, 6, 0.5, false).Setting("auto", true)
	if _, err := (prior.Normal{Weight: new(1e-20)}).Plan(setting); err != nil {
		t.Error(err)
	}
}
