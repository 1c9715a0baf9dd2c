package design

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

// wholeNumbers adds a column of type T to a table and to its frame.
func wholeNumbers[T Number](rng *rand.Rand, data *table, x *Frame, stride int) {
	field, values := Values[T]{make([]T, x.Rows*stride), stride}, make([]float64, x.Rows)
	for i := range values {
		values[i] = float64(rng.IntN(256) - 128)
		field.Data[i*stride] = T(values[i])
	}
	data.columns, x.Fields = append(data.columns, values), append(x.Fields, field)
}

func TestAFrameOfEveryTypeIsItsMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	data := randomTable(rng, 2*blockRows+37, 5, true)
	x := data.frame()
	for _, add := range []func(*rand.Rand, *table, *Frame, int){
		wholeNumbers[float32], wholeNumbers[int64], wholeNumbers[int32], wholeNumbers[int16], wholeNumbers[int8],
	} {
		add(rng, &data, &x, 1)
		add(rng, &data, &x, 3)
	}
	if !reflect.DeepEqual(mustAccumulate(t, x, data), mustAccumulate(t, data.dense(1, x.Rows), data)) {
		t.Error("the moments differ from those of the matrix")
	}
	standard, _ := data.standardized(true)
	d := mustNew(t, forced{x, true, false, 2}, data.y, Options{Weights: data.weights, Intercept: true, ScaleResponse: true})
	standard.plain(true).check(t, rng, d.Problem())
}
