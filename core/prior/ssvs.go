package prior

// SSVS is [SpikeSlab] with a continuous spike (George and McCulloch 1993): an excluded
// coefficient is N(0, σ²/(c·Pⱼⱼ)), with P at weight 1 if the weight is learnt.
type SSVS struct {
	SpikeSlab
	// SpikeRatio is c. The default is max(n², 20p), where n counts every trial, count and repeat, so
	// that the spike stays well inside a standard error.
	SpikeRatio *float64 `json:"spike_ratio"`
}

// Plan implements Prior.
func (s SSVS) Plan(setting Setting) (*Plan, error) {
	var check checker
	rows, p := setting.Data().Dims()
	n := max(float64(rows), setting.Observations)
	ratio := check.positive("spike_ratio", s.SpikeRatio, min(max(n*n, 20*float64(p)), largest))
	check.require(ratio > 1, "spike_ratio must exceed 1, so that the spike is narrower than the slab, not %v", ratio)
	if check.err != nil {
		return nil, check.err
	}
	return s.plan(setting, ratio)
}
