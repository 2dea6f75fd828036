package breakage

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// addRebound handles the changes that leave a function's own header as it was, or that leave it without one.
func (b *finder) addRebound(file *File) {
	before, after := b.codeOf(b.Before, file.OldModule), b.codeOf(b.After, file.NewModule)
	if before == nil || after == nil || after.Err != nil {
		return
	}
	for _, id := range file.Changed {
		name := b.After.QualifiedName(id)
		now, earlier := after.shapeOf(name), before.shapeOf(name)
		switch {
		case now == nil && after.assigned(name) != "" && after.assigned(name) != before.assigned(name) && (earlier != nil || before.assigned(name) != ""):
			b.doubtSites(id, "is assigned another value, whose signature is not known", func(site view.Site, _ nodePath) bool { return site.Role == facts.Calls })
		case now == nil:
		case now.binding == property && !after.hasSetter(name) && (before.hasSetter(name) || earlier == nil && before.assigned(name) != ""):
			b.addWrites(id)
		case earlier != nil && now.inner != earlier.inner:
			b.doubtSites(id, "wraps what it decorates in another way", func(_ view.Site, path nodePath) bool {
				return path.node().Field == syntax.Decorators || path.node().Field == syntax.Func && path.up().node().Field == syntax.Decorators
			})
		}
	}
}

// doubtSites lists the earlier lines that name a symbol, and pass a test.
func (b *finder) doubtSites(id index.SymbolID, reason string, passes func(view.Site, nodePath) bool) {
	var d doubts
	for _, site := range b.After.SitesOf(id) {
		code := b.codeOf(b.After, site.Owner.Module)
		if code != nil && site.Target.How <= facts.ByType && b.isOldLine(site.Owner.Module, site.Line) && passes(site, code.pathAt(site.Line, site.Column)) {
			d.add(site, notFollowed, b.After.QName(id)+" "+reason)
		}
	}
	b.addDoubts(&d, b.After.QName(id))
}

// addWrites reports the assignments to a property that has no setter now.
func (b *finder) addWrites(id index.SymbolID) {
	var d doubts
	reason, usage := b.After.QName(id)+" can no longer be set", b.After.Usage(id)
	for _, site := range b.After.SitesOf(id) {
		switch {
		case site.Role != facts.Writes || site.Name == "" || !b.isOldLine(site.Owner.Module, site.Line):
		case site.Target.How == facts.BySelf || site.Target.How == facts.ByType:
			b.add(danglingAt(site, wrongAccess, usage.Children != nil || b.addsWord("setter", "__setattr__", "__set__")), reason)
		default:
			d.add(site, wrongAccess, reason)
		}
	}
	b.addDoubts(&d, b.After.QName(id))
}

func (c *code) hasSetter(name string) bool {
	return slices.ContainsFunc(c.definitionsOf(name), func(def *syntax.Node) bool {
		return slices.ContainsFunc(slices.Collect(def.Children(syntax.Decorators)), func(d *syntax.Node) bool { return c.Name(d) == "setter" })
	})
}

// assigned returns the digest of what the statements of a module or class assign to a qualified name, or "" if none does.
func (c *code) assigned(name string) (digest string) {
	if c == nil {
		return ""
	}
	scopes := []*syntax.Node{c.Root}
	if holder := pyname.Parent(name); holder != "" {
		scopes = c.definitionsOf(holder)
	}
	for _, scope := range scopes {
		for statement := range scope.Children(syntax.Body) {
			if value := statement.Child(syntax.Value); value != nil && (statement.Kind == syntax.Assign || statement.Kind == syntax.AnnAssign) && c.IsName(statement.First, pyname.Last(name)) {
				digest += c.digest(value)
			}
		}
	}
	return digest
}
