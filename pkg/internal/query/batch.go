package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/render"
)

func batchCommand() *Command {
	return &Command{
		Name: "batch", Operands: "[JSON|FILE|-]", Summary: "Answer several questions in one run",
		Details: `The input is a JSON list of {"cmd": NAME, "args": [...]}, given inline, in a file or on stdin. ` +
			"The exit code is 0 even if some items fail.",
		Example: `'[{"cmd": "deps", "args": ["shop.cart"]}, {"cmd": "central", "args": ["--top", "3"]}]'`,
		Result:  new(batchResult), ReadsInput: true, run: runBatch,
	}
}

type batchResult struct {
	versioned
	Batch []batchItem `json:"batch"`
	Count int         `json:"count"`
	covered
}

type batchItem struct {
	OK     bool   `json:"ok"`
	Index  int    `json:"index"`
	Cmd    string `json:"cmd,omitempty"`
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	Detail string `json:"detail,omitempty"`
}

func runBatch(s *Session, r *Request) (Result, error) {
	if r.items == nil { // a retry must not read stdin again
		items, err := s.readBatch(append(r.Operands, "-")[0])
		if err != nil {
			return nil, NewFailure(process.Usage, "invalid batch input", err.Error())
		}
		r.items = items
	}
	result := &batchResult{Batch: make([]batchItem, len(r.items)), Count: len(r.items)}
	for i, raw := range r.items {
		item := &result.Batch[i]
		item.Index = i
		command, request, err := parseItem(raw, item)
		if err != nil {
			item.Error, item.Detail = "invalid batch item", err.Error()
			continue
		}
		item.Result, err = s.attempt(command, request)
		if errors.Is(err, index.ErrUnusable) {
			return nil, err
		}
		if item.OK = err == nil; !item.OK {
			item.Result, item.Error = AsFailure(err), AsFailure(err).Message
		}
	}
	result.covered = s.coverBatch(result.Batch)
	return result, nil
}

func (s *Session) readBatch(source string) ([]json.RawMessage, error) {
	data := []byte(source)
	if text := strings.TrimSpace(source); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		var err error
		if data, err = s.options.Streams.ReadNamedInput(source); err != nil {
			return nil, err
		}
	}
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntaxErr.Offset], []byte("\n")), err)
	}
	if err != nil || items == nil {
		return nil, errors.New(`expected a JSON list of {"cmd": NAME, "args": [...]}`)
	}
	return items, nil
}

func parseItem(raw json.RawMessage, item *batchItem) (*Command, *Request, error) {
	var given struct {
		Cmd  string `json:"cmd"`
		Args []any  `json:"args"`
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&given); err != nil || given.Cmd == "" {
		return nil, nil, errors.New(`expected {"cmd": NAME, "args": [...]}`)
	}
	item.Cmd = given.Cmd
	command := Named(given.Cmd)
	if command == nil {
		return nil, nil, fmt.Errorf("there is no command %q", given.Cmd)
	}
	if command.Streams || command.Name == "batch" {
		return nil, nil, fmt.Errorf("%s cannot be part of a batch", command.Name)
	}
	args := make([]string, len(given.Args))
	for i, arg := range given.Args {
		switch arg.(type) {
		case string, json.Number:
			args[i] = fmt.Sprint(arg)
		default:
			return nil, nil, errors.New(`"args" must hold only strings and numbers`)
		}
	}
	request, err := command.Parse(args)
	return command, request, err
}

// Parse reads the operands and flags that follow the command's name.
func (c *Command) Parse(args []string) (*Request, error) {
	set := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	request := c.Bind(set)
	if err := set.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return nil, fmt.Errorf("for help, run scan-query %s --help", c.Name)
	} else if err != nil {
		return nil, err
	}
	request.Operands = set.Args()
	return request, c.CheckOperands(request.Operands)
}

// coverBatch sums up the items: the batch is complete only if each of them is.
func (s *Session) coverBatch(items []batchItem) covered {
	summary := s.cover(certainty{rated: true})
	b := summary.Index
	for _, item := range items {
		remedy := Remedy{"item_failed", fmt.Sprintf("item %d failed: %s", item.Index, item.Error)}
		if item.OK {
			own := blockOf(item.Result)
			if own == nil {
				continue
			}
			if b.Truncated = b.Truncated || own.Truncated; own.QueryComplete {
				continue
			}
			remedy = Remedy{own.Reason, fmt.Sprintf("item %d: %s", item.Index, own.Remedies[0].Remedy)}
		}
		if b.QueryComplete {
			b.QueryComplete, b.Reason, b.Note, b.Remedies = false, remedy.Reason, "Incomplete: "+remedy.Remedy+".", []Remedy{remedy}
		}
	}
	if b.Truncated || !b.QueryComplete {
		b.Confidence = "partial"
	}
	return summary
}

func (r *batchResult) Rows() render.Rows { return rowsOf(r.Batch).Under("batch") }

func (r *batchResult) Text(t *render.Text) {
	for _, item := range r.Batch {
		t.Heading("[%d] %s", item.Index, item.Cmd)
		switch result := item.Result.(type) {
		case Result:
			result.Text(t)
			t.Note(result.Caveat())
		case error:
			t.Line("error: %v", result)
		default:
			t.Line("error: %s", item.Detail)
		}
	}
}
