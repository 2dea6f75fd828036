// Package source has the queries that find and read code in any language: outline, show, find, search, brief and the symbol lists.
package source

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// longestWholeFile is the number of lines above which a file is shown as its outline.
const longestWholeFile = 300

func Show() *command.Command {
	return &command.Command{
		Name: "show", Guesses: []string{"source", "read", "cat"}, Operands: "TARGET...", Summary: "Print numbered source: a symbol, a heading, some lines or a file",
		Details: "A target is a symbol or heading, PATH::NAME, PATH:10-40, PATH:LINE for whatever encloses that line, a file or a module. " +
			"A file of more than 300 lines comes as its outline. A target with a path needs no index. " +
			"What the project does not define is looked for in its installed libraries, and has the key library.",
		Example: "Cart.total shop/money.py:1-3 --format text", Result: new(showResult), Indexless: true, TakesDraft: true, New: command.With[showOptions],
	}
}

type showOptions struct {
	full bool
}

func (o *showOptions) Bind(f command.Flags) {
	f.Switch(&o.full, "full", "print a large file whole")
}

type showResult struct {
	command.Versioned
	Shown []excerpt `json:"shown"`
	rejections
	view.Assessment
}

type excerpt struct {
	Target        string `json:"target"`
	Path          string `json:"path"`
	QualifiedName string `json:"qualified_name,omitempty"`
	StartLine     int    `json:"start_line"`
	EndLine       int    `json:"end_line"`
	// Source is empty where Outline stands for it.
	Source  string           `json:"source"`
	Outline *outline.File    `json:"outline,omitempty"`
	Library *outline.Library `json:"library,omitempty"`
}

func markExcerpts(found []excerpt, library *outline.Library) []excerpt {
	for i := range found {
		found[i].Library = library
	}
	return found
}

func (o *showOptions) Run(v *view.View, operands []string) (command.Result, error) {
	if err := v.OpenTree(); err != nil {
		return nil, err
	}
	var c view.Completeness
	result := new(showResult)
	for _, target := range operands {
		excerpts, err := findExcerpts(v, target, o, &c)
		if err != nil && (len(operands) == 1 || result.reject(err) != nil) {
			return nil, err
		}
		for _, found := range excerpts {
			found.Target = target
			result.Shown = append(result.Shown, found)
		}
	}
	result.Shown, result.Assessment = lists.OrEmpty(result.Shown), result.coverLive(c)
	return result, nil
}

// nameAtColumn turns "path:line:column" into the name at that place. If that is no symbol, the target stays, and means the definition around it.
func nameAtColumn(v *view.View, target string) (string, error) {
	if _, _, _, hasColumn := view.CutColumn(target); !hasColumn {
		return target, nil
	}
	if err := v.Open(); err != nil {
		return "", err
	}
	id, err := v.SymbolTarget(target)
	if err == nil {
		return v.Path(id.Module) + "::" + v.QualifiedName(id), nil
	}
	if meant := view.AsFailure(err).Meant; meant != "" && (v.ModuleNamed(meant) >= 0 || view.IsThirdParty(meant) && v.HasEnvironment()) {
		return meant, nil
	}
	return target, nil
}

func findExcerpts(v *view.View, target string, o *showOptions, c *view.Completeness) ([]excerpt, error) {
	target, err := nameAtColumn(v, target)
	if err != nil {
		return nil, err
	}
	for _, given := range []view.FileTarget{{Path: target}, view.ParseFileTarget(target)} {
		file, info := v.FindPath(given.Path)
		if info == nil || info.IsDir() {
			continue
		}
		given.Path = file
		found, err := fileExcerpts(v, target, given, o, c)
		library := v.LibraryOf(file)
		// The index also knows a module's attributes, inherited members and re-exports.
		if err == nil || view.AsFailure(err).Code() != process.NotIndexed || !workspace.MayBePython(file) || filepath.IsAbs(file) && library == nil {
			return markExcerpts(found, library), err
		}
		if library != nil && v.Open() == nil {
			return libraryExcerpts(v, target, err, o, c)
		}
		break
	}
	if given := view.ParseFileTarget(target); given.Last > 0 {
		return nil, view.RejectFile("no such file", given.Path)
	}
	if err := v.Open(); err != nil {
		return nil, err
	}
	if modules := v.FindModule(target, false); len(modules) == 1 && v.Summary(modules[0]).Name == target {
		return fileExcerpts(v, target, view.FileTarget{Path: v.Path(modules[0])}, o, c)
	}
	id, _, err := v.ResolveInAnyLanguage(target)
	if err != nil {
		return libraryExcerpts(v, target, err, o, c)
	}
	given, lines := view.FileTarget{Path: v.Path(id.Module), Name: v.QualifiedName(id)}, v.File(id.Module).Lines
	if id.Position == index.ModuleCode {
		given.Name = ""
	}
	if lines == nil || given.Name == "" {
		return fileExcerpts(v, target, given, o, c)
	}
	var found []excerpt
	for _, symbol := range v.OutlineOf(id.Module) {
		if symbol.QualifiedName == given.Name {
			found = append(found, excerptOf(given.Path, &symbol, lines))
		}
	}
	return found, nil
}

