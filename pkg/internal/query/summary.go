package query

import (
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

// Summarize puts what the log may know of an answer into a run's result. several is set if the run may give more.
func Summarize(logged *telemetry.Result, cmd *command.Command, result command.Result, err error, several bool) {
	answer := summaryOf(result, err)
	if several {
		logged.Batch = append(logged.Batch, telemetry.Item{OK: err == nil, Cmd: cmd.Name, Result: answer})
		return
	}
	logged.Answer = answer
	if batch, ok := result.(*batchResult); ok {
		for _, item := range batch.Batch {
			answer := telemetry.Answer{Error: item.Error}
			if item.OK {
				answer = summaryOf(item.Result.(command.Result), nil)
			}
			logged.Batch = append(logged.Batch, telemetry.Item{OK: item.OK, Cmd: item.Cmd, Result: answer})
		}
	}
}

func summaryOf(result command.Result, err error) telemetry.Answer {
	const longestError = 200
	if err != nil {
		return telemetry.Answer{Error: telemetry.Shorten(view.AsFailure(err).Message, longestError)}
	}
	answer := telemetry.Answer{Count: new(result.Rows().Len)}
	switch result := result.(type) {
	case interface{ TargetModule() string }:
		answer.Module = result.TargetModule()
	case interface{ TargetSymbol() string }:
		answer.QName = result.TargetSymbol()
	}
	if b := blockOf(result); b != nil {
		answer.Index = &telemetry.Completeness{Complete: b.QueryComplete, Reason: b.Reason, Stale: b.Stale, Truncated: b.Truncated, NotCovered: b.NotCovered}
	}
	return answer
}

// IsExhaustive reports whether a result is drawn from the index, complete, and not cut short.
func IsExhaustive(result command.Result) bool {
	b := blockOf(result)
	return b != nil && b.IndexPath != "" && b.QueryComplete && !b.Truncated
}

// blockOf returns a result's index block; nil if it has none.
func blockOf(result any) *view.Block {
	if covered, ok := result.(interface{ IndexBlock() *view.Block }); ok {
		return covered.IndexBlock()
	}
	return nil
}
