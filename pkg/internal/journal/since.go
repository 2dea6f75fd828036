package journal

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/workspace"
)

// largestText is the size limit, in bytes, of a file that is searched for a name.
const largestText = 64 << 20

// head returns the commit that is checked out; "" if there is none.
func head(tree *workspace.Tree) string {
	out, _ := tree.Git(context.Background(), "rev-parse", "--verify", "--quiet", "HEAD").Output()
	return strings.TrimSpace(string(out))
}

// inCommit returns a file's text in a commit, with one kind of line end, since git may convert them.
func inCommit(tree *workspace.Tree, commit, name string) (text string, exists bool) {
	data, err := tree.Git(context.Background(), "cat-file", "blob", commit+":./"+name).Output()
	return textfile.Normalize(data), err == nil
}

// committed returns those of some written files whose change has been committed.
func (j *Journal) committed(tree *workspace.Tree, files []File) (paths []string) {
	now := head(tree)
	if now == "" || now == j.Head {
		return nil
	}
	changes, err := tree.Git(context.Background(), "diff-tree", "-r", "-z", "--name-only", "--relative", j.Head, now).Output()
	differing := map[string]bool{}
	for name := range strings.SplitSeq(string(changes), "\x00") {
		differing[name] = true
	}
	for _, file := range files {
		isCommitted := differing[file.Path]
		if err != nil && file.After != nil { // there is no earlier commit to compare with
			text, exists := inCommit(tree, now, file.Path)
			isCommitted = exists && text == textfile.Normalize(file.After.Data)
		}
		if isCommitted {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Line is a line of a file that a transaction does not touch.
type Line struct {
	Path, Text string
	Number     int
	// IsNewer is set if it may have been written since the transaction began.
	IsNewer bool
}

// LinesWith returns the lines that have one of some words, in the text files that are neither ignored nor part of the transaction.
func (j *Journal) LinesWith(tree *workspace.Tree, words ...string) []Line {
	if words = slices.DeleteFunc(words, func(word string) bool { return word == "" }); len(words) == 0 {
		return nil
	}
	config, _ := tree.Config(nil)
	listing := tree.With(workspace.AnyScope).ListWithUnseen(config, nil)
	files, own := slices.Concat(listing.Files, listing.Unseen), j.Paths()
	found := make([][]Line, len(files))
	parallel.For(len(files), func(buffer *[]byte, i int) {
		if name := files[i].Path; !own[name] && !isTemporary(name, own) {
			*buffer, _ = tree.Read(name, largestText, *buffer)
			found[i] = linesWith(name, textfile.Decode(*buffer), words)
			j.markNewer(tree, name, found[i])
		}
	})
	return slices.Concat(found...)
}

func linesWith(name string, data []byte, words []string) (lines []Line) {
	if !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(data, []byte(word)) }) || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	isBreak := func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}
	for i, text := range textfile.Lines(data) {
		if slices.ContainsFunc(strings.FieldsFunc(text, isBreak), func(word string) bool { return slices.Contains(words, word) }) {
			lines = append(lines, Line{Path: name, Text: text, Number: i + 1})
		}
	}
	return lines
}

// markNewer marks the lines of a file that has been written since the transaction began, but for those that were committed before.
func (j *Journal) markNewer(tree *workspace.Tree, name string, lines []Line) {
	if lines == nil {
		return
	}
	if stamp := workspace.StampOf(tree.Abs(name)); max(stamp.ModTime, stamp.ChangeTime) < j.Started.UnixNano() {
		return
	}
	older := map[string]int{}
	if j.Head != "" {
		text, _ := inCommit(tree, j.Head, name)
		for line := range strings.SplitSeq(text, "\n") {
			older[line]++
		}
	}
	for i := range lines {
		older[lines[i].Text]--
		lines[i].IsNewer = older[lines[i].Text] < 0
	}
}

// Intruders returns what others have put into the folders that the transaction made.
func (j *Journal) Intruders(tree *workspace.Tree) (paths []string) {
	own := j.Paths()
	for _, dir := range j.Dirs {
		own[dir] = true
	}
	for _, dir := range j.Dirs {
		entries, _ := ReadDir(tree, dir)
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !own[name] && entry.Name() != "__pycache__" && !isTemporary(name, own) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// isTemporary reports whether a file is what a killed write has left of one of own.
func isTemporary(name string, own map[string]bool) bool {
	dir, base := path.Split(name)
	for end := len(strings.TrimRight(base, "0123456789")); base[0] == '.' && end < len(base); end++ {
		if target := dir + base[1:end]; own[target] && atomicfile.IsUnfinished(base, target) {
			return true
		}
	}
	return false
}
