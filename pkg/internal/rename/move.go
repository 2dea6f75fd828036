package rename

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"codemap/pkg/internal/journal"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/workspace"
)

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
			p.Plan.New = p.view.Module(parent).Name + "." + path.Base(p.to)
		} else {
			p.Plan.New = strings.ReplaceAll(strings.TrimPrefix(p.to, root), "/", ".")
		}
		if !inside {
			p.refuse("invalid_name", given+" lies outside the project")
			return
		}
	case !strings.Contains(given, "."):
		p.Plan.New, p.to = joinNames(pyname.Parent(p.Plan.Old), given), path.Join(path.Dir(p.from), given)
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
	if pyname.IsIn(p.Plan.New, p.Plan.Old) || p.newName == "__init__" {
		p.refuse("invalid_name", "a module cannot become itself, a part of itself or a package's __init__")
	}
}

// folderOf returns the path for a dotted name: below the nearest package that exists, or else below the old module's root.
func (p *modulePlanner) folderOf(dotted, root string, isRooted bool) string {
	for parent := pyname.Parent(dotted); parent != ""; parent = pyname.Parent(parent) {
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
	if top, _, _ := strings.Cut(p.Plan.New, "."); stdlib.Has(top) && !frameworks.IsLoadedByName(top) && !pyname.IsIn(p.Plan.Old, top) && p.view.ModuleNamed(top) < 0 {
		p.refuse("name_taken", top+" is taken", Remark{p.view.Path(p.target), 1, "would clash with a module of the standard library", ""})
	}
	if parent := p.view.ModuleNamed(pyname.Parent(p.Plan.New)); parent >= 0 {
		for _, other := range p.view.Lookup(parent, p.newName) {
			if other.Module != p.target {
				p.refuse("name_taken", p.Plan.New+" is taken", p.remark(p.view.Path(other.Module), p.view.Usage(other).Line, "has the name"))
			}
		}
	}
	files := slices.DeleteFunc([]string{p.from + ".py", p.from + ".pyi"}, func(file string) bool { return !p.exists(file) })
	git, isPackage := readTracking(p.tree), strings.HasPrefix(p.view.Path(p.target), p.from+"/")
	if isPackage {
		p.dirModes = map[string]fs.FileMode{}
		files, p.err = p.filesBelow(p.from, git)
	}
	var moves []journal.Move
	for _, file := range files {
		moves = append(moves, journal.Move{From: file, To: p.to + file[len(p.from):]})
		p.open(file).newPath = p.to + file[len(p.from):]
	}
	// Each new folder that is part of the name becomes a package.
	for dir, parent := path.Dir(p.to), pyname.Parent(p.Plan.New); parent != "" && !p.exists(dir); dir, parent = path.Dir(dir), pyname.Parent(parent) {
		content := &journal.Content{Data: []byte{}, Mode: p.module(p.target).original.Mode &^ 0o111}
		p.made = append(p.made, FileChange{Path: dir + "/__init__.py", After: content.SHA256(), after: content})
		moves = append(moves, journal.Move{To: dir + "/__init__.py"})
	}
	p.checkTracking(git, moves, isPackage)
}

// filesBelow returns the files of a package's folder. It leaves out the bytecode that Python has cached.
func (p *modulePlanner) filesBelow(dir string, git *tracking) (files []string, err error) {
	info, err := p.tree.Root().Lstat(dir)
	if err != nil {
		return nil, err
	}
	// The old place needs its mode too, since an undo makes it again.
	mode := info.Mode() &^ fs.ModeDir
	p.dirModes[dir], p.dirModes[p.to+dir[len(p.from):]] = mode, mode
	entries, err := journal.ReadDir(p.tree, dir)
	if len(entries) == 0 && path.Base(dir) != "__pycache__" {
		p.Advisories = append(p.Advisories, Remark{dir, 1, "an empty folder does not move", ""})
	}
	for _, entry := range entries {
		switch file := dir + "/" + entry.Name(); {
		case entry.Name() == ".git":
			p.refuse("cannot_edit", "the package holds another repository; move it with git mv", Remark{file, 1, "", ""})
		case entry.IsDir():
			below, err := p.filesBelow(file, git)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case workspace.IsPython(file) && !utf8.ValidString(file): // an overlay cannot name it, so nothing would be proven
			p.refuse("cannot_edit", "the path of a Python file is not UTF-8; rename that first", Remark{file, 1, "would move", ""})
		case path.Base(dir) != "__pycache__" || path.Ext(file) != ".pyc" || git.tracks(file):
			files = append(files, file)
		}
	}
	return files, err
}
