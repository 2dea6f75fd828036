package query

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// firstOther is the id of the first file in another language. With ids of their
// own, those files go through summary, source, code and qname as modules do.
const firstOther = 1 << 30

// languageIndex is the open index of the languages other than Python.
type languageIndex struct {
	reader  *index.Reader // nil if there is none and none may be built
	drift   workspace.Drift
	catalog []index.SourceSummary
	records map[int]*index.Source
	names   []string
	imports [][]index.SourceImport
	calls   map[string][]namedCall
	folders map[string][]int
}

// openOthers makes sure of the second index: a fresh one, unless healing is off.
func (s *Session) openOthers() error {
	if s.others != nil {
		return nil
	}
	if s.isAhead { // the target may only be missing from a stale index
		return errors.New("the index has not been checked yet")
	}
	found := &languageIndex{records: map[int]*index.Source{}}
	for _, location := range index.Locations(s.tree.Path) {
		reader, err := location.OpenOthers()
		if err != nil {
			continue
		}
		if found.reader == nil && location.Owns(reader) {
			found.reader, found.drift = reader, s.tree.With(workspace.OthersScope).Compare(reader.Snapshot)
		} else {
			reader.Close()
		}
	}
	// One that was written without grammars may since have got a scan-index with them.
	if !s.frozen && (found.reader == nil || found.drift.Stale() || found.drift.Worn || !found.reader.Header.HasGrammars || s.doubtsOthers) {
		found.close()
		report, err := s.rescan(telemetry.SelfHeal, "--other-languages")
		if err != nil {
			return err
		}
		if found.reader, err = index.Open(report.Path); err != nil {
			return unusable(report.Path, err)
		}
		found.drift, s.doubtsOthers = workspace.Drift{}, false
		s.healed += report.Reread
	}
	if s.others = found; found.reader != nil {
		found.catalog = index.All(found.reader, index.SourceCatalog)
	}
	return nil
}

func (o *languageIndex) close() {
	if o != nil && o.reader != nil {
		o.reader.Close()
	}
}

// files yields the id and summary of each source file.
func (o *languageIndex) files(yield func(int, *index.SourceSummary) bool) {
	for i := range o.catalog {
		if o.catalog[i].Language != "" && !yield(firstOther+i, &o.catalog[i]) {
			return
		}
	}
}

func (o *languageIndex) entry(id int) *workspace.Entry {
	return &o.reader.Snapshot.Files[id-firstOther]
}

func (o *languageIndex) language(id int) string { return o.catalog[id-firstOther].Language }

func (o *languageIndex) record(id int) *index.Source {
	if o.records[id] == nil {
		o.records[id] = new(index.Get(o.reader, index.Sources, id-firstOther))
	}
	return o.records[id]
}

func (o *languageIndex) symbol(id index.SymbolID) *outline.Symbol {
	return &o.record(id.Module).Symbols[id.Position]
}

// symbolNames returns the bare names of a file's symbols, by position.
func (o *languageIndex) symbolNames(id int) []string {
	if o.names == nil {
		o.names = index.All(o.reader, index.SourceNames)
	}
	names := strings.Split(o.names[id-firstOther], index.NameEnd)
	return names[:len(names)-1]
}

func (o *languageIndex) importsOf(id int) []index.SourceImport {
	if o.imports == nil {
		o.imports = index.All(o.reader, index.SourceImports)
		for _, imports := range o.imports {
			for _, imported := range imports {
				for i := range imported.Files {
					imported.Files[i] += firstOther
				}
			}
		}
	}
	return o.imports[id-firstOther]
}

// goFilesIn returns the files of a Go package, which is a folder.
func (o *languageIndex) goFilesIn(dir string) []int {
	if o.folders == nil {
		o.folders = map[string][]int{}
		for id, file := range o.files {
			if folder := path.Dir(o.entry(id).Path); file.Language == "go" {
				o.folders[folder] = append(o.folders[folder], id)
			}
		}
	}
	return o.folders[dir]
}

