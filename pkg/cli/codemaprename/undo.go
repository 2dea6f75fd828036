package codemaprename

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/journal"
	"codemap/pkg/internal/rename"
	"codemap/pkg/internal/view"
)

func (p *program) undo(project rename.Project) error {
	recovered, err := project.Editor.Recover(journal.Safely)
	if err != nil {
		return err
	}
	var undone *journal.Journal
	if recovered != nil {
		p.Notef("codemap-rename: %s", recovered.Outcome())
		// A rename that is now taken back, or an undo that is now finished, is what the user means. The rename before it must stay.
		if recovered.Undoes == (recovered.State == journal.Written) {
			undone = recovered.Journal
		}
	}
	if undone == nil {
		undone, err = p.undoLast(project)
	}
	if _, isConflict := errors.AsType[*journal.Conflict](err); isConflict {
		return fmt.Errorf("nothing was undone: %w; rename it back instead", err)
	} else if err != nil {
		return err
	}
	result := rename.Undone{SchemaVersion: process.SchemaVersion, Undone: strings.TrimPrefix(undone.Description, "undo "), Files: slices.Sorted(maps.Keys(undone.Paths()))}
	return p.print(result, fmt.Sprintf("undone: %s (%s)", result.Undone, strings.Join(result.Files, ", ")))
}

func (p *program) undoLast(project rename.Project) (*journal.Journal, error) {
	last, err := project.Editor.Last(journal.Rename)
	if err == nil {
		err = project.Editor.Check(last.Reverse())
	}
	if err != nil {
		return nil, err
	}
	if lines := rename.MisplacedByUndo(project.Tree, last); lines != nil {
		return nil, p.refuseUndo(lines, "git would lose or gain %s; change the ignore rules first, or move the files with git mv")
	}
	if !p.Force {
		lines, err := rename.BrokenByUndo(project, last)
		if err != nil {
			return nil, fmt.Errorf("nothing was undone, since newer code could not be checked: %w; --force undoes it unchecked", err)
		} else if lines != nil {
			return nil, p.refuseUndo(lines, "it would break newer work (%s); rename it back instead, or give --force")
		}
	}
	journal.IgnoreInterrupts()
	return last, project.Editor.Apply(journal.Rename, last.Reverse(), func() error { return nil })
}

// refuseUndo lists the lines that stand in the way, and returns the failure. The first of them go in the message's %s.
func (p *program) refuseUndo(lines []rename.Remark, message string) error {
	var places, details []string
	for _, line := range lines {
		places, details = append(places, fmt.Sprintf("%s:%d", line.Path, line.Line)), append(details, line.String())
		if !p.asJSON {
			_, _ = fmt.Fprintln(p.Out, textfile.Printable(line.String()))
		}
	}
	if !p.asJSON {
		details = nil
	}
	return view.NewFailure(process.Failed, "nothing was undone: "+fmt.Sprintf(message, english.JoinSome(places, 5)), strings.Join(details, "\n"))
}

func (p *program) recover(project rename.Project) error {
	direction := journal.Safely
	if p.finish {
		direction = journal.Finish
	} else if p.takeBack {
		direction = journal.TakeBack
	}
	journal.IgnoreInterrupts()
	recovered, err := project.Editor.Recover(direction)
	if err != nil {
		return err
	}
	result, text := rename.Recovered{SchemaVersion: process.SchemaVersion, Left: []string{}}, "nothing was interrupted"
	if recovered != nil {
		text = recovered.Outcome()
		result.Recovered, result.Finished, result.Left = recovered.Description, recovered.State == journal.Written, lists.OrEmpty(recovered.Changed)
	}
	return p.print(result, text)
}

func (p *program) print(result any, text string) error {
	if p.asJSON {
		return process.PrintJSON(p.Out, result)
	}
	_, err := fmt.Fprintln(p.Out, textfile.Printable(text))
	return err
}
