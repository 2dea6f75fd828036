// Package render prints results: as JSON, JSON Lines, TSV, text or a diagram, and through jq.
package render

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"codemap/pkg/internal/base/process"
)

// Result is something that can be printed in every format. Its JSON form is that of encoding/json.
type Result interface {
	Rows() Rows
	Text(*Text)
	// Caveat says that the result is incomplete or cut short; "" if it is neither.
	Caveat() string
}

// Drawable is a result that is a graph or a path.
type Drawable interface{ Diagram() Graph }

// Runnable is a result that says which tests to run.
type Runnable interface{ TestCommand() string }

// Rows are the records of a result: structs of one type.
type Rows struct {
	Empty any // gives the columns
	Len   int
	At    func(int) any
	keys  []string
}

// Under says which keys of the result the rows stand for.
func (r Rows) Under(keys ...string) Rows {
	r.keys = keys
	return r
}

// The formats.
const (
	JSON    = "json"
	JSONL   = "jsonl"
	TSV     = "tsv"
	Plain   = "text"
	Grouped = "grouped"
	Dot     = "dot"
	Mermaid = "mermaid"
	Command = "command"
)

// Formats lists the formats.
var Formats = []string{JSON, JSONL, TSV, Plain, Grouped, Dot, Mermaid, Command}

// Printer prints one result after another.
type Printer struct {
	streams process.Streams
	out     *bufio.Writer
	format  string
	filter  *Filter
	// Grouping is for the grouped format.
	Grouping Grouping
	// onTerminal is set if people read the output; indent also needs a single result.
	onTerminal, indent bool
	wroteHeader        bool
}

// NewPrinter returns a printer. filter may be nil. With several set, each JSON result stays on one line.
func NewPrinter(streams process.Streams, format string, filter *Filter, several bool) *Printer {
	onTerminal := process.IsTerminal(streams.Out)
	return &Printer{
		streams: streams, out: bufio.NewWriterSize(streams.Out, 64<<10), format: format, filter: filter,
		onTerminal: onTerminal, indent: onTerminal && format == JSON && !several,
	}
}

// Print prints a result, and its caveat on stderr if the output does not show it.
func (p *Printer) Print(ctx context.Context, result Result) error {
	showsIndex, err := p.write(ctx, result)
	if flushErr := p.out.Flush(); err == nil {
		err = flushErr
	}
	if caveat := result.Caveat(); caveat != "" && !showsIndex && err == nil {
		p.streams.Notef("[codemap] %s", caveat)
	}
	return err
}

// Separate names the target of the next result, in the formats whose results do not.
func (p *Printer) Separate(target string) {
	if p.format == Plain || p.format == Grouped {
		t := p.text()
		t.Heading("# %s", target)
		t.flush()
		_ = p.out.Flush() // an error about the target goes to stderr, and must come after this
	}
}

func (p *Printer) text() *Text {
	t := &Text{out: p.out, colour: p.onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	if p.format == Grouped {
		t.grouping = &p.Grouping
	}
	return t
}

// PrintFailure prints a failure as JSON. The grouped format and a command have only the line on stderr.
func (p *Printer) PrintFailure(failure any) error {
	if p.format != Grouped && p.format != Command {
		p.writeJSON(marshal(failure))
	}
	return p.out.Flush()
}

func (p *Printer) write(ctx context.Context, result Result) (showsIndex bool, err error) {
	switch p.format {
	case JSONL:
		rows := result.Rows()
		for i := 0; i < rows.Len && err == nil; i++ {
			_, err = p.writeRecord(ctx, withVersion(marshal(rows.At(i))))
		}
	case TSV:
		p.writeTSV(result)
	case Plain, Grouped:
		p.text().write(result)
		return p.format == Grouped, nil
	case Command:
		p.text().Block(result.(Runnable).TestCommand())
	case Dot:
		result.(Drawable).Diagram().writeDot(p.out)
	case Mermaid:
		result.(Drawable).Diagram().writeMermaid(p.out)
	default:
		return p.writeRecord(ctx, marshal(result))
	}
	return false, err
}

func (p *Printer) writeRecord(ctx context.Context, record []byte) (showsIndex bool, err error) {
	if p.filter != nil {
		return p.writeFiltered(ctx, record)
	}
	p.writeJSON(record)
	return true, nil
}

// withVersion puts schema_version first in a JSON object that has at least one key.
func withVersion(object []byte) []byte {
	return append(fmt.Appendf(nil, `{"schema_version":%d,`, process.SchemaVersion), object[1:]...)
}
