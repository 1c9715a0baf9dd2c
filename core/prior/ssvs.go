package prior

// SSVS is [SpikeSlab] with a continuous spike (George and McCulloch 1993): an excluded
// coefficient is N(0, σ²/(c·Pⱼⱼ)), with P at weight 1 if the weight is learnt.
type SSVS struct {
	SpikeSlab
	// SpikeRatio is c. The default is max(n², 20p).
	SpikeRatio *float64 `json:"spike_ratio"`
}

// Plan implements Prior.
func (s SSVS) Plan(setting Setting) (*Plan, error) {
	var check checker
	n, p := setting.Data().Dims()
	ratio := check.positive("spike_ratio", s.SpikeRatio, max(float64(n)*float64(n), 20*float64(p)))
	check.require(ratio > 1, "spike_ratio must exceed 1, so that the spike is narrower than the slab, not %v", ratio)
	if check.err != nil {
		return nil, check.err
	}
	return s.plan(setting, ratio)
}
