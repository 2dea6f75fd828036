package view

import (
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
)

// CutColumn splits a target of the form "file.py:line:column".
func CutColumn(target string) (file string, line, column int, ok bool) {
	colon := strings.LastIndexByte(target, ':')
	column, err := strconv.Atoi(target[colon+1:])
	if colon <= 0 || err != nil {
		return "", 0, 0, false
	}
	file, line, ok = CutLine(target[:colon])
	return file, line, column, ok
}

// Meaning is what a name in the code stands for.
type Meaning struct {
	Name string // as written; "" if there is no name
	// Symbols holds what the name itself is resolved to. Overrides and the values of a variable are left out.
	Symbols []index.SymbolID
	// Possible holds the symbols that it may mean, if its receiver is unknown.
	Possible []index.SymbolID
	Outside  []string
}

// MeaningAt looks up the name that covers a column, which counts bytes from 1.
func (v *View) MeaningAt(module, line, column int) (m Meaning) {
	lines := v.File(module).Lines
	if lines == nil || line < 1 || line > lines.Count() {
		return m
	}
	name, start := source.NameAt(lines.Text(line), column-1)
	var overrides []index.SymbolID
	m.Name = name
	for _, group := range v.groupsAt(module, line, start+1, name) {
		m.Outside = append(m.Outside, group.Outside...)
		for target := range v.Index.Targets(group) {
			switch {
			case target.How < facts.ByOverride:
				m.Symbols = append(m.Symbols, target.SymbolID)
			case target.How == facts.ByOverride:
				overrides = append(overrides, target.SymbolID)
			case target.How == facts.Possibly:
				m.Possible = append(m.Possible, target.SymbolID)
			}
		}
	}
	if m.Symbols == nil && m.Outside == nil { // only subclasses define it
		m.Symbols = overrides
	}
	m.Symbols, m.Outside = slices.Compact(m.Symbols), lists.SortedSet(m.Outside)
	return m
}

// groupsAt returns the groups with a use of a name that starts at a column.
func (v *View) groupsAt(module, line, column int, name string) (groups []*index.Group) {
	if name == "" {
		return nil
	}
	numbers := slices.Clone(v.Usage(ModuleCode(module)).Uses)
	for position, symbol := range v.Module(module).Symbols {
		if Encloses(&symbol, line) || symbol.Type == facts.Variable && symbol.Name == name {
			id, _ := v.SymbolNamed(module, symbol.QualifiedName)
			numbers = slices.Concat(numbers, v.Usage(id).Uses, v.Usage(index.SymbolID{Module: module, Position: position}).Uses)
		}
	}
	for _, number := range lists.SortedSet(numbers) {
		group := v.Group(number)
		if group.Name != name && !strings.HasSuffix(group.Name, name) { // a private name is stored mangled
			continue
		}
		for use := range group.Uses {
			if use.Owner.Module == module && use.Line == line && use.Column == column {
				groups = append(groups, group)
			}
			if use.Owner.Module > module {
				break
			}
		}
	}
	return groups
}

// symbolsAtColumn resolves "path:line:column". If the name there is a module's or a library's, the failure has it in Meant.
func (v *View) symbolsAtColumn(target string, module, line, column int) ([]index.SymbolID, error) {
	m := v.MeaningAt(module, line, column)
	if m.Symbols != nil {
		return m.Symbols, nil
	}
	failure := NewFailure(process.Failed, "no symbol of the project is named at that place", "")
	failure.RejectedTarget, failure.Meant = &target, v.moduleNamedAt(module, line, column)
	switch {
	case len(m.Outside) > 0 || failure.Meant != "":
		failure.Meant = append(m.Outside, failure.Meant)[0]
		failure.Detail = "that is " + failure.Meant
	case m.Possible != nil:
		failure = Ambiguous(target, v.QNames(m.Possible))
		failure.Detail = "the type of the receiver of " + m.Name + " is not known"
	case m.Name != "":
		failure.Detail = m.Name + " is a local name, a keyword or a builtin, or could not be resolved"
		fallthrough
	default:
		failure.Fix = "without the column, it means the definition around the line"
	}
	return nil, failure
}

// moduleNamedAt returns the module that a name stands for, among those that its file imports, or "".
func (v *View) moduleNamedAt(module, line, column int) string {
	if v.File(module).Lines == nil || line < 1 || line > v.File(module).Lines.Count() {
		return ""
	}
	name, start := source.NameAt(v.File(module).Lines.Text(line), column-1)
	for _, edge := range index.Get(v.Index, index.Imports, module) {
		if edge.Line == line && name != "" && strings.HasSuffix("."+edge.Module, "."+name) {
			return edge.Module
		}
		for _, id := range v.FindModule(edge.Module, false) {
			for use := range index.UnpackGroup(index.Get(v.Index, index.ModuleUses, id)).Uses {
				if use.Owner.Module == module && use.Line == line && use.Column == start+1 {
					return edge.Module
				}
			}
		}
	}
	return ""
}
