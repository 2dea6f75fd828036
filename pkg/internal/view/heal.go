package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/telemetry"
)

// deltaFlag lets scan-index write only the changes to the index file.
const deltaFlag = "--delta"

// heal runs scan-index and opens what it wrote. That reflects the files as they were after this query began.
// Without deltaFlag, the whole index is written, which also mends any damage.
func (v *View) heal(flags ...string) error {
	trigger := telemetry.SelfHeal
	if v.opened == nil || v.isDraft() {
		trigger = telemetry.MissingIndex
	}
	if slices.Contains(flags, deltaFlag) {
		v.supersede()
	} else {
		v.dropSuperseded() // it may have the same damage
	}
	v.use(nil)
	report, err := v.Rescan(trigger, flags...)
	if err != nil {
		return err
	}
	reader, err := index.Open(report.Path)
	if err != nil && slices.Contains(flags, draftFlag) { // another scan may have put the index in its place
		return v.heal(deltaFlag)
	}
	if err != nil {
		return unusable(report.Path, err)
	}
	if reader.Header.Root != strings.ToValidUTF8(v.Tree.Path, "\ufffd") {
		reader.Close()
		return fmt.Errorf("%s was just replaced by the index of %s; give each project its own %s", report.Path, reader.Header.Root, index.DirVariable)
	}
	v.use(reader)
	v.healed = report.Reread
	return nil
}

// Rescan brings one of the project's own indexes up to date. It returns as soon as it has the report, since scan-index takes
// some milliseconds more to free its memory and exit. Close waits for the exit.
func (v *View) Rescan(trigger string, flags ...string) (*index.Report, error) {
	stdout, pipe := io.Pipe()
	defer func() { _ = stdout.Close() }()
	var runErr error
	v.scans.Go(func() {
		runErr = v.runScanIndex(nil, pipe, telemetry.TriggerEnv(trigger), append(flags, "--incremental", "--json")...)
		_ = pipe.Close()
	})
	report := new(index.Report)
	if err := json.NewDecoder(stdout).Decode(report); err != nil {
		_, _ = io.Copy(io.Discard, stdout)
		return nil, cmp.Or[error](runErr, NewFailure(process.Failed, "index build failed", err.Error()))
	}
	return report, nil
}

// runScanIndex takes one variable for its environment, which says how it logs.
func (v *View) runScanIndex(stdin io.Reader, stdout io.Writer, logging string, flags ...string) error {
	program, err := process.Sibling("scan-index")
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(v.Ctx, program, append(flags, "--root", v.Tree.Path)...)
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &stderr
	command.Env = slices.Concat(os.Environ(), v.options.Env, []string{logging})
	if process.IsTerminal(v.options.Streams.Err) {
		command.Stderr = v.options.Streams.Err // for its progress bar
	}
	if err := command.Run(); err != nil {
		return NewFailure(process.Failed, "index build failed", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return nil
}
