// Package mentions finds every whole-word occurrence of a name in a project's text files, as grep would, and says what each is.
//
// The index knows the uses that it can explain. An occurrence that it neither lists nor rules out is a mention: a comment,
// a sentence, a bare string, a name in another language. Listing those lets a reader stop at our answer without a search of their own.
package mentions

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// Hit is one occurrence of a word.
type Hit struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Cell   int    `json:"cell,omitempty"` // of a notebook
	Kind   Kind   `json:"kind"`
	Text   string `json:"text"`

	word   string
	offset int
	// Before and After are the rest of the line.
	Before, After string `json:"-"`
}

// Search returns the occurrences of some words in order of place, and the files that were too large or could not be read.
// It reads every text file that git does not ignore, in nested repositories too, and those that the configuration includes.
func Search(v *view.View, words ...string) (hits []Hit, skipped []string) {
	var files []string
	listing := v.Tree.With(workspace.AnyScope).ListWithUnseen(workspace.Config{}, &v.Index.Snapshot.Git)
	for _, entry := range slices.Concat(listing.Files, listing.Unseen, v.Index.Snapshot.Files) {
		files = append(files, entry.Path)
	}
	for _, folder := range listing.Unlisted {
		skipped = append(skipped, folder.Path)
	}
	files = slices.DeleteFunc(lists.SortedSet(files), workspace.IsBinary)
	modules := map[string]bool{}
	for _, module := range v.Summaries() {
		modules[module.Path] = true
	}
	m, found, isSkipped := newMatcher(words), make([][]Hit, len(files)), make([]bool, len(files))
	parallel.For(len(files), func(buffer *[]byte, i int) {
		if v.Context().Err() != nil {
			return
		}
		content, err := v.Tree.Read(files[i], max(outline.MaxSize, workspace.MaxSizeOf(files[i])), *buffer)
		if isSkipped[i] = err != nil; err == nil {
			*buffer, found[i] = content, m.inFile(files[i], content, modules[files[i]])
		}
	})
	for i, file := range files {
		if hits = append(hits, found[i]...); isSkipped[i] {
			skipped = append(skipped, file)
		}
	}
	return hits, skipped
}

// matcher finds some words in text.
type matcher struct {
	only  string // if there is one word, which may then hold any characters
	words map[string]bool
}

func newMatcher(words []string) matcher {
	if len(words) == 1 {
		return matcher{only: words[0]}
	}
	m := matcher{words: map[string]bool{}}
	for _, word := range words {
		m.words[word] = true
	}
	return m
}

// each yields the offset and text of each match.
func (m matcher) each(text string) func(func(int, string) bool) {
	return func(yield func(int, string) bool) {
		if m.words == nil {
			for _, at := range WordOffsets(text, m.only) {
				if !yield(at, m.only) {
					return
				}
			}
			return
		}
		start := 0
		for at, r := range text {
			if pyname.IsNameRune(r) {
				continue
			}
			if at > start && m.words[text[start:at]] && !yield(start, text[start:at]) {
				return
			}
			_, size := utf8.DecodeRuneInString(text[at:])
			start = at + size
		}
		if m.words[text[start:]] {
			yield(start, text[start:])
		}
	}
}

// WordOffsets returns where a word stands in a text with no letter, digit or underscore on either side.
func WordOffsets(text, word string) (offsets []int) {
	for at := 0; word != ""; at += len(word) {
		step := strings.Index(text[at:], word)
		if step < 0 {
			break
		}
		at += step
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		if after, _ := utf8.DecodeRuneInString(text[at+len(word):]); !pyname.IsNameRune(before) && !pyname.IsNameRune(after) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// inFile returns the hits in a file. They do not point into content.
func (m matcher) inFile(file string, content []byte, isModule bool) []Hit {
	const sniffed = 8000
	data := textfile.Decode(content)
	// A module may be in another encoding than UTF-8, which matters only for a name that is not ASCII.
	isAbsent := m.words == nil && !bytes.Contains(data, []byte(m.only)) && (!isModule || utf8.RuneCountInString(m.only) == len(m.only))
	switch {
	case isAbsent || bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0:
		return nil
	case !isModule:
		return m.inText(file, string(data), func(_ int, hit *Hit) Kind { return kindInText(hit) })
	case source.IsNotebook(file):
		return m.inNotebook(file, bytes.Clone(data))
	}
	text, _ := source.Decode(bytes.Clone(content))
	return m.inPython(file, source.NewLines(text))
}

// inText returns the hits in a text. Those for which kindOf gives "" are left out.
func (m matcher) inText(file, text string, kindOf func(offset int, hit *Hit) Kind) (hits []Hit) {
	var lines *source.Lines
	for offset, word := range m.each(text) {
		if lines == nil {
			lines = source.NewLines(text)
		}
		hit := newHit(file, lines, offset, word)
		if hit.Kind = kindOf(offset, &hit); hit.Kind != "" {
			hits = append(hits, hit)
		}
	}
	return hits
}

func newHit(file string, lines *source.Lines, offset int, word string) Hit {
	// A minified file is one long line, so only the text near the hit is kept.
	const nearby = 1000
	number, column := lines.Position(uint32(offset))
	line := lines.Text(number)
	return Hit{
		Path: file, Line: number, Column: column + 1, Cell: lines.Cell(offset), Text: view.TrimAround(line, column), word: word, offset: offset,
		Before: line[max(column-nearby, 0):column], After: line[column+len(word) : min(column+len(word)+nearby, len(line))],
	}
}

func (m matcher) inNotebook(file string, content []byte) []Hit {
	notebook, refusal := source.ReadNotebook(content)
	if refusal != nil {
		return m.inText(file, string(content), func(int, *Hit) Kind { return Text })
	}
	hits := slices.DeleteFunc(m.inPython(file, notebook.Lines), func(hit Hit) bool { return !notebook.IsWritten(hit.offset) })
	hits = append(hits, m.inText(file, string(content), func(offset int, _ *Hit) Kind {
		switch inCode, isPython := notebook.Locate(offset); {
		case isPython:
			return ""
		case inCode:
			return Magic
		}
		return Prose
	})...)
	slices.SortStableFunc(hits, func(a, b Hit) int { return a.Line - b.Line })
	return hits
}
