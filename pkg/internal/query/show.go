package query

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/workspace"
)

// longestWholeFile is the number of lines above which a file is shown as its outline.
const longestWholeFile = 300

func showCommand() *Command {
	return &Command{
		Name: "show", Operands: "TARGET...", Summary: "Print numbered source: a symbol, a heading, some lines or a file",
		Details: "A target is a symbol or heading, PATH::NAME, PATH:10-40, PATH:LINE for whatever encloses that line, a file or a module. " +
			"A file of more than 300 lines comes as its outline. A target with a path needs no index.",
		Example: "Cart.total shop/money.py:1-3 --format text", Result: new(showResult), Indexless: true, run: runShow,
		flags: []flag{switchFlag("full", "print a large file whole", func(r *Request) *bool { return &r.full })},
	}
}

type showResult struct {
	versioned
	Shown []excerpt `json:"shown"`
	rejections
	covered
}

type excerpt struct {
	Target        string `json:"target"`
	Path          string `json:"path"`
	QualifiedName string `json:"qualified_name,omitempty"`
	StartLine     int    `json:"start_line"`
	EndLine       int    `json:"end_line"`
	// Source is empty where Outline stands for it.
	Source  string        `json:"source"`
	Outline *outline.File `json:"outline,omitempty"`
}

func runShow(s *Session, r *Request) (Result, error) {
	if err := s.openTree(); err != nil {
		return nil, err
	}
	var c certainty
	result := new(showResult)
	for _, target := range r.Operands {
		excerpts, err := s.excerpts(target, r, &c)
		if err != nil && (len(r.Operands) == 1 || result.reject(err) != nil) {
			return nil, err
		}
		for _, found := range excerpts {
			found.Target = target
			result.Shown = append(result.Shown, found)
		}
	}
	result.Shown, result.covered = orEmpty(result.Shown), result.coverLive(c)
	return result, nil
}

