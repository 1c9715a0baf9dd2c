package memory_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"bayesreg/internal/memory"
)

func TestRequire(t *testing.T) {
	if err := memory.Require(32<<20, "a little"); err != nil {
		t.Error(err)
	}
	if err := memory.RequireBeside(1e18, 1, "a byte"); !errors.Is(err, memory.ErrTooLarge) {
		t.Errorf("beside too much: %v", err)
	}
	for _, bytes := range []float64{1e18, math.Inf(1), math.NaN()} {
		if err := memory.Require(bytes, "a lot"); !errors.Is(err, memory.ErrTooLarge) {
			t.Errorf("%g bytes: %v", bytes, err)
		}
	}
}

func ExampleRequire() {
	const order = 1e8
	err := memory.Require(8*order*order, "the Gram matrix")
	fmt.Println(errors.Is(err, memory.ErrTooLarge))
	// Output: true
}
