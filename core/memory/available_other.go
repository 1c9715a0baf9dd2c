//go:build !linux

package memory

import system "github.com/pbnjay/memory"

// Available returns the machine's memory in bytes. These systems grow their swap on demand.
func Available() float64 { return float64(system.TotalMemory()) }
