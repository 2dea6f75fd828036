package scanquery

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"codemap/pkg/internal/base/gcpace"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/query"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/view"
)

func (p *program) run(request *command.Request, hasFilter bool) error {
	cmd := request.Command
	if cmd.Streams && p.format == render.JSON {
		p.format = render.JSONL
	}
	if cmd.Streams || cmd.Name == "diff-impact" || cmd.Name == "edit-impact" {
		gcpace.Tune(100) // these keep much, and make garbage for long
	}
	fromStdin := -1
	if !cmd.ReadsInput && !cmd.Streams {
		fromStdin = slices.Index(request.Operands, "-")
	}
	if fromStdin >= 0 && slices.Contains(request.Operands[fromStdin+1:], "-") {
		return errors.New("only one operand can be -")
	}
	filter, err := p.checkOutput(cmd, hasFilter)
	if err != nil {
		return err
	}
	if p.format == render.Dot || p.format == render.Mermaid {
		request.WantEdges()
	}
	printer := render.NewPrinter(p.Streams, p.format, filter, fromStdin >= 0)
	if printer.Grouping = request.Grouping(); p.format == render.Grouped {
		request.PrepareGrouped()
	}
	return process.WithTimeout(context.Background(), p.timeout, func(ctx context.Context) error {
		v := view.New(ctx, p.options)
		defer v.Close()
		ask := func() error {
			result, err := request.Answer(v)
			p.log.Update(func(logged *telemetry.Result) { query.Summarize(logged, cmd, result, err, fromStdin >= 0) })
			return v.Print(func() error { return p.print(ctx, printer, result, err) })
		}
		if fromStdin < 0 {
			return ask()
		}
		return p.forEachTarget(&request.Operands[fromStdin], func() error {
			printer.Separate(request.Operands[fromStdin])
			if process.IsTerminal(p.In) {
				v.Refresh() // files may change while someone types
			}
			return ask()
		})
	})
}

// checkOutput refuses an output that cannot work before any time is spent on the index.
func (p *program) checkOutput(cmd *command.Command, hasFilter bool) (*render.Filter, error) {
	if _, drawable := cmd.Result.(render.Drawable); !drawable && (p.format == render.Dot || p.format == render.Mermaid) {
		return nil, fmt.Errorf("%s gives no graph or path for --format %s", cmd.Name, p.format)
	}
	if _, runnable := cmd.Result.(render.Runnable); !runnable && p.format == render.Command {
		return nil, fmt.Errorf("%s selects no tests for --format %s", cmd.Name, p.format)
	}
	if !hasFilter {
		return nil, nil
	}
	if p.format != render.JSON && p.format != render.JSONL {
		return nil, fmt.Errorf("--jq filters JSON, not --format %s", p.format)
	}
	filter, err := render.NewFilter(p.jq, p.variables)
	if err != nil {
		return nil, process.Errorf(process.Usage, "invalid --jq program: %w", err)
	}
	return filter, nil
}

// rejection is the end of one question, after which the next can still be asked.
type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

func (p *program) print(ctx context.Context, printer *render.Printer, result command.Result, err error) error {
	switch {
	case err == nil:
		err = printer.Print(ctx, result)
		if verdict, ok := result.(command.Verdict); ok && err == nil {
			return verdict.Err()
		}
		return err
	case process.CodeOf(err) == process.SiblingMissing || ctx.Err() != nil:
		return err
	}
	failure := view.AsFailure(err)
	if err := printer.PrintFailure(failure); err != nil {
		return err
	}
	p.Notef("scan-query: %v", failure)
	if err = (&process.Error{Code: failure.Code()}); failure.RejectedTarget != nil {
		return rejection{err}
	}
	return err
}

// forEachTarget asks once for each line of stdin. A rejected target sets the exit code and stops nothing.
func (p *program) forEachTarget(target *string, ask func() error) (firstRejection error) {
	for line, err := range p.targetLines() {
		if err != nil {
			return err
		}
		if *target = strings.TrimSpace(line); *target == "" {
			continue
		}
		err := ask()
		if _, rejected := errors.AsType[rejection](err); err != nil && !rejected {
			return err
		}
		if firstRejection == nil {
			firstRejection = err
		}
	}
	return firstRejection
}

// targetLines yields the lines of stdin: as they are typed on a terminal, and otherwise once it has ended.
func (p *program) targetLines() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if process.IsTerminal(p.In) {
			for typed := bufio.NewScanner(p.In); typed.Scan() && yield(typed.Text(), nil); {
			}
			return
		}
		data, err := process.ReadInput(p.In)
		for _, line := range textfile.Lines(data) {
			if !yield(line, err) {
				return
			}
		}
	}
}
