package linalg

// SmoothingGains sets the gains that suit a level which drifts, seen through noise of variance 1.
// With the level's variance at v, gains[t] = v/(1 + v) and weights[t] = unit/(1 + v); then v
// becomes gains[t] + drift. It returns the last v, and the product of every 1 + v before it.
// That is below (1 + variance)(2 + drift)^len(gains), which must not overflow.
func SmoothingGains(gains, weights []float64, variance, drift, unit float64) (last, product float64) {
	checkVector(weights, len(gains))
	fraction, whole := [2]float64{variance, 1}, len(gains)&^(avx512-1)
	if whole > 0 {
		smoothingGains(gains[:whole], weights, fraction[:], drift, unit)
	}
	smoothingGainsGo(gains[whole:], weights[whole:], fraction[:], drift, unit)
	return fraction[0] / fraction[1], fraction[1]
}

// smoothingGainsGo holds v as a fraction, whose parts follow linear recursions. So no step waits
// for a division, and the bottom gathers the product. The assembly takes whole vectors only.
func smoothingGainsGo(gains, weights, fraction []float64, drift, unit float64) {
	top, bottom, weights := fraction[0], fraction[1], weights[:len(gains)]
	for t := range gains {
		inverse := 1 / (top + bottom)
		gains[t], weights[t] = top*inverse, bottom*inverse*unit
		top, bottom = (1+drift)*top+drift*bottom, top+bottom
	}
	fraction[0], fraction[1] = top, bottom
}

// SmoothingErrors follows y with a level that starts at zero, by exponential smoothing:
// dst[t] = y[t] − level, and then level += gains[t]·dst[t]. It returns the last level.
func SmoothingErrors(dst, y, gains []float64) float64 {
	if len(dst) < len(y) || len(gains) < len(y) {
		panic(errShort)
	}
	return smoothingErrors(dst, y, gains)
}

// smoothingErrorsGo takes two steps at a time, which halves the chain of operations that wait
// on each other.
func smoothingErrorsGo(dst, y, gains []float64) (level float64) {
	dst, gains = dst[:len(y)], gains[:len(y)]
	t := 1
	for ; t < len(y); t += 2 {
		keepFirst, keepSecond, pull := 1-gains[t-1], 1-gains[t], gains[t-1]*y[t-1]
		dst[t-1], dst[t] = y[t-1]-level, y[t]-pull-keepFirst*level
		level = keepFirst*keepSecond*level + (keepSecond*pull + gains[t]*y[t])
	}
	if t == len(y) {
		dst[t-1] = y[t-1] - level
		level += gains[t-1] * dst[t-1]
	}
	return level
}
