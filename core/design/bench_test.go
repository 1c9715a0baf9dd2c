package design

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// benchShapes runs a benchmark on a tall, a square, a short and wide, and an uncopied X.
func benchShapes(b *testing.B, run func(b *testing.B, x Dense, y []float64)) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{17, 6}, {20_000, 100}, {600, 1300}, {70, 4000}, {1000, 20_000}} {
		n, p := size[0], size[1]
		x, y := Dense{normals(rng, n*p), n, p, p, 1}, normals(rng, n)
		b.Run(fmt.Sprintf("%dx%d", n, p), func(b *testing.B) { run(b, x, y) })
	}
}

func BenchmarkNew(b *testing.B) {
	benchShapes(b, func(b *testing.B, x Dense, y []float64) {
		for b.Loop() {
			mustNew(b, x, y, Options{Intercept: true, Cores: 1}).Problem()
		}
	})
}

// BenchmarkCross prices a candidate against five lasting members and one that comes and goes.
func BenchmarkCross(b *testing.B) {
	benchShapes(b, func(b *testing.B, x Dense, y []float64) {
		problem := mustNew(b, x, y, Options{Intercept: true}).Problem()
		rng, members, found := rand.New(rand.NewPCG(2, 2)), []int{0, 1, 2, 3, 4, 5}, make([]float64, 6)
		for step := 0; b.Loop(); step++ {
			members[5] = 5 + step/100%(x.Cols-5)
			problem.Cross(rng.IntN(x.Cols), members, found)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	benchShapes(b, func(b *testing.B, x Dense, y []float64) {
		problem := mustNew(b, x, y, Options{Intercept: true}).Problem()
		for b.Loop() {
			for j := range x.Cols {
				problem.AddFit(j, (problem.Xty(j)-problem.Xtf(j))/problem.XtX(j)/2)
			}
		}
	})
}
