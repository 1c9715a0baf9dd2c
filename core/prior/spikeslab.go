package prior

import (
	"bayesreg/core/linear"
	"bayesreg/core/random"
	"bayesreg/core/spikeslab"
	"bayesreg/core/subset"
)

// SpikeSlab sets each term's coefficients to exactly zero, or gives them the Slab.
// Of Inclusion, InclusionPrior and ExpectedSize, at most one is set.
type SpikeSlab struct {
	// Inclusion is a term's prior probability: one value, or one for each column.
	Inclusion []float64 `json:"inclusion"`
	// InclusionPrior is the prior of a rate that all terms share.
	InclusionPrior *Beta `json:"inclusion_prior"`
	// ExpectedSize k means Beta(1, (q − k)/k) for q selectable terms. The default is min(q/4, 5).
	ExpectedSize *float64 `json:"expected_size"`
	Slab         Normal   `json:"slab"`
	// Always lists columns that are in every model, and Groups columns that enter and leave together.
	Always []int   `json:"always"`
	Groups [][]int `json:"groups"`
}

// Plan implements Prior.
func (s SpikeSlab) Plan(setting Setting) (*Plan, error) {
	posterior, err := s.posterior(setting)
	if err != nil {
		return nil, err
	}
	return planSelection(posterior, setting, 0)
}

// planSelection serves the point-mass spike, whose spikeRatio is 0, and the continuous one.
func planSelection(posterior *spikeslab.Posterior, setting Setting, spikeRatio float64) (*Plan, error) {
	plan := &Plan{
		Algorithm: "collapsed", Selects: true, Sparse: spikeRatio == 0,
		Inclusion: posterior.PriorInclusion(), Workspace: subset.Workspace(len(setting.Kept)),
	}
	if posterior.Weight.Fixed == 0 {
		plan.Global = "weight"
	}
	switch work, refusal := enumerationWork(posterior, setting, spikeRatio); {
	case setting.Method == "exact" && refusal != nil:
		return nil, refusal
	case setting.Method == "exact" || setting.Method != "mcmc" && refusal == nil && work <= float64(setting.Draws):
		return plan, plan.enumerate(posterior, setting, spikeRatio)
	case plan.Sparse:
		plan.NewSampler = func(rng *random.Rand) linear.Sampler { return posterior.NewSampler(rng) }
	default:
		plan.NewSampler = func(rng *random.Rand) linear.Sampler { return posterior.NewContinuous(rng, spikeRatio) }
	}
	return plan, nil
}

func (s SpikeSlab) posterior(setting Setting) (*spikeslab.Posterior, error) {
	var check checker
	slab := s.Slab.resolve(&check, setting, 0.5)
	labels := s.labels(&check, setting)
	var chances []float64
	if s.Inclusion != nil {
		chances = check.perColumn("inclusion", s.Inclusion, setting)
		checkChances(&check, chances, labels, setting)
	}
	if check.err != nil {
		return nil, check.err
	}
	config := slab.config(setting, subset.NewTerms(labels))
	config.Inclusion = s.inclusion(&check, config.Terms, chances)
	if check.err != nil {
		return nil, check.err
	}
	return spikeslab.New(config, setting.Data())
}

// labels gives each kept column the label of its term. A group with a forced column is forced.
func (s SpikeSlab) labels(check *checker, setting Setting) []int {
	byColumn := make([]int, setting.Columns)
	for column := range byColumn {
		byColumn[column] = column
	}
	exists := func(name string, column int) bool {
		ok := column >= 0 && column < setting.Columns
		check.require(ok, "%s names column %d, but there are %d columns", name, column, setting.Columns)
		return ok
	}
	for g, group := range s.Groups {
		for _, column := range group {
			if label := setting.Columns + g; exists("groups", column) {
				check.require(byColumn[column] == column || byColumn[column] == label, "column %d is in two groups", column)
				byColumn[column] = label
			}
		}
	}
	forced := make(map[int]bool)
	for _, column := range s.Always {
		if exists("always", column) {
			forced[byColumn[column]] = true
		}
	}
	labels := make([]int, len(setting.Kept))
	for j, column := range setting.Kept {
		if labels[j] = byColumn[column]; forced[labels[j]] {
			labels[j] = subset.Forced
		}
	}
	return labels
}

// checkChances checks each column's inclusion probability, and forces the columns where it is 1.
func checkChances(check *checker, chances []float64, labels []int, setting Setting) {
	byLabel := make(map[int]float64)
	for j, chance := range chances {
		check.require(chance >= 0 && chance <= 1, "inclusion must lie between 0 and 1, not %v", chance)
		if other, seen := byLabel[labels[j]]; seen && labels[j] != subset.Forced {
			check.require(other == chance, "inclusion must be equal within a group, but column %d has %v where its group has %v",
				setting.Kept[j], chance, other)
		}
		if byLabel[labels[j]] = chance; chance == 1 {
			labels[j] = subset.Forced
		}
	}
}

func (s SpikeSlab) inclusion(check *checker, terms *subset.Terms, chances []float64) spikeslab.Inclusion {
	check.require(s.ExpectedSize == nil || s.Inclusion == nil && s.InclusionPrior == nil, "give inclusion or expected_size, not both")
	check.require(s.Inclusion == nil || s.InclusionPrior == nil, "inclusion is either probabilities or a Beta, not both")
	q := float64(len(terms.Columns))
	switch {
	case chances != nil:
		var inclusion spikeslab.Inclusion
		for _, columns := range terms.Columns {
			inclusion.Probability = append(inclusion.Probability, chances[columns[0]])
		}
		return inclusion
	case s.InclusionPrior != nil:
		return spikeslab.Inclusion{
			A: check.positive("the inclusion's Beta a", &s.InclusionPrior.A, 0),
			B: check.positive("the inclusion's Beta b", &s.InclusionPrior.B, 0),
		}
	}
	k := check.positive("expected_size", s.ExpectedSize, min(q/4, 5))
	check.require(k < q || q == 0, "expected_size must be less than the number of selectable terms, %v, not %v", q, k)
	return spikeslab.Inclusion{A: 1, B: (q - k) / k}
}
