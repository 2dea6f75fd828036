package view

import (
	"errors"
	"os"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// File is a module's file as it is now.
type File struct {
	// Lines is nil unless the file still has the content that was indexed.
	Lines   *source.Lines
	Deleted bool
	differs bool
	code    *Code
}

// FileEntry returns a file as its index saw it, or nil.
func (v *View) FileEntry(id int) *workspace.Entry {
	if !IsPython(id) {
		return v.Languages.entry(id)
	}
	if isOtherFile(id) {
		return &v.Index.Snapshot.Files[id-firstOtherFile]
	}
	if !v.IsModule(id) || v.Summary(id).File < 0 || v.Summary(id).File >= len(v.Index.Snapshot.Files) {
		return nil
	}
	return &v.Index.Snapshot.Files[v.Summary(id).File]
}

// File reads a module's file. Its lines are served only if its hash is that of the index.
func (v *View) File(id int) *File {
	if v.sources[id] != nil {
		return v.sources[id]
	}
	file := new(File)
	v.sources[id] = file
	entry := v.FileEntry(id)
	if entry == nil {
		return file
	}
	content, err := v.Tree.ReadThrough(v.overlay, entry.Path, source.MaxSize, nil)
	switch {
	case err != nil:
		file.Deleted = errors.Is(err, os.ErrNotExist)
		file.differs = entry.Hash != workspace.Hash{}
	case workspace.HashOf(content) != entry.Hash:
		file.differs = true
	case !IsPython(id):
		text, _ := outline.Decode(entry.Path, content)
		file.Lines = source.NewLines(text)
	case isOtherFile(id) && v.ModuleAt(entry.Path) < 0:
		file.Lines = source.NewLines(string(textfile.Decode(content)))
	default:
		file.Lines, _ = source.Read(entry.Path, content)
	}
	return file
}

func (v *View) sawNewerSource() bool {
	for _, file := range v.sources {
		if file.differs {
			return true
		}
	}
	return false
}

// LineText returns one line of a module, trimmed for display, or "" if the file has changed.
func (v *View) LineText(id, line int) string {
	lines := v.File(id).Lines
	if lines == nil {
		return ""
	}
	return TrimLine(lines.Text(line))
}

// LongestLine bounds a line of code in an answer, in bytes.
const LongestLine = 200

// TrimLine prepares a line of code for display.
func TrimLine(line string) string {
	if line = strings.TrimSpace(line); len(line) > LongestLine {
		return strings.ToValidUTF8(line[:LongestLine], "") + "…"
	}
	return line
}

// TrimAround is TrimLine for a line in which an offset must stay in view.
func TrimAround(line string, offset int) string {
	if start := offset - LongestLine/2; start > 0 && len(line) > LongestLine {
		line = "…" + strings.ToValidUTF8(line[start:min(start+2*LongestLine, len(line))], "")
	}
	return TrimLine(line)
}
