package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

func batchCommand() *command.Command {
	return &command.Command{
		Name: "batch", HasNoList: true, Operands: "[JSON|FILE|-]", Summary: "Answer several questions in one run",
		Details: `The input is a JSON list of {"cmd": NAME, "args": [...]}, given inline, in a file or on stdin. ` +
			"The exit code is 0 even if some items fail.",
		Example: `'[{"cmd": "deps", "args": ["shop.cart"]}, {"cmd": "central", "args": ["--top", "3"]}]'`,
		Result:  new(batchResult), ReadsInput: true, New: command.With[batchOptions],
	}
}

type batchOptions struct {
	// items is kept so that a retry does not read stdin again.
	items     []json.RawMessage
	isGrouped bool
}

func (o *batchOptions) PrepareGrouped() { o.isGrouped = true }

func (*batchOptions) Bind(command.Flags) {}

type batchResult struct {
	command.Versioned
	Batch []batchItem `json:"batch"`
	Count int         `json:"count"`
	view.Assessment
}

type batchItem struct {
	OK     bool   `json:"ok"`
	Index  int    `json:"index"`
	Cmd    string `json:"cmd,omitempty"`
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
	Detail string `json:"detail,omitempty"`

	grouping render.Grouping
}

func (o *batchOptions) Run(v *view.View, operands []string) (command.Result, error) {
	if o.items == nil {
		items, err := readBatch(v, append(operands, "-")[0])
		if err != nil {
			return nil, view.NewFailure(process.Usage, "invalid batch input", err.Error())
		}
		o.items = items
	}
	result := &batchResult{Batch: make([]batchItem, len(o.items)), Count: len(o.items)}
	for i, raw := range o.items {
		item := &result.Batch[i]
		item.Index = i
		request, err := parseItem(raw, item)
		if err != nil {
			item.Error, item.Detail = "invalid batch item", err.Error()
			continue
		}
		if o.isGrouped {
			request.PrepareGrouped()
		}
		item.grouping = request.Grouping()
		item.Result, err = request.AnswerOnce(v)
		if errors.Is(err, index.ErrUnusable) {
			return nil, err
		}
		if item.OK = err == nil; !item.OK {
			item.Result, item.Error = view.AsFailure(err), view.AsFailure(err).Message
		}
	}
	result.Assessment = coverBatch(v, result.Batch)
	return result, nil
}

func readBatch(v *view.View, source string) ([]json.RawMessage, error) {
	data := []byte(source)
	if text := strings.TrimSpace(source); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		var err error
		if data, err = v.Options().Streams.ReadNamedInput(source); err != nil {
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

func parseItem(raw json.RawMessage, item *batchItem) (*command.Request, error) {
	var given struct {
		Cmd  string `json:"cmd"`
		Args []any  `json:"args"`
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&given); err != nil || given.Cmd == "" {
		return nil, errors.New(`expected {"cmd": NAME, "args": [...]}`)
	}
	item.Cmd = given.Cmd
	cmd := Named(given.Cmd)
	if cmd == nil {
		return nil, Unknown(given.Cmd)
	}
	if cmd.Streams || cmd.Name == "batch" {
		return nil, fmt.Errorf("%s cannot be part of a batch", cmd.Name)
	}
	args := make([]string, len(given.Args))
	for i, arg := range given.Args {
		switch arg.(type) {
		case string, json.Number:
			args[i] = fmt.Sprint(arg)
		default:
			return nil, errors.New(`"args" must hold only strings and numbers`)
		}
	}
	return cmd.Parse(args, nil)
}

// coverBatch sums up the items: the batch is complete only if each of them is.
func coverBatch(v *view.View, items []batchItem) view.Assessment {
	summary := v.Assess(view.Completeness{HasConfidence: true})
	b := summary.Index
	for _, item := range items {
		remedy := view.Remedy{Reason: "item_failed", Remedy: fmt.Sprintf("item %d failed: %s", item.Index, item.Error)}
		if item.OK {
			own := blockOf(item.Result)
			if own == nil {
				continue
			}
			if b.Truncated = b.Truncated || own.Truncated; own.QueryComplete {
				continue
			}
			remedy = view.Remedy{Reason: own.Reason, Remedy: fmt.Sprintf("item %d: %s", item.Index, own.Remedies[0].Remedy), Plain: fmt.Sprintf("see item %d", item.Index)}
		}
		if b.QueryComplete {
			b.QueryComplete, b.Reason, b.Note, b.Remedies = false, remedy.Reason, "Incomplete: "+remedy.Remedy+".", []view.Remedy{remedy}
		}
	}
	if b.Truncated || !b.QueryComplete {
		b.Confidence = "partial"
	}
	return summary
}

func (r *batchResult) Rows() render.Rows { return command.RowsOf(r.Batch).Under("batch") }

func (r *batchResult) Text(t *render.Text) {
	for _, item := range r.Batch {
		t.Heading("[%d] %s", item.Index, item.Cmd)
		switch result := item.Result.(type) {
		case command.Result:
			t.Result(result, item.grouping)
		case error:
			t.Line("error: %v", result)
		default:
			t.Line("error: %s", item.Detail)
		}
	}
}
