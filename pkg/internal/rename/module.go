package rename

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/edit"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/query"
	"codemap/pkg/internal/tool"
	"codemap/pkg/internal/workspace"
)

// modulePlanner renames or moves a module, or a package with all that is in it.
type modulePlanner struct {
	*planner
	target int
	// from and to are paths without an extension.
	from, to string
	made     []FileChange
}

func parentOf(dotted string) string { return dotted[:max(strings.LastIndexByte(dotted, '.'), 0)] }

func isWithin(name, pkg string) bool { return name == pkg || strings.HasPrefix(name, pkg+".") }

func joinNames(a, b string) string { return strings.Trim(a+"."+b, ".") }

// Module plans the renaming of a module.
func Module(project Project, options Options) (*Plan, error) {
	p := &modulePlanner{planner: newPlanner(project, options, "module")}
	var err error
	if p.target, err = p.view.Module(options.Old); err != nil {
		return nil, err
	}
	if strings.Contains(options.Old, "::") || p.view.ModuleNamed(options.Old) < 0 {
		return nil, query.NewFailure(tool.Usage, options.Old+" is a symbol; use codemap-rename symbol, or name its module", "")
	}
	if stubOf := p.view.Record(p.target).StubOf; stubOf != "" {
		p.target = p.view.ModuleNamed(stubOf)
	}
	p.Plan.Old = p.view.Record(p.target).Name
	if p.choosePlace(); len(p.Refusals) == 0 {
		p.moveFiles()
	}
	if len(p.Refusals) > 0 {
		return p.Plan, p.err
	}
	p.rewriteAll(p.view, p.open)
	// A move that keeps the last part renames no variable, and in "import p.p" the variable is the package.
	if parent := parentOf(p.Plan.Old); parent == "" || p.oldName != p.newName && !isWithin(parent, p.oldName) {
		p.checkVariables()
	}
	p.checkImportCalls()
	p.checkLoadedByName()
	p.renameMentions()
	p.renameEntryPoints()
	err = p.inDoctests(func(view query.View, doctests map[string]*doctest) {
		// What cannot be followed in an example is left as an advisory.
		sites, refusals := p.Sites, slices.Clone(p.Refusals)
		p.rewriteAll(view, func(path string) *document {
			if t := doctests[path]; t != nil {
				return t.document
			}
			return nil
		})
		p.Sites, p.Refusals = sites, refusals
	})
	if err != nil {
		return nil, err
	}
	p.applyGates(p.importers())
	p.adviseOnText(p.Plan.Old, p.isNamesake)
	if strings.Contains(p.from, "/") {
		p.adviseOnText(p.from, p.isNamesake)
	}
	p.adviseOnIgnored(p.oldName, func(text string) bool {
		return wordOffsets(text, p.Plan.Old) != nil || wordOffsets(text, "import") != nil
	})
	p.adviseOnPlace()
	p.Files = append(p.Files, p.made...)
	return p.finish(p.prove)
}

// choosePlace works out the new name and path. NEW is a bare name, a dotted one or a path.
func (p *modulePlanner) choosePlace() {
	file := p.view.Path(p.target)
	p.from = strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
	oldParts := strings.ReplaceAll(p.Plan.Old, ".", "/")
	root, isRooted := strings.CutSuffix(p.from, oldParts)
	if strings.Contains(p.Plan.Old, "/") || p.from == "__init__" {
		p.refuse("cannot_edit", "the module has no name of its own, since another has it or it is the project's folder; move it with git mv")
		return
	}
	switch given := p.Options.New; {
	case strings.Contains(given, "/") || workspace.IsPython(given):
		relative, inside := p.tree.Rel(given)
		p.to = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(relative, ".pyi"), ".py"), "/__init__")
		if parent := p.view.ModuleAt(path.Join(path.Dir(p.to), "__init__.py")); parent >= 0 {
			p.Plan.New = p.view.Record(parent).Name + "." + path.Base(p.to)
		} else {
			p.Plan.New = strings.ReplaceAll(strings.TrimPrefix(p.to, root), "/", ".")
		}
		if !inside {
			p.refuse("invalid_name", given+" lies outside the project")
			return
		}
	case !strings.Contains(given, "."):
		p.Plan.New, p.to = joinNames(parentOf(p.Plan.Old), given), path.Join(path.Dir(p.from), given)
	default:
		if p.Plan.New, p.to = given, p.folderOf(given, root, isRooted); p.to == "" {
			p.refuse("invalid_name", "no package of the project could hold "+given+"; give the new path")
			return
		}
	}
	p.oldName, p.newName = lastPart(p.Plan.Old), lastPart(p.Plan.New)
	for part := range strings.SplitSeq(p.Plan.New, ".") {
		if problem := checkName(part); problem != "" && (part == p.newName || !slices.Contains(strings.Split(p.Plan.Old, "."), part)) {
			p.refuse("invalid_name", problem)
		}
	}
	if isWithin(p.Plan.New, p.Plan.Old) || p.newName == "__init__" {
		p.refuse("invalid_name", "a module cannot become itself, a part of itself or a package's __init__")
	}
}

