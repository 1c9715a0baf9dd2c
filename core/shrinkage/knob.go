package shrinkage

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() (k [128]float64) {
	for _, f := range strings.Fields(os.Getenv("KNOB")) {
		k[f[0]], _ = strconv.ParseFloat(f[1:], 64)
	}
	return k
}()

func knob(name string, d float64) float64 {
	if v := knobs[name[0]]; v != 0 {
		return v
	}
	return d
}
