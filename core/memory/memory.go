// Package memory checks that a large allocation will succeed. Go cannot recover from one
// that fails, and inside another program's process it would take that program down.
package memory

import (
	"errors"
	"fmt"
)

// ErrTooLarge marks a job that was refused before it allocated.
var ErrTooLarge = errors.New("not enough memory")

// smallJob is the size, in bytes, below which the look-up would be a large part of a job's time.
const smallJob = 16 << 20

// Require returns an ErrTooLarge that names what, unless that many more bytes are available.
func Require(bytes float64, what string) error {
	if bytes <= smallJob {
		return nil
	}
	if available := Available(); !(bytes <= available) {
		return fmt.Errorf("%w: %s would take %.2f GB, but %.2f GB is available",
			ErrTooLarge, what, bytes/1e9, available/1e9)
	}
	return nil
}
