package family_test

import (
	"fmt"

	"bayesreg/core/family"
)

func ExampleNew() {
	model, _ := family.New("negative_binomial", family.Outcome{Y: []float64{0, 4, 17}})
	fmt.Println(model.Extra, model.HasSigma)

	_, err := family.New("binomial", family.Outcome{Y: []float64{1, 7}, Trials: []float64{5, 5}})
	fmt.Println(err)
	// Output:
	// dispersion false
	// row 1 has more successes than trials: 7 of 5
}
