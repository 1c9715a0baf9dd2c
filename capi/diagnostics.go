package main

// #include "abi.h"
import "C"

import (
	"errors"

	"bayesreg/core/diagnostics"
	"bayesreg/core/task"
)

//export bayesreg_summarize
func bayesreg_summarize(draws *C.bayesreg_draws, settings *C.char, table *C.double, control *C.bayesreg_control, reply *C.bayesreg_reply) C.int {
	return respond(control, reply, func(control *task.Control) (any, error) {
		options := diagnostics.Options{Prob: 0.95, Control: control}
		if err := decode(settings, &options); err != nil {
			return nil, err
		}
		if draws == nil || draws.values != nil && draws.flags != nil {
			return nil, errors.New("draws must hold exactly one of values and flags")
		}
		rows := required[[C.BAYESREG_STATISTICS]float64]("table", table, draws.columns)
		shape := []C.int64_t{draws.chains, draws.draws, draws.columns}
		control.Begin(task.Diagnosing, len(rows))
		var summaries []diagnostics.Summary
		var err error
		if draws.flags != nil {
			summaries, err = diagnostics.Summarize(required[int8]("flags", draws.flags, shape...), int(draws.chains), int(draws.draws), options)
		} else {
			summaries, err = diagnostics.Summarize(required[float64]("values", draws.values, shape...), int(draws.chains), int(draws.draws), options)
		}
		for j, s := range summaries {
			rows[j] = [...]float64{s.Mean, s.SD, s.Low, s.High, s.RHat, s.Bulk, s.Tail, s.OfMean}
		}
		return struct{}{}, err
	})
}
