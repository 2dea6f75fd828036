package source

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

func Brief() *command.Command {
	return &command.Command{
		Name: "brief", Operands: "[DIR]", Summary: "Orient a newcomer: packages, frameworks, entry points, tests, and the most used modules and symbols",
		Details: "Modules are ranked by PageRank on the imports outside tests, and symbols by the rank of the modules that use them. " +
			"users counts those modules. The lists share the budget, and omitted counts what was cut.",
		Example: "--format text", Result: new(briefResult), New: command.With[briefOptions],
	}
}

type briefOptions struct {
	budget int
}

func (o *briefOptions) Bind(f command.Flags) {
	f.Budget(&o.budget, 500)
}

type briefResult struct {
	command.Versioned
	Dir           string         `json:"dir"`
	Languages     []portion      `json:"languages"`
	Frameworks    []string       `json:"frameworks"`
	RouteCount    int            `json:"route_count"`
	TemplateCount int            `json:"template_count"`
	Packages      []portion      `json:"packages"`
	EntryPoints   []string       `json:"entry_points"`
	Tests         []portion      `json:"tests"`
	Modules       []used         `json:"modules"`
	Symbols       []used         `json:"symbols"`
	Omitted       map[string]int `json:"omitted"`
	Skipped       view.Skipped   `json:"skipped"`
	view.Assessment
}

// portion is the number of files and lines under one name.
type portion struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
	Lines int    `json:"lines"`
}

func (p portion) String() string { return fmt.Sprintf("%s %d/%d", p.Name, p.Files, p.Lines) }

// portions sums files up by a key, the largest first. A file without one is left out.
func portions(files []*index.Summary, keyOf func(*index.Summary) string) []portion {
	sums := map[string]portion{}
	for _, file := range files {
		if key := keyOf(file); key != "" {
			sums[key] = portion{key, sums[key].Files + 1, sums[key].Lines + file.Lines}
		}
	}
	return lists.OrEmpty(slices.SortedFunc(maps.Values(sums), func(a, b portion) int { return cmp.Or(b.Lines-a.Lines, cmp.Compare(a.Name, b.Name)) }))
}

// packagesOf sums files up by folder. A folder that holds most of the code is split into its subfolders.
func packagesOf(files []*index.Summary, dir string) []portion {
	opened := map[string]bool{dir: true}
	for {
		total := 0
		found := portions(files, func(file *index.Summary) string {
			total += file.Lines
			folder := path.Dir(file.Path)
			for !opened[folder] && !opened[path.Dir(folder)] && folder != "." {
				folder = path.Dir(folder)
			}
			return folder + "/"
		})
		if len(found) == 0 || found[0].Lines*2 <= total || opened[strings.TrimSuffix(found[0].Name, "/")] {
			return found
		}
		opened[strings.TrimSuffix(found[0].Name, "/")] = true
	}
}

