package query

import "codemap/pkg/internal/telemetry"

// Summarize puts what the log may know of an answer into a run's result. several is set if the run may give more.
func Summarize(logged *telemetry.Result, command *Command, result Result, err error, several bool) {
	answer := summaryOf(result, err)
	if several {
		logged.Batch = append(logged.Batch, telemetry.Item{OK: err == nil, Cmd: command.Name, Result: answer})
		return
	}
	logged.Answer = answer
	if batch, ok := result.(*batchResult); ok {
		for _, item := range batch.Batch {
			answer := telemetry.Answer{Error: item.Error}
			if item.OK {
				answer = summaryOf(item.Result.(Result), nil)
			}
			logged.Batch = append(logged.Batch, telemetry.Item{OK: item.OK, Cmd: item.Cmd, Result: answer})
		}
	}
}

func summaryOf(result Result, err error) telemetry.Answer {
	const longestError = 200
	if err != nil {
		return telemetry.Answer{Error: telemetry.Shorten(AsFailure(err).Message, longestError)}
	}
	answer := telemetry.Answer{Count: new(result.Rows().Len)}
	switch result := result.(type) {
	case *rdepsResult:
		answer.Module = result.Module
	case interface{ subject() string }:
		answer.QName = result.subject()
	}
	if b := blockOf(result); b != nil {
		answer.Index = &telemetry.Completeness{Complete: b.QueryComplete, Reason: b.Reason, Stale: b.Stale, Truncated: b.Truncated, NotCovered: b.NotCovered}
	}
	return answer
}

func (a asked) subject() string { return a.QName }

// IsExhaustive reports whether a result is drawn from the index, complete, and not cut short.
func IsExhaustive(result Result) bool {
	b := blockOf(result)
	return b != nil && b.IndexPath != "" && b.QueryComplete && !b.Truncated
}

// blockOf returns a result's index block; nil if it has none.
func blockOf(result any) *Block {
	if covered, ok := result.(interface{ block() *Block }); ok {
		return covered.block()
	}
	return nil
}
