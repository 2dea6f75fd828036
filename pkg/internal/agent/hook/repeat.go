package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
)

// answerLife is how long a search counts as the repeat of an answer.
const answerLife = 30 * time.Minute

// answered is a question about importers or callers that an agent has had answered in full.
type answered struct {
	Agent, Dir, Question, Target string
}

// question returns what a call asks of codemap, unless it narrows the answer down.
func (c *call) question() (answered, bool) {
	if server, name, _ := strings.Cut(strings.TrimPrefix(c.Tool, "mcp__"), "__"); strings.HasSuffix(server, "codemap") {
		return answered{c.Agent, c.root, strings.ReplaceAll(name, "_", "-"), c.input.text("module", "symbol")}, c.input.hasOnly("module", "symbol", "details")
	}
	command, dir, ok := c.alone()
	if !ok || command.Program() != "scan-query" {
		return answered{}, false
	}
	var operands []string
	for args := command.Words[1:]; len(args) > 0; args = args[1:] {
		flag, value, hasValue := strings.Cut(args[0], "=")
		if slices.Contains([]string{"--format", "--limit", "--timeout", "--root"}, flag) && !hasValue && len(args) > 1 {
			value, args = args[1], args[1:]
		}
		switch root, _ := c.inProject(dir, value); {
		case !strings.HasPrefix(flag, "-"):
			operands = append(operands, args[0])
		case flag == "--limit" && value == "0", flag == "--root" && root == ".":
		case !slices.Contains([]string{"--format", "--timeout", "--details", "--compact", "--verbose-coverage", "--no-heal"}, flag):
			return answered{}, false
		}
	}
	if _, inside := c.inProject(dir, "."); len(operands) != 2 || !inside {
		return answered{}, false
	}
	return answered{c.Agent, dir, operands[0], operands[1]}, true
}

func (c *call) rememberAnswer() error {
	asked, ok := c.question()
	if !ok || asked.Question != shell.Importers && asked.Question != shell.Callers || !c.notes().IsSettled() {
		return nil
	}
	// The response is JSON or text inside a JSON string. denyRepeat checks the answer itself again.
	response := strings.NewReplacer(`\"`, "", `"`, "", " ", "").Replace(string(c.Response))
	for _, doubt := range []string{"query_complete:false", "truncated:true", "[codemap]incomplete", "[codemap]truncated", "rejected_target:", "scan-query:"} {
		if strings.Contains(response, doubt) {
			return nil
		}
	}
	note, _ := json.Marshal(asked)
	return c.notes().Write(c.noteName(answerNote, asked.Agent, asked.Question, asked.Target), note)
}

// answers returns the names of the session's notes of answers that are not too old.
func (c *call) answers() (names []string) {
	for _, entry := range c.notes().Entries() {
		if !strings.HasPrefix(entry.Name(), c.notePrefix(answerNote)) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) < answerLife {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (c *call) forgetAnswers() {
	for _, name := range c.answers() {
		c.notes().Remove(name)
	}
}

// search returns the text search that a call is, with its working folder.
func (c *call) search() (_ shell.Search, dir string, ok bool) {
	if c.Tool == "Grep" {
		plain := c.input.hasOnly("pattern", "path", "glob", "type", "output_mode", "-n", "head_limit") &&
			shell.IsPythonFilter(c.input.text("glob")) && shell.IsPythonFilter(c.input.text("type")) && c.input.text("output_mode") != "count"
		return shell.Search{Patterns: []string{c.input.text("pattern")}, Paths: []string{c.input.text("path")}, Recursive: true, Plain: plain}, c.dir, true
	}
	command, dir, ok := c.alone()
	if !ok {
		return shell.Search{}, "", false
	}
	search, ok := command.Search()
	return search, dir, ok
}

// denyRepeat denies, once, a search of the project for what an answer has already listed in full.
func (c *call) denyRepeat(search shell.Search, dir string) (Reply, error) {
	if search.Question() == "" || !search.Plain {
		return Reply{}, nil
	}
	scope, paths := search.Scope(dir)
	if scope != shell.DirectoryScope {
		return Reply{}, nil
	}
	var repeated *answered
	var notes []string
	for _, name := range c.answers() {
		var asked answered
		if note, _ := c.notes().Read(name); json.Unmarshal(note, &asked) == nil && asked.Agent == c.Agent && search.Repeats(asked.Question, asked.Target) {
			repeated, notes = &asked, append(notes, name)
		}
	}
	if repeated == nil {
		return Reply{}, nil
	}
	answer, isWhole, err := c.answerAgain(repeated)
	reason := fmt.Sprintf("[codemap] This search repeats `scan-query %s %s`, whose answer is complete and current:\n%s\nIf you need more than that, such as comments or docs, run the same search again.",
		repeated.Question, textfile.Printable(textfile.ShellWord(repeated.Target)), cmp.Or(answer, "(none)"))
	// A folder in which the answer has nothing may be one that it does not cover, such as the docs.
	isUncovered := func(path string) bool {
		folder, _ := c.inProject(dir, path)
		return folder != "." && !strings.Contains("\n"+answer, "\n"+folder+"/")
	}
	if isWhole && slices.ContainsFunc(paths, isUncovered) {
		return Reply{}, nil
	}
	for _, name := range notes { // so that a second try passes; if one cannot be removed, the first does
		isWhole = c.notes().Remove(name) && isWhole
	}
	if !isWhole || len(reason) > longestReply {
		return Reply{}, err
	}
	c.log(telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool, Target: repeated.Target, Action: telemetry.RepeatDenied, ReplyBytes: len(reason)})
	return deny(reason), nil
}

// answerAgain asks without healing, so that an edit by any means lifts the denial.
func (c *call) answerAgain(asked *answered) (answer string, isWhole bool, err error) {
	variants := [][]string{nil}
	if asked.Question == shell.Importers {
		// A search for a package's imports finds those of its modules too.
		variants = [][]string{{"--details"}, {"--details", "--submodules"}}
	}
	var first []byte
	for i, flags := range variants {
		out, caveat, err := c.ask(asked.Dir, nil, "scan-query", slices.Concat([]string{asked.Question, "--no-heal", "--format", "text"}, flags, []string{"--", asked.Target})...)
		if failure, ok := errors.AsType[*Failure](err); ok && failure.Class == siblingFailed {
			return "", false, nil // the target or the index is gone
		}
		if err != nil || caveat != "" || i > 0 && !bytes.Equal(out, first) {
			return "", false, err
		}
		first = out
	}
	return strings.TrimSpace(string(first)), true, nil
}