// folderOf returns the path for a dotted name: below the nearest package that exists, or else below the old module's root.
func (p *modulePlanner) folderOf(dotted, root string, isRooted bool) string {
	for parent := parentOf(dotted); parent != ""; parent = parentOf(parent) {
		if module := p.view.ModuleNamed(parent); module >= 0 {
			if file := p.view.Path(module); strings.HasPrefix(path.Base(file), "__init__.") {
				return path.Join(path.Dir(file), strings.ReplaceAll(dotted[len(parent)+1:], ".", "/"))
			}
			return ""
		}
	}
	if !isRooted {
		return ""
	}
	return root + strings.ReplaceAll(dotted, ".", "/")
}

func (p *planner) exists(name string) bool {
	_, err := p.tree.Root().Lstat(name)
	return err == nil
}

func (p *modulePlanner) moveFiles() {
	for _, taken := range []string{p.to, p.to + ".py", p.to + ".pyi"} {
		if p.exists(taken) {
			p.refuse("name_taken", p.Plan.New+" is taken", Remark{taken, 1, "exists", ""})
		}
	}
	if top, _, _ := strings.Cut(p.Plan.New, "."); stdlib.Has(top) && !slices.Contains(loadedByName, top) && !isWithin(p.Plan.Old, top) && p.view.ModuleNamed(top) < 0 {
		p.refuse("name_taken", top+" is taken", Remark{p.view.Path(p.target), 1, "would clash with a module of the standard library", ""})
	}
	if parent := p.view.ModuleNamed(parentOf(p.Plan.New)); parent >= 0 {
		for _, other := range p.view.Lookup(parent, p.newName) {
			if other.Module != p.target {
				p.refuse("name_taken", p.Plan.New+" is taken", p.remark(p.view.Path(other.Module), p.view.Usage(other).Line, "has the name"))
			}
		}
	}
	files := slices.DeleteFunc([]string{p.from + ".py", p.from + ".pyi"}, func(file string) bool { return !p.exists(file) })
	if strings.HasPrefix(p.view.Path(p.target), p.from+"/") {
		files, p.dirModes = nil, map[string]fs.FileMode{}
		p.err = fs.WalkDir(p.tree.Root().FS(), p.from, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Name() == "__pycache__":
				return fs.SkipDir
			case entry.Name() == ".git":
				p.refuse("cannot_edit", "the package holds another repository; move it with git mv", Remark{file, 1, "", ""})
				return fs.SkipAll
			case entry.IsDir():
				return p.keepMode(file, entry)
			default:
				files = append(files, file)
			}
			return err
		})
	}
	for _, file := range files {
		p.open(file).newPath = p.to + file[len(p.from):]
	}
	// Each new folder that is part of the name becomes a package.
	for dir, parent := path.Dir(p.to), parentOf(p.Plan.New); parent != "" && !p.exists(dir); dir, parent = path.Dir(dir), parentOf(parent) {
		content := &edit.Content{Data: []byte{}, Mode: p.module(p.target).original.Mode &^ 0o111}
		p.made = append(p.made, FileChange{Path: dir + "/__init__.py", After: digest(content), after: content})
	}
}

// keepMode notes a folder's mode for its new place, and for the old one, which an undo makes again.
func (p *modulePlanner) keepMode(dir string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err == nil {
		mode := info.Mode() &^ fs.ModeDir
		p.dirModes[dir], p.dirModes[p.to+dir[len(p.from):]] = mode, mode
	}
	return err
}

// mapName returns the name that a module will have.
func (p *modulePlanner) mapName(name string) string {
	if isWithin(name, p.Plan.Old) {
		return p.Plan.New + name[len(p.Plan.Old):]
	}
	return name
}

// moved returns the modules of a view that move.
func (p *modulePlanner) moved(view query.View) (modules []int) {
	for module, summary := range view.Summaries() {
		if d := p.documents[summary.Path]; d != nil && d.newPath != "" {
			modules = append(modules, module)
		}
	}
	return modules
}

