package random_test

import (
	"fmt"

	"bayesreg/internal/random"
)

// A chain on the density exp(−(x − 3)²/2).
func ExampleRand_Slice() {
	const steps = 10_000
	rng, x, sum := random.New(1, 0), 0.0, 0.0
	for range steps {
		x = rng.Slice(x, 3, func(x float64) float64 { return -(x - 3) * (x - 3) / 2 })
		sum += x
	}
	fmt.Printf("%.1f\n", sum/steps)
	// Output: 3.0
}
