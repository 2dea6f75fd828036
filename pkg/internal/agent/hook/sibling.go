package hook

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
)

// ask runs a sibling in a folder. Its caveat is what it says on stderr.
func (c *call) ask(dir string, stdin io.Reader, name string, args ...string) (answer []byte, caveat string, err error) {
	program, err := process.Sibling(name)
	if err != nil {
		return nil, "", err
	}
	flags := []string{"--root", c.root}
	if deadline, ok := c.ctx.Deadline(); ok && name == "scan-query" {
		// It stops its own children only if it is not killed.
		flags = append(flags, fmt.Sprintf("--timeout=%.3f", max(time.Until(deadline).Seconds()-0.06, 0.001)))
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(c.ctx, program, append(flags, args...)...)
	command.Dir, command.Env, command.Stdin, command.Stderr, command.WaitDelay = dir, c.siblingEnv(), stdin, &stderr, 50*time.Millisecond
	answer, err = command.Output()
	if caveat = strings.TrimSpace(stderr.String()); err == nil {
		return answer, caveat, nil
	}
	class := siblingFailed
	if strings.Contains(caveat, "timed out after") {
		class = timedOut
	}
	return nil, caveat, &Failure{class, fmt.Errorf("%s: %w: %s", name, err, caveat)}
}

func (c *call) siblingEnv(more ...string) []string {
	caller := c.Caller
	caller.Source = cmp.Or(caller.Source, telemetry.FromHook)
	return slices.Concat(os.Environ(), caller.Env(), more)
}

// refreshLater starts a scan that outlives the hook.
func (c *call) refreshLater() error {
	program, err := process.Sibling("scan-index")
	if err != nil {
		return err
	}
	command := exec.Command(program, "--incremental", "--timeout", "300", "--root", c.root)
	command.Env, command.SysProcAttr = c.siblingEnv(telemetry.Triggered(c.Runtime+telemetry.Background)), detached()
	return command.Start()
}

// scanQuery returns the word by which the agent's shell finds scan-query.
func scanQuery() string {
	if _, err := exec.LookPath("scan-query"); err != nil {
		if path, err := process.Sibling("scan-query"); err == nil {
			return textfile.ShellWord(path)
		}
	}
	return "scan-query"
}
