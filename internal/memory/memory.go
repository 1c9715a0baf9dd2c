// Package memory checks that a large allocation will succeed. Go cannot recover from one
// that fails, and inside another program's process it would take that program down.
package memory

import (
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
)

// ErrTooLarge marks a job that was refused before it allocated.
var ErrTooLarge = errors.New("not enough memory")

// smallJob is the size, in bytes, below which the look-up would be a large part of a job's time.
const smallJob = 16 << 20

// Available returns the bytes that this process can still allocate and use.
func Available() float64 { return availableBeside(0) }

func availableBeside(untouched float64) float64 {
	resident, addresses := limits()
	return max(0, min(resident-untouched, addresses))
}

// Require returns an ErrTooLarge that names what, unless that many more bytes are available.
func Require(bytes float64, what string) error { return RequireBeside(0, bytes, what) }

// RequireBeside is Require for a job that will also fill memory that is allocated but untouched,
// which the system does not count yet.
func RequireBeside(untouched, bytes float64, what string) error {
	if untouched+bytes <= smallJob || bytes <= availableBeside(untouched) {
		return nil
	}
	debug.FreeOSMemory()
	if available := availableBeside(untouched); !(bytes <= available) {
		return fmt.Errorf("%w: %s would take %.2f GB, but %.2f GB is available",
			ErrTooLarge, what, bytes/1e9, available/1e9)
	}
	return nil
}

// Borrow calls job and, if that allocated much, gives the memory back to the system at once.
// Left alone, Go would keep it for minutes, where a host program cannot use it.
func Borrow(job func()) {
	const allocated, much = "/gc/heap/allocs:bytes", 64 << 20
	before := metric(allocated)
	job()
	if metric(allocated)-before > much {
		debug.FreeOSMemory()
	}
}

func metric(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
