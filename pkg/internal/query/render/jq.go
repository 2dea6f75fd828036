package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/itchyny/gojq"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
)

// Filter is a compiled jq program. It can read neither files nor the environment.
type Filter struct {
	code   *gojq.Code
	values []any
}

// NewFilter compiles a program with the variables of --arg.
func NewFilter(program string, variables map[string]string) (*Filter, error) {
	query, err := gojq.Parse(program)
	if err != nil {
		return nil, err
	}
	filter, named := new(Filter), map[string]any{}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		names, filter.values, named[name] = append(names, "$"+name), append(filter.values, variables[name]), variables[name]
	}
	filter.values = append(filter.values, map[string]any{"named": named, "positional": []any{}})
	filter.code, err = gojq.Compile(query, gojq.WithVariables(append(names, "$ARGS")))
	return filter, err
}

func (p *Printer) writeFiltered(ctx context.Context, record []byte) (showsIndex bool, err error) {
	var input any
	decoder := json.NewDecoder(bytes.NewReader(record))
	decoder.UseNumber()
	if err := decoder.Decode(&input); err != nil {
		return false, err
	}
	outputs := p.filter.code.RunWithContext(ctx, input, p.filter.values...)
	for {
		value, more := outputs.Next()
		if !more {
			return showsIndex, nil
		}
		if err, failed := value.(error); failed {
			if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
				return showsIndex, nil
			}
			return false, process.Errorf(process.Usage, "--jq failed: %w", err)
		}
		showsIndex = showsIndex || holdsIndex(value)
		if err := p.writeValue(value); err != nil {
			return false, err
		}
	}
}

// writeValue prints a string raw, and anything else as compact JSON.
func (p *Printer) writeValue(value any) error {
	text, isString := value.(string)
	if !isString {
		encoded, err := gojq.Marshal(value)
		if err != nil {
			return err
		}
		text = string(encoded)
	}
	if p.onTerminal {
		text = textfile.PrintableLines(text)
	}
	_, err := p.out.WriteString(text + "\n")
	return err
}

// holdsIndex reports whether a value is the index block, or has it.
func holdsIndex(value any) bool {
	object, _ := value.(map[string]any)
	_, isBlock := object["query_complete"]
	return isBlock || object["index"] != nil && holdsIndex(object["index"])
}