func excerptOf(file string, symbol *outline.Symbol, lines *source.Lines) excerpt {
	return excerpt{Path: file, QualifiedName: symbol.QualifiedName, StartLine: symbol.First(), EndLine: symbol.EndLine, Source: lines.Slice(symbol.First(), symbol.EndLine)}
}

// readToShow returns a file's lines, and the hash that its outline must have.
func readToShow(v *view.View, file string) (*source.Lines, string, error) {
	if err := v.Confine(file); err != nil {
		return nil, "", err
	}
	place := v.Tree.Abs(file)
	if info, err := os.Stat(place); err == nil && (!info.Mode().IsRegular() || info.Size() > outline.MaxSize) {
		return nil, "", view.RejectFile("not a regular file of at most 8 MiB", file)
	}
	content, err := os.ReadFile(place)
	if err != nil {
		return nil, "", view.RejectFile(workspace.Cause(err).Error(), file)
	}
	text, skipped := outline.Decode(file, content)
	if skipped != "" {
		return nil, "", view.RejectFile("the file is "+skipped, file)
	}
	return source.NewLines(text), outline.HashText(content), nil
}

func fileExcerpts(v *view.View, target string, given view.FileTarget, o *showOptions, c *view.Completeness) ([]excerpt, error) {
	lines, hash, err := readToShow(v, given.Path)
	if err != nil {
		return nil, err
	}
	slice := func(first, last int) []excerpt {
		return []excerpt{excerptOf(given.Path, &outline.Symbol{StartLine: max(first, 1), EndLine: min(last, lines.Count())}, lines)}
	}
	isWhole := given.Name == "" && !given.HasLines
	switch {
	case given.Last != 0 && given.Last < given.First:
		return nil, view.RejectFile("the range ends before it starts", target)
	case given.HasLines && (given.First < 1 || given.First > lines.Count()):
		return nil, view.RejectFile(fmt.Sprintf("the file has lines 1-%d", lines.Count()), target)
	case given.Last > 0:
		return slice(given.First, given.Last), nil
	case isWhole && (o.full || lines.Count() <= longestWholeFile):
		return slice(1, lines.Count()), nil
	}
	records, err := liveOutlines(v, given.Path)
	if err != nil {
		return nil, err
	}
	file := &records[0].File
	if file.Hash != hash {
		return nil, view.RejectFile("the file changed while it was read; ask again", target)
	}
	file.Hash = ""
	switch positions := given.Pick(file.Symbols); {
	case isWhole && len(file.Symbols) == 0:
		c.TotalAvailable, c.ShowAllFlag = max(c.TotalAvailable, lines.Count()), "--full"
		return slice(1, longestWholeFile), nil
	case isWhole:
		noteGaps(file, c)
		return []excerpt{{Path: given.Path, StartLine: 1, EndLine: lines.Count(), Outline: file}}, nil
	case given.HasLines && positions == nil:
		const around = 5
		return slice(given.First-around, given.First+around), nil
	case positions == nil:
		return nil, cmp.Or(view.RequireOutline(file), view.NotInFile(target, given.Name, file))
	default:
		found := make([]excerpt, len(positions))
		for i, position := range positions {
			found[i] = excerptOf(given.Path, &file.Symbols[position], lines)
		}
		noteGaps(file, c)
		return found, nil
	}
}

func (r *showResult) Rows() render.Rows { return command.RowsOf(r.Shown).Under("shown") }

func (r *showResult) Text(t *render.Text) {
	for _, shown := range r.Shown {
		if shown.Outline != nil {
			lines := shown.Outline.Text()
			t.Heading("%s: its outline; --full prints it all%s", lines[0], shown.Library.Mark())
			t.Block(strings.Join(lines[1:], "\n"))
			continue
		}
		t.Heading("%s%s", strings.TrimSuffix(fmt.Sprintf("%s:%d-%d: %s", shown.Path, shown.StartLine, shown.EndLine, shown.QualifiedName), ": "), shown.Library.Mark())
		lines := source.NewLines(shown.Source)
		for number := shown.StartLine; number <= shown.EndLine; number++ {
			t.Verbatim("%d\t%s", number, lines.Text(number-shown.StartLine+1))
		}
	}
}
