package query

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
)

// RelevantFile is a file that did not parse and could matter to an answer.
type RelevantFile struct {
	index.DegradedFile
	// Mentions are the lines that make it matter. There are none if all of it does.
	Mentions []int `json:"mentions,omitempty"`
}

// lineTest reports whether a line of a degraded file could matter.
type lineTest func(file *index.Degraded, line string) bool

// unparsed returns the degraded files that pass consider (nil: all) and have a line that passes matters.
// A file whose text is not available always matters.
func (s *Session) unparsed(consider func(id int) bool, matters lineTest) (relevant []RelevantFile) {
	for i := range s.index.Header.Degraded {
		file := &s.index.Header.Degraded[i]
		if consider != nil && !consider(file.ID) {
			continue
		}
		found := RelevantFile{DegradedFile: file.Public()}
		if matters == nil || file.Opaque || s.source(file.ID).lines == nil {
			relevant = append(relevant, found)
			continue
		}
		lines := s.source(file.ID).lines
		for number := 1; number <= lines.Count(); number++ {
			if matters(file, norm.NFKC.String(lines.Text(number))) {
				found.Mentions = append(found.Mentions, number)
			}
		}
		if found.Mentions != nil {
			relevant = append(relevant, found)
		}
	}
	return relevant
}

// noteOwnFile marks an answer about the inside of one module as incomplete if that module is degraded.
func (s *Session) noteOwnFile(id int, c *certainty) {
	c.unparsed = s.unparsed(func(other int) bool { return other == id }, nil)
	c.ofTarget = c.unparsed != nil
}

func words(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

func mentionsAny(line string, wanted map[string]bool) bool {
	for word := range words(line) {
		if wanted[word] {
			return true
		}
	}
	return false
}

// mentioning returns a test for lines with one of some words.
func mentioning(names ...string) lineTest {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	return func(_ *index.Degraded, line string) bool { return mentionsAny(line, wanted) }
}

// mayImport returns a test for lines that could import one of the modules or imported names.
func (s *Session) mayImport(ids []int) lineTest {
	if len(s.index.Header.Degraded) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	var packageDirs []string
	for _, id := range ids {
		if !s.isModule(id) {
			wanted[pyname.Last(index.Get(s.index, index.Importers, id).Name)] = true
			continue
		}
		summary := s.summary(id)
		dir, file := path.Split(summary.Path)
		stem := strings.TrimSuffix(file, path.Ext(file))
		if stem == "__init__" {
			stem, packageDirs = path.Base(dir), append(packageDirs, dir)
		}
		wanted[stem] = true
		if !strings.Contains(summary.Name, "/") {
			wanted[pyname.Last(summary.Name)] = true
		}
	}
	return func(file *index.Degraded, line string) bool {
		// "from . import x" imports a package without naming it, and so may a call.
		return mentionsAny(line, wanted) || strings.Contains(line, "import_module(") || strings.Contains(line, "__import__(") || importsByDotsAlone(line) && slices.ContainsFunc(packageDirs, func(dir string) bool {
			return strings.HasPrefix(file.Path, dir)
		})
	}
}

func importsByDotsAlone(line string) bool {
	_, after, found := strings.Cut(line, "from")
	after = strings.TrimSpace(after)
	rest := strings.TrimLeft(after, ". \t\\")
	return found && strings.HasPrefix(after, ".") && (rest == "" || strings.HasPrefix(rest, "import"))
}

// mayImportAnything passes the lines that speak of importing.
func mayImportAnything(_ *index.Degraded, line string) bool {
	return strings.Contains(line, "import") || strings.HasPrefix(strings.TrimSpace(line), "from ")
}

// everyID returns the ids of all modules.
func (s *Session) everyID() []int {
	ids := make([]int, len(s.allSummaries()))
	for id := range ids {
		ids[id] = id
	}
	return ids
}