// importers returns a line of each module that imports what moves, and notes the imports that only may.
func (p *modulePlanner) importers() (lines []Remark) {
	moved, seen := p.moved(p.view), map[int]bool{}
	for _, module := range moved {
		imported := index.Get(p.view.Index(), index.Importers, module)
		for _, site := range imported.Sites {
			if !seen[site.ID] && !slices.Contains(moved, site.ID) {
				seen[site.ID], lines = true, append(lines, p.remark(p.view.Path(site.ID), site.Line, "import"))
			}
		}
		for _, site := range imported.Possible {
			d := p.module(site.ID)
			if possible := d.site("import", d.lines.Start(site.Line)); !slices.Contains(p.Plan.Possible, possible) {
				p.Plan.Possible = append(p.Plan.Possible, possible)
			}
			if at := wordOffsets(d.lines.Text(site.Line), p.oldName); p.Options.Possible == "rename" && at != nil {
				p.refuse("cannot_edit", "an import that does not bind cannot be followed to the new place; edit it, or give --possible skip", p.remark(d.path, site.Line, "import"))
			}
		}
	}
	return lines
}

// replaceDotted replaces a dotted name in text that leads to the module, given where its last part starts.
func (p *modulePlanner) replaceDotted(role string, d *document, last int) {
	written, end := d.wordAt(last)
	if written != p.oldName {
		return
	}
	start := len(strings.TrimRightFunc(d.text[:last], func(r rune) bool { return r == '.' || isNameRune(r) }))
	if isSibling := parentOf(p.Plan.Old) == parentOf(p.Plan.New); isSibling {
		p.addSite(role, d, last, end, p.newName)
	} else {
		p.addSite(role, d, start, end, p.Plan.New)
	}
}

func (p *modulePlanner) renameMentions() {
	for _, mention := range p.view.Mentions(index.SymbolID{Module: p.target, Position: index.ModuleCode}) {
		d := p.open(mention.File)
		p.replaceDotted("doc", d, d.offset(mention.Line, mention.Column))
	}
}

func (p *modulePlanner) renameEntryPoints() {
	for _, module := range p.moved(p.view) {
		record := p.view.Record(module)
		for _, point := range record.EntryPoints {
			d := p.open(point.File)
			text := d.lines.Text(point.Line)
			offsets := slices.DeleteFunc(wordOffsets(text, record.Name), func(at int) bool {
				return point.Symbol != "" && !strings.HasPrefix(strings.TrimSpace(text[at+len(record.Name):]), ":")
			})
			if len(offsets) == 0 {
				p.refuse("cannot_edit", "an entry point names it, and is not written on one line", p.remark(d.path, point.Line, "config"))
				continue
			}
			start := d.lines.Start(point.Line) + offsets[len(offsets)-1]
			p.addSite("config", d, start, start+len(p.Plan.Old), p.Plan.New)
		}
	}
}

func (p *modulePlanner) prove() error {
	isImport := func(use *index.Use) bool { return use.Role == facts.Imports }
	return p.withProof(p.view.Name, isImport, func(x *proof) {
		if name := x.after.Record(x.moduleAfter(p.target)).Name; name != p.Plan.New {
			p.refuse("invalid_name", "in that place the module would be named "+name)
		}
		p.checkImports(x)
		p.checkCycles(x)
		x.checkFixtures()
		x.checkCollected()
	})
}

// checkImports proves that each module loads and runs the modules that it does now.
func (p *modulePlanner) checkImports(x *proof) {
	lines := func(view query.View, module int, rename func(string) string) map[string]int {
		targets := map[string]int{}
		for _, edge := range index.Get(view.Index(), index.Imports, module) {
			if edge.ID >= 0 && edge.ID < len(view.Summaries()) && !edge.Package {
				targets[rename(view.Path(edge.ID))] = edge.Line
			} else if !edge.Package && edge.Group != "internal" && edge.ID >= 0 {
				targets[edge.Module] = edge.Line
			}
		}
		for _, spawn := range index.Get(view.Index(), index.Wirings, module).Spawns {
			if spawn.Kind == facts.RunsModule {
				targets["python -m "+rename(view.Path(spawn.Target.Module))] = spawn.Line
			}
		}
		return targets
	}
	for module := range p.view.Summaries() {
		after := lines(x.after, x.moduleAfter(module), func(path string) string { return path })
		for target, number := range lines(p.view, module, p.pathAfter) {
			if after[target] == 0 && (target != p.pathAfter(p.view.Path(p.target)) || !p.importsNamesake(module, number)) {
				p.refuse("would_rebind", rebinds, p.remark(p.view.Path(module), number, "would no longer reach "+target))
			}
		}
	}
}

// importsNamesake reports whether a line's "from p import a" means a symbol that p has in the place of its submodule.
func (p *modulePlanner) importsNamesake(module, number int) bool {
	d, parent := p.module(module), p.view.ModuleNamed(parentOf(p.Plan.Old))
	return parent >= 0 && p.view.Lookup(parent, p.oldName) != nil && slices.ContainsFunc(d.occurrences(p.oldName), func(o occurrence) bool {
		return o.parent().Kind == syntax.Alias && o.statement().Kind == syntax.ImportFrom && d.lineOf(o.statement().Start) == number && !d.renames(o)
	})
}
