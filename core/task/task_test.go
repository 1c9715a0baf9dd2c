package task_test

import (
	"errors"
	"fmt"
	"testing"

	"bayesreg/core/task"
)

func TestParallelReturnsWhatStoppedIt(t *testing.T) {
	cancelled, refused := new(task.Control), errors.New("refused")
	cancelled.Cancel.Store(1)
	for want, stop := range map[error]func(){
		task.ErrInternal:  func() { panic("a bug") },
		task.ErrCancelled: cancelled.Poll,
		refused:           func() { task.Check(refused) },
		nil:               func() { task.Check(nil) },
	} {
		err := task.Parallel(3, 10, func(item int) {
			if item == 7 {
				stop()
			}
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func ExampleParallel() {
	squares := make([]int, 5)
	err := task.Parallel(0, len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}
