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

// runSibling runs another codemap binary in dir. caveat is what the binary printed on stderr.
func (c *invocation) runSibling(dir string, stdin io.Reader, name string, args ...string) (answer []byte, caveat string, err error) {
	program, err := process.Sibling(name)
	if err != nil {
		return nil, "", err
	}
	flags := []string{"--root", c.root}
	if deadline, ok := c.ctx.Deadline(); ok && name == "scan-query" {
		// Let scan-query time out just before it would be killed, so that it can stop its own child processes.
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

func (c *invocation) siblingEnv(more ...string) []string {
	caller := c.Caller
	caller.Source = cmp.Or(caller.Source, telemetry.FromHook)
	return slices.Concat(os.Environ(), caller.Env(), more)
}

// refreshLater starts a scan that outlives the hook.
func (c *invocation) refreshLater() error {
	program, err := process.Sibling("scan-index")
	if err != nil {
		return err
	}
	command := exec.Command(program, "--incremental", "--delta", "--timeout", "300", "--root", c.root)
	command.Env, command.SysProcAttr = c.siblingEnv(telemetry.TriggerEnv(c.Runtime+telemetry.Background)), detached()
	return command.Start()
}

// scanQuery returns the command by which the agent's shell can run scan-query: its name, or its full path if it is not on PATH.
func scanQuery() string {
	if _, err := exec.LookPath("scan-query"); err != nil {
		if path, err := process.Sibling("scan-query"); err == nil {
			return textfile.ShellWord(path)
		}
	}
	return "scan-query"
}
