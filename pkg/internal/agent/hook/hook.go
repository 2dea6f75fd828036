// Package hook answers one event of an agent host.
//
// Nearly every call passes through, so this package links none of the engine: what needs
// an index or a parser is asked of scan-query or scan-index.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"
	"time"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// Options are the settings of a registration.
type Options struct {
	Root, Runtime string // "" works them out
	MinLines      int
	Timeout       time.Duration
}

// Failure is something that a hook swallows.
type Failure struct {
	Class string // one word, for the audit
	Err   error
}

// The classes that callers tell apart.
const (
	timedOut      = "Timeout"
	siblingFailed = "Sibling"
)

func (f *Failure) Error() string { return f.Err.Error() }

// place is where and for whom a hook runs.
type place struct {
	telemetry.Caller
	root, dir string
}

func locate(options Options, payload *Payload) (*place, error) {
	caller := telemetry.CallerFromEnv()
	// The variables of a host may be those of another, which started this one.
	caller.Runtime = cmp.Or(options.Runtime, payload.runtime())
	caller.Session = cmp.Or(payload.Session, caller.Session)
	dir, err := workspace.FindRoot(cmp.Or(payload.Dir, "."))
	root := ""
	if err == nil && options.Root == "" {
		root = workspace.RootAround(dir)
	} else if err == nil {
		root, err = workspace.FindRoot(options.Root)
	}
	return &place{caller, root, dir}, err
}

// call is one event being handled.
type call struct {
	*place
	Payload
	ctx         context.Context
	minLines    int
	isRootNamed bool
	input       input
	commands    []shell.Call // of a shell tool
}

// Run handles an event within a deadline. If it fails in any way, there is no output, and the failure is counted.
func Run(event Event, options Options, stdin io.Reader) (*Output, error) {
	ctx, cancel := context.WithTimeout(context.Background(), options.Timeout)
	defer cancel()
	var where atomic.Pointer[place]
	var reply Reply
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- &Failure{"Panic", fmt.Errorf("panic: %v", cause)}
			}
		}()
		c, err := newCall(ctx, event, options, stdin)
		if err == nil {
			where.Store(new(*c.place)) // a copy, since the call may move to another checkout
			reply, err = event.handle(c)
		}
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select { // a moment to stop a sibling
		case <-done:
		case <-time.After(100 * time.Millisecond):
		}
		err = ctx.Err()
	}
	if err != nil {
		if ctx.Err() != nil {
			err = &Failure{timedOut, fmt.Errorf("no answer within %s", options.Timeout)}
		}
		count(where.Load(), event.Name, options, err)
		return nil, err
	}
	where.Load().NoteSuccess(where.Load().root, event.Name)
	if reply == (Reply{}) {
		return nil, nil
	}
	output := new(Output)
	output.Specific.Event, output.Specific.Reply = event.HostName, reply
	return output, nil
}

// CountMisuse counts a command line that cannot be run.
func CountMisuse(options Options, err error) { count(nil, "usage", options, &Failure{"Usage", err}) }

func count(where *place, hook string, options Options, err error) {
	if where == nil {
		if where, _ = locate(options, new(Payload)); where.root == "" {
			return
		}
	}
	class := "Error"
	if failure, ok := errors.AsType[*Failure](err); ok {
		class = failure.Class
	} else if process.CodeOf(err) == process.SiblingMissing {
		class = "MissingBinary"
	}
	if where.isWatched() {
		where.NoteFailure(where.root, hook, class)
	}
}

func newCall(ctx context.Context, event Event, options Options, stdin io.Reader) (*call, error) {
	c := &call{ctx: ctx, minLines: options.MinLines, isRootNamed: options.Root != ""}
	data, err := process.ReadInput(stdin)
	if err == nil {
		err = json.Unmarshal(data, &c.Payload)
	}
	if err == nil && c.Event != "" && c.Event != event.HostName {
		err = fmt.Errorf("it is of the event %q", c.Event)
	}
	if err != nil {
		return nil, &Failure{"Input", fmt.Errorf("cannot read the payload: %w", err)}
	}
	_ = json.Unmarshal(c.Input, &c.input) // another tool's input need not be an object
	if c.Tool == "Bash" {
		c.commands = shell.Calls(c.input.text("command"))
	}
	c.place, err = locate(options, &c.Payload)
	return c, err
}

func (c *call) beforeTool() (Reply, error) {
	if c.IsRemote {
		return Reply{}, nil
	}
	if c.Tool == "Skill" {
		c.logSkill(c.input.text("skill"), c.input.text("args"))
	} else if files := c.editedFiles(); files != nil {
		return Reply{}, c.keepEarlier(files)
	} else if file := c.wholeFileRead(); file != "" {
		return c.outlineInstead(file)
	} else if search, dir, ok := c.search(); ok {
		return c.denyRepeat(search, dir)
	}
	return Reply{}, nil
}

func (c *call) afterTool() (Reply, error) {
	if c.IsRemote {
		return Reply{}, nil
	}
	if files := c.editedFiles(); files != nil {
		c.forgetAnswers()
		return c.listBroken(files)
	}
	c.logUse()
	return Reply{}, c.rememberAnswer()
}

// alone returns the one command of a shell tool's line, with its working folder.
func (c *call) alone() (_ shell.Call, dir string, ok bool) {
	if len(c.commands) != 1 || !c.commands[0].Alone {
		return shell.Call{}, "", false
	}
	return c.commands[0], shell.Resolve(c.dir, c.commands[0].Dir), true
}

// inProject returns the project's path of a file that a tool names, through any links.
func (c *call) inProject(dir, given string) (string, bool) {
	path := shell.Resolve(dir, given)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	return workspace.Within(c.root, path)
}
