//go:build !linux

package memory

import (
	"math"

	system "github.com/pbnjay/memory"
)

// limits returns the machine's memory, since these systems grow their swap on demand.
func limits() (resident, addresses float64) { return float64(system.TotalMemory()), math.Inf(1) }
