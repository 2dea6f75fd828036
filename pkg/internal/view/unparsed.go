package view

import (
	"iter"
	"path"
	"slices"
	"strings"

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

// LineTest reports whether a line of a degraded file could matter.
type LineTest func(file *index.Degraded, line string) bool

// Unparsed returns the files that did not parse and could matter to an answer: those that pass consider and have a line that
// passes matters. A nil test passes everything, and a file that cannot be read always matters.
func (v *View) Unparsed(consider func(id int) bool, matters LineTest) (relevant []RelevantFile) {
	for i := range v.Index.Header.Degraded {
		file := &v.Index.Header.Degraded[i]
		if consider != nil && !consider(file.ID) {
			continue
		}
		found := RelevantFile{DegradedFile: file.Public()}
		if matters == nil || file.Opaque || v.File(file.ID).Lines == nil {
			relevant = append(relevant, found)
			continue
		}
		lines := v.File(file.ID).Lines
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

// CheckOwnFile marks an answer about the inside of one module as incomplete if that module is degraded.
func (v *View) CheckOwnFile(id int, c *Completeness) {
	c.Unparsed = v.Unparsed(func(other int) bool { return other == id }, nil)
	c.IsTargetUnparsed = c.Unparsed != nil
}

// Words yields the identifiers and numbers of a line.
func Words(line string) iter.Seq[string] { return pyname.Words(line) }

func mentionsAny(line string, wanted map[string]bool) bool {
	for word := range Words(line) {
		if wanted[word] {
			return true
		}
	}
	return false
}

// Mentioning returns a test for lines with one of some words.
func Mentioning(names ...string) LineTest {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	return func(_ *index.Degraded, line string) bool { return mentionsAny(line, wanted) }
}

// MayImport returns a test for lines that could import one of the modules or imported names.
func (v *View) MayImport(ids []int) LineTest {
	if len(v.Index.Header.Degraded) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	var packageDirs []string
	for _, id := range ids {
		if !v.IsModule(id) {
			wanted[pyname.Last(index.Get(v.Index, index.Importers, id).Name)] = true
			continue
		}
		summary := v.Summary(id)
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

// MayImportAnything passes the lines that speak of importing.
func MayImportAnything(_ *index.Degraded, line string) bool {
	return strings.Contains(line, "import") || strings.HasPrefix(strings.TrimSpace(line), "from ")
}