// entryPoints lists what packaging declares, then the files that can be run.
func entryPoints(v *view.View, ids []int) []string {
	var declared, runnable []string
	modules := index.Read(v.Index, index.Modules)
	for _, id := range ids {
		file := v.Summary(id)
		if !view.IsPython(id) {
			if slices.Contains(v.Languages.SymbolNames(id), "main") && !hasHeadings(file.Path) {
				runnable = append(runnable, file.Path)
			}
			continue
		}
		// Few modules are one, and decoding them all would take most of the time.
		if raw := modules.Raw(id); !bytes.Contains(raw, []byte(`"is_entry_point":true`)) && !bytes.Contains(raw, []byte(`"entry_point_refs"`)) {
			continue
		}
		for _, entry := range v.Module(id).EntryPoints {
			declared = append(declared, entry.Name+"="+strings.TrimSuffix(file.Name+":"+entry.Symbol, ":"))
		}
		if v.Module(id).EntryPoints == nil {
			runnable = append(runnable, file.Path)
		}
	}
	slices.SortStableFunc(runnable, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return append(declared, runnable...)
}

func hasHeadings(file string) bool {
	return workspace.Language(file) == "markdown" || workspace.Language(file) == "rst"
}

func (o *briefOptions) Run(v *view.View, operands []string) (command.Result, error) {
	dir, err := v.PathInProject(append(operands, "")[0])
	if err == nil {
		err = v.OpenLanguages()
	}
	if err != nil {
		return nil, err
	}
	ids := v.ModuleIDs()
	for id, file := range v.Languages.Files {
		if file.Skipped == "" {
			ids = append(ids, id)
		}
	}
	var all, code, tests []*index.Summary
	var codeIDs []int
	for _, id := range ids {
		file := v.Summary(id)
		if !view.IsWithin(file.Path, dir) {
			continue
		}
		if all = append(all, file); file.Entity == "test" {
			tests = append(tests, file)
		} else if !hasHeadings(file.Path) {
			code, codeIDs = append(code, file), append(codeIDs, id)
		}
	}
	c := view.Completeness{Method: "graph-rank"}
	result := &briefResult{Dir: dir, Packages: packagesOf(code, dir), EntryPoints: entryPoints(v, codeIDs), Omitted: map[string]int{}, Skipped: v.SkippedFiles(&c)}
	result.Languages = portions(all, func(file *index.Summary) string { return workspace.Language(file.Path) })
	result.Tests = portions(tests, func(file *index.Summary) string { return cmp.Or(view.TestFolder(file.Path), path.Dir(file.Path)) + "/" })
	result.Modules, result.Symbols = mostUsed(v, ids, dir)
	result.Frameworks, result.RouteCount, result.TemplateCount = frameworksIn(v, dir), countRoutes(v, dir), countTemplates(v, dir)
	result.fit(o.budget)
	v.CheckAbsentIn(&c, dir)
	result.Assessment = v.Assess(c)
	return result, nil
}

// briefList is one line of the text form.
type briefList struct {
	*command.BudgetedList
	title string
	text  func() string
	// turns is how many rows it takes in a round.
	turns int
}

func listOf[T any](key, title string, turns int, rows *[]T) briefList {
	list := briefList{command.NewBudgetedList(key, rows, func(row T) int { return len(fmt.Sprint(row)) + len(", ") - command.BytesPerRow }), title, nil, turns}
	list.text = func() string {
		texts := make([]string, len(*rows))
		for i, row := range *rows {
			texts[i] = fmt.Sprint(row)
		}
		return strings.Join(texts, ", ")
	}
	return list
}

func (r *briefResult) lists() []briefList {
	return []briefList{
		listOf("languages", "languages (files/lines)", 1, &r.Languages), listOf("packages", "packages", 3, &r.Packages),
		listOf("entry_points", "entry points", 1, &r.EntryPoints), listOf("tests", "tests", 1, &r.Tests),
		listOf("modules", "most used modules (users)", 2, &r.Modules), listOf("symbols", "most used symbols", 2, &r.Symbols),
	}
}

// fit cuts the lists to a number of tokens. They take turns, so that each keeps its first rows.
func (r *briefResult) fit(tokens int) {
	lists, left := r.lists(), tokens*outline.BytesPerToken-len(r.frameworkLine())
	for took := true; took; {
		took = false
		for _, list := range lists {
			for turn := 0; turn < list.turns && list.Kept < len(list.Sizes); turn++ {
				size := list.Sizes[list.Kept]
				if list.Kept == 0 {
					size += len(list.title + ": +00000 more\n")
				}
				if tokens == 0 || size <= left {
					left, list.Kept, took = left-size, list.Kept+1, true
				}
			}
		}
	}
	for _, list := range lists {
		if list.Cut(list.Kept); list.Kept < len(list.Sizes) {
			r.Omitted[list.Key] = len(list.Sizes) - list.Kept
		}
	}
}

// Cut implements command.Cutter.
func (r *briefResult) Cut(limit int) (longest int) {
	for _, list := range r.lists() {
		if rows := len(list.Sizes); rows > limit {
			list.Cut(limit)
			longest, r.Omitted[list.Key] = max(longest, rows+r.Omitted[list.Key]), r.Omitted[list.Key]+rows-limit
		}
	}
	return longest
}

func (r *briefResult) Rows() render.Rows { return command.RowsOf(r.Packages).Under("packages") }

func (r *briefResult) Text(t *render.Text) {
	for _, list := range r.lists() {
		if text, more := list.text(), r.Omitted[list.Key]; text != "" && more > 0 {
			t.Line("%s: %s, +%d more", list.title, text, more)
		} else if text != "" {
			t.Line("%s: %s", list.title, text)
		}
	}
	if line := r.frameworkLine(); line != "" {
		t.Line("%s", line)
	}
}
