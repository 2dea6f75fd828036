package rename

import (
	"regexp"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/python/syntax"
)

// variable is the old name in one scope. The index follows only the values that are the project's symbols,
// so a plan may rename some of its bindings and leave the others.
type variable struct {
	*document
	scope           *syntax.Node
	bindings, reads []occurrence
}

// checkVariables refuses edits that would part a read from a binding that may give it its value.
func (p *planner) checkVariables() {
	for _, d := range p.editedCode() {
		var scopes []*syntax.Node
		for _, o := range d.occurrences(p.oldName) {
			if o.binds() && !slices.Contains(scopes, o.scopes()[0]) {
				scopes = append(scopes, o.scopes()[0])
			}
		}
		for _, scope := range scopes {
			if v := d.variableIn(scope, p.oldName); slices.ContainsFunc(v.bindings, d.renames) {
				p.checkVariable(v)
			}
		}
	}
}

func (d *document) renames(o occurrence) bool { return d.isEdited(int(o.NameStart)) }

func (d *document) variableIn(scope *syntax.Node, name string) *variable {
	v := &variable{document: d, scope: scope}
	for _, o := range d.readsOf(scope, name) {
		switch {
		case scope.Kind == syntax.ClassDef && o.scopes()[0] != scope:
		case o.binds():
			v.bindings = append(v.bindings, o)
		case o.Kind == syntax.Name:
			v.reads = append(v.reads, o)
		}
	}
	return v
}

func (p *planner) checkVariable(v *variable) {
	at := func(o occurrence, reason string) Remark { return p.remark(v.path, v.lineOf(o.NameStart), reason) }
	checkAlike := func(all []occurrence) {
		renamed := slices.IndexFunc(all, v.renames)
		for _, o := range all {
			if renamed >= 0 && !v.renames(o) && !p.exempt[line{v.path, v.lineOf(o.NameStart)}] {
				p.refuse("would_rebind", "a variable with the name may also hold something else; give the two different names first",
					at(all[renamed], "would be renamed"), at(o, "would keep the name"))
			}
		}
	}
	last, isBoundLast := v.reaching([]*syntax.Node{v.scope, nil}, v.scope.End)
	if v.scope.Kind == syntax.Module || v.scope.Kind == syntax.ClassDef {
		checkAlike(last) // which is what other code gets as the attribute
	}
	hasFallback := v.scope.Kind == syntax.Module && (stdlib.IsBuiltin(p.oldName) || p.hasOutsideStar(v.document))
	for _, read := range v.reads {
		sources, isBound := v.reaching(append(slices.Clip(read.above[slices.Index(read.above, v.scope):]), read.Node), read.Start)
		if slices.ContainsFunc(read.scopes(), func(n *syntax.Node) bool {
			return n.Start > v.scope.Start && (n.IsFunction() || n.Kind == syntax.Lambda)
		}) {
			sources, isBound = last, isBound || isBoundLast // it runs later
		}
		if checkAlike(append(slices.Clip(sources), read)); hasFallback && !isBound && v.renames(read) {
			p.stop("would_rebind", "it is not always bound, and the name may then mean a builtin or come from a star import", at(read, "would be renamed"))
		}
	}
}

// reaching returns the bindings that may hold at an offset, and whether one surely does.
// path leads from the scope down to the place; it ends in nil for the end of the scope.
func (v *variable) reaching(path []*syntax.Node, offset uint32) (sources []occurrence, isBound bool) {
	var from uint32
	for i, owner := range path[:len(path)-1] {
		field := syntax.Body
		if path[i+1] != nil {
			field = path[i+1].Field
		}
		for statement := range owner.Children(field) {
			if field != syntax.Handlers && statement.End <= offset && v.isAlwaysBoundBy(statement) {
				from, isBound = statement.Start, true
			}
		}
	}
	for _, o := range v.bindings {
		// A function with "global" or "nonlocal" may run at any time.
		if o.scopes()[0] != v.scope || o.Start >= from && o.boundAt() <= offset {
			sources = append(sources, o)
		}
	}
	return sources, isBound
}

func (v *variable) isAlwaysBoundBy(n *syntax.Node) bool {
	in := func(owner *syntax.Node, field syntax.Field) bool {
		return slices.ContainsFunc(slices.Collect(owner.Children(field)), v.isAlwaysBoundBy)
	}
	switch n.Kind {
	case syntax.If:
		return in(n, syntax.Body) && in(n, syntax.OrElse)
	case syntax.Try, syntax.TryStar:
		escapes := slices.ContainsFunc(slices.Collect(n.Children(syntax.Handlers)), func(handler *syntax.Node) bool { return !in(handler, syntax.Body) })
		return (in(n, syntax.Body) || in(n, syntax.OrElse)) && !escapes
	case syntax.With:
		return in(n, syntax.Body)
	case syntax.Raise:
		return true // nothing after it runs
	}
	return isPlainBinding(n) && slices.ContainsFunc(v.bindings, func(o occurrence) bool { return o.statement() == n && o.scopes()[0] == v.scope && o.Kind != syntax.Arg })
}

// isPlainBinding reports whether a statement binds its names once, as it ends.
func isPlainBinding(n *syntax.Node) bool {
	return n.IsFunction() || n.Kind == syntax.AnnAssign && n.Child(syntax.Value) != nil ||
		slices.Contains([]syntax.Kind{syntax.Assign, syntax.ClassDef, syntax.Import, syntax.ImportFrom}, n.Kind)
}

// boundAt returns the offset from which a binding holds.
func (o occurrence) boundAt() uint32 {
	if statement := o.statement(); o.Kind != syntax.Arg && isPlainBinding(statement) {
		return statement.End
	}
	return o.NameEnd
}

// hasOutsideStar reports whether a file has a star import whose names are not known.
func (p *planner) hasOutsideStar(d *document) bool {
	module := p.view.ModuleAt(d.path)
	return module >= 0 && p.view.Module(module).HasStarImports && slices.ContainsFunc(index.Get(p.view.Index, index.Imports, module), func(edge index.Edge) bool {
		return edge.Group != "internal" && starImport.MatchString(d.lines.Text(edge.Line))
	})
}

var starImport = regexp.MustCompile(`\bimport\s*\*`)
