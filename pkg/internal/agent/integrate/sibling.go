package integrate

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/telemetry"
)

// runUnlogged runs a codemap binary with logging off, so that an audit does not add to the logs that it counts.
func runUnlogged(ctx context.Context, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), telemetry.LoggingOffEnv)
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}

// runQuery runs scan-query and decodes its JSON into answer. If answer is a *string, it gets the raw output.
func runQuery(ctx context.Context, root string, answer any, args ...string) error {
	program, err := process.Sibling("scan-query")
	if err != nil {
		return err
	}
	out, err := runUnlogged(ctx, program, append([]string{"--root", root}, args...)...)
	if text, isText := answer.(*string); isText || err != nil {
		if isText {
			*text = string(out)
		}
		return err
	}
	return json.Unmarshal(out, answer)
}