func (s *Session) excerpts(target string, r *Request, c *certainty) ([]excerpt, error) {
	for _, given := range []fileTarget{{path: target}, parseFileTarget(target)} {
		file, info := s.findPath(given.path)
		if info == nil || info.IsDir() {
			continue
		}
		given.path = file
		found, err := s.fileExcerpts(target, given, r, c)
		// The index also knows a module's attributes, inherited members and re-exports.
		if err == nil || AsFailure(err).code != process.NotIndexed || !workspace.IsPython(file) || filepath.IsAbs(file) {
			return found, err
		}
		break
	}
	if given := parseFileTarget(target); given.last > 0 {
		return nil, missingFile("no such file", given.path)
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	if modules := s.findModule(target, false); len(modules) == 1 && s.summary(modules[0]).Name == target {
		return s.fileExcerpts(target, fileTarget{path: s.summary(modules[0]).Path}, r, c)
	}
	id, err := s.symbolTarget(target)
	if err != nil {
		id, err = s.otherSymbolInstead(target, err)
	}
	if err != nil {
		return nil, err
	}
	given, lines := fileTarget{path: s.summary(id.Module).Path, name: s.qualifiedName(id)}, s.source(id.Module).lines
	if id.Position == index.ModuleCode {
		given.name = ""
	}
	if lines == nil || given.name == "" {
		return s.fileExcerpts(target, given, r, c)
	}
	var found []excerpt
	for _, symbol := range s.outlineOf(id.Module) {
		if symbol.QualifiedName == given.name {
			found = append(found, excerptOf(given.path, &symbol, lines))
		}
	}
	return found, nil
}

// outlineOf returns the indexed symbols of a file in any language.
func (s *Session) outlineOf(id int) (symbols []outline.Symbol) {
	if id >= firstOther {
		return s.others.record(id).Symbols
	}
	for _, symbol := range s.module(id).Symbols {
		symbols = append(symbols, outline.Symbol{
			Name: symbol.Name, QualifiedName: symbol.QualifiedName, Type: string(symbol.Type),
			StartLine: symbol.StartLine, EndLine: symbol.EndLine, FirstLine: symbol.DecoratorLine, Depth: strings.Count(symbol.QualifiedName, "."),
		})
	}
	return symbols
}

func excerptOf(file string, symbol *outline.Symbol, lines *source.Lines) excerpt {
	return excerpt{Path: file, QualifiedName: symbol.QualifiedName, StartLine: symbol.First(), EndLine: symbol.EndLine, Source: lines.Slice(symbol.First(), symbol.EndLine)}
}

// readToShow returns a file's lines, and the hash that its outline must have.
func (s *Session) readToShow(file string) (*source.Lines, string, error) {
	if err := s.confine(file); err != nil {
		return nil, "", err
	}
	place := s.tree.Abs(file)
	if info, err := os.Stat(place); err == nil && (!info.Mode().IsRegular() || info.Size() > outline.MaxSize) {
		return nil, "", missingFile("not a regular file of at most 8 MiB", file)
	}
	content, err := os.ReadFile(place)
	if err != nil {
		return nil, "", missingFile(workspace.Cause(err).Error(), file)
	}
	text, skipped := outline.Decode(file, content)
	if skipped != "" {
		return nil, "", missingFile("the file is "+skipped, file)
	}
	return source.NewLines(text), outline.HashText(content), nil
}

func (s *Session) fileExcerpts(target string, given fileTarget, r *Request, c *certainty) ([]excerpt, error) {
	lines, hash, err := s.readToShow(given.path)
	if err != nil {
		return nil, err
	}
	slice := func(first, last int) []excerpt {
		return []excerpt{excerptOf(given.path, &outline.Symbol{StartLine: max(first, 1), EndLine: min(last, lines.Count())}, lines)}
	}
	isWhole := given.name == "" && !given.hasLines
	switch {
	case given.last != 0 && given.last < given.first:
		return nil, missingFile("the range ends before it starts", target)
	case given.hasLines && (given.first < 1 || given.first > lines.Count()):
		return nil, missingFile(fmt.Sprintf("the file has lines 1-%d", lines.Count()), target)
	case given.last > 0:
		return slice(given.first, given.last), nil
	case isWhole && (r.full || lines.Count() <= longestWholeFile):
		return slice(1, lines.Count()), nil
	}
	records, err := s.outlines(given.path)
	if err != nil {
		return nil, err
	}
	file := &records[0].File
	if file.Hash != hash {
		return nil, missingFile("the file changed while it was read; ask again", target)
	}
	file.Hash = ""
	switch positions := given.pick(file.Symbols); {
	case isWhole && len(file.Symbols) == 0:
		c.available, c.raise = max(c.available, lines.Count()), "--full"
		return slice(1, longestWholeFile), nil
	case isWhole:
		noteGaps(file, c)
		return []excerpt{{Path: given.path, StartLine: 1, EndLine: lines.Count(), Outline: file}}, nil
	case given.hasLines && positions == nil:
		const around = 5
		return slice(given.first-around, given.first+around), nil
	case positions == nil:
		return nil, cmp.Or(unread(file), notInFile(target, given.name, file))
	default:
		found := make([]excerpt, len(positions))
		for i, position := range positions {
			found[i] = excerptOf(given.path, &file.Symbols[position], lines)
		}
		noteGaps(file, c)
		return found, nil
	}
}

func notInFile(target, name string, file *outline.File) error {
	var names []string
	for _, symbol := range file.Symbols {
		names = append(names, symbol.QualifiedName)
	}
	failure := NewFailure(process.NotIndexed, "symbol not indexed", "")
	failure.RejectedTarget, failure.Suggestions = &target, []string{}
	for _, near := range suggest(name, names) {
		failure.Suggestions = append(failure.Suggestions, file.Path+"::"+near)
	}
	return failure
}

func (r *showResult) Rows() render.Rows { return rowsOf(r.Shown).Under("shown") }

func (r *showResult) Text(t *render.Text) {
	for _, shown := range r.Shown {
		if shown.Outline != nil {
			lines := shown.Outline.Text()
			t.Heading("%s: its outline; --full prints it all", lines[0])
			t.Lines(lines[1:])
			continue
		}
		t.Heading("%s", strings.TrimSuffix(fmt.Sprintf("%s:%d-%d: %s", shown.Path, shown.StartLine, shown.EndLine, shown.QualifiedName), ": "))
		lines := source.NewLines(shown.Source)
		for number := shown.StartLine; number <= shown.EndLine; number++ {
			t.Line("%d\t%s", number, lines.Text(number-shown.StartLine+1))
		}
	}
}