func (o *languageIndex) summary(id int) *index.Summary {
	file := o.entry(id).Path
	summary := &index.Summary{Name: file, Path: file, Entity: "pkg", Lines: o.catalog[id-firstOther].Lines}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if testFolder(file) != "" || slices.ContainsFunc([]string{"_test", ".test", "_spec", ".spec", "Test", "Tests"}, func(end string) bool { return strings.HasSuffix(stem, end) }) {
		summary.Entity = "test"
	}
	return summary
}

// testFolder returns a path up to its first folder that is named for tests, or "".
func testFolder(file string) string {
	parts := strings.Split(path.Dir(file), "/")
	last := slices.IndexFunc(parts, func(part string) bool {
		return slices.Contains([]string{"test", "tests", "__tests__", "spec", "testdata"}, part)
	})
	return path.Join(parts[:last+1]...)
}

// otherAt returns the file at a path from the root, or -1.
func (s *Session) otherAt(file string) int {
	if s.others.reader != nil {
		if position, ok := s.others.reader.Snapshot.Position(file); ok && s.others.catalog[position].Language != "" {
			return firstOther + position
		}
	}
	return -1
}

// otherNamed returns the file that a user's path means, or -1.
func (s *Session) otherNamed(given string) int {
	file, _ := s.findPath(given)
	return s.otherAt(file)
}

// otherSymbols resolves "path::Name", "path:line" or a name, with or without what holds it.
func (s *Session) otherSymbols(target string) (ids []index.SymbolID) {
	given := parseFileTarget(target)
	if id := s.otherNamed(given.path); id >= 0 {
		for _, position := range given.pick(s.others.record(id).Symbols) {
			ids = append(ids, index.SymbolID{Module: id, Position: position})
		}
		return ids
	}
	var loose []index.SymbolID
	last := pyname.Last(dotted(target))
	for file := range s.others.files {
		if !slices.ContainsFunc(s.others.symbolNames(file), func(name string) bool { return strings.HasSuffix(name, last) }) {
			continue
		}
		symbols := s.others.record(file).Symbols
		for _, position := range symbolsNamed(symbols, target) {
			ids = append(ids, index.SymbolID{Module: file, Position: position})
		}
		// Source code qualifies a name by its package or module, which is in the path.
		for _, position := range symbolsNamed(symbols, last) {
			if id := (index.SymbolID{Module: file, Position: position}); s.isHeldBy(id, target, bareWords) {
				loose = append(loose, id)
			}
		}
	}
	if ids == nil {
		return loose
	}
	return ids
}

// onlyOne refuses symbols that are not all one target. Overloads share a name, and are one.
func (s *Session) onlyOne(target string, ids []index.SymbolID) error {
	if names := sortedSet(s.qnames(ids)); len(names) > 1 {
		return ambiguous(target, names)
	}
	return nil
}

// unread refuses a question about a file that has no outline.
func unread(file *outline.File) error {
	if file.Skipped == "" {
		return nil
	}
	failure := NewFailure(process.Failed, "the file has no outline", file.Skipped)
	failure.Path = file.Path
	return failure
}

// Skipped counts the files that were not read, by the reason.
type Skipped map[string]int

// skippedOthers counts the files without an outline, and notes in c those that may hold source.
func (s *Session) skippedOthers(c *certainty) Skipped {
	skipped, paths, reason := Skipped{}, []string(nil), ""
	for id, file := range s.others.files {
		if file.Skipped == "" {
			continue
		}
		if skipped[file.Skipped]++; file.Skipped != outline.Binary && file.Skipped != outline.Minified {
			paths, reason = append(paths, s.others.entry(id).Path), cmp.Or(reason, file.Skipped)
		}
	}
	if paths != nil {
		c.others = append(c.others, Remedy{"skipped", fmt.Sprintf("%s had no outline (%s)", joinSome(paths, 3), reason)})
	}
	return skipped
}
