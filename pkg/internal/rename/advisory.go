package rename

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

const notIndexed = "a file that is not indexed has the name"

// filesWith returns the indexed files that have a word.
func (p *planner) filesWith(word string) (files []*document) {
	entries := p.view.Index.Snapshot.Files
	found := make([]bool, len(entries))
	parallel.For(len(entries), func(buffer *[]byte, i int) {
		*buffer, _ = p.tree.Read(entries[i].Path, source.MaxSize, *buffer)
		found[i] = bytes.Contains(*buffer, []byte(word)) && wordOffsets(string(*buffer), word) != nil
	})
	for i, entry := range entries {
		if found[i] {
			files = append(files, p.open(entry.Path))
		}
	}
	return files
}

// adviseOnText lists the lines that will still have a word, less those that are explained.
func (p *planner) adviseOnText(word string, isExplained func(d *document, offset int) bool) {
	for _, d := range p.filesWith(word) {
		for _, at := range wordOffsets(d.text, word) {
			number := d.lineOf(uint32(at))
			if d.isEdited(at+len(word)-1) || p.exempt[line{d.path, number}] || isExplained(d, at) {
				continue
			}
			reason := "configuration has the name"
			if d.isPython {
				reason = "a string or comment has the name"
			} else if workspace.IsDoc(d.path) {
				reason = "documentation has the name"
			}
			p.Advisories = append(p.Advisories, p.remark(d.path, number, reason))
		}
	}
	// Templates, scripts and the like are not indexed. git knows which are the project's.
	out, _ := p.tree.Git(context.Background(), "grep", "--no-color", "--no-column", "--no-full-name", "-nzIwF", "-e", word).Output()
	for record := range strings.Lines(string(out)) {
		if fields := strings.SplitN(record, "\x00", 3); len(fields) == 3 && p.view.Index.Snapshot.Find(fields[0]) == nil {
			number, _ := strconv.Atoi(fields[1])
			p.Advisories = append(p.Advisories, Remark{fields[0], number, notIndexed, shorten(fields[2])})
		}
	}
}

// adviseOnIgnored lists the lines that have a word, and pass a test, in the Python files that are ignored or excluded.
func (p *planner) adviseOnIgnored(word string, passes func(text string) bool) {
	_ = fs.WalkDir(p.tree.Root().FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && p.isForeign(file):
			return fs.SkipDir
		case entry.Type().IsRegular() && workspace.IsPython(file) && p.view.Index.Snapshot.Find(file) == nil:
			data, _ := p.tree.Read(file, source.MaxSize, nil)
			for i, text := range strings.Split(string(data), "\n") {
				if wordOffsets(text, word) != nil && passes(text) {
					p.Advisories = append(p.Advisories, Remark{file, i + 1, notIndexed, shorten(text)})
				}
			}
		}
		return nil
	})
}

// isForeign reports whether a folder holds a tool's state, an environment or another repository.
func (p *planner) isForeign(dir string) bool {
	return slices.Contains([]string{".git", ".hg", ".svn", "__pycache__", "node_modules", "site-packages"}, path.Base(dir)) ||
		dir != "." && (p.exists(dir+"/.git") || slices.ContainsFunc(workspace.EnvironmentMarks, func(mark string) bool { return p.exists(dir + "/" + mark) }))
}
