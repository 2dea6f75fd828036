package breakage

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// lostMember is the kind of a subscript that names a member which an enumeration no longer has.
const lostMember index.DanglingKind = "member"

// addLostFields reports the uses of a removed field that are not plain reads, and so need it although they look like writes or data:
//
//	Item(size=1), replace(item, size=2), self.count += 1, Color["RED"]
func (b *finder) addLostFields(file *File) {
	if file.NewModule < 0 {
		return
	}
	for _, id := range file.Removed {
		qualified := b.Before.QualifiedName(id)
		classes := b.After.Lookup(file.NewModule, pyname.Parent(qualified))
		if len(classes) != 1 || !b.Before.IsVariable(id) {
			continue
		}
		gone := removal{finder: b, id: id, name: pyname.Last(qualified), module: file.NewModule}
		for _, site := range b.Before.SitesOf(id) {
			if site.Target.How <= facts.ByString && site.Name != "" && site.Role != facts.Reads && site.Role != facts.Calls {
				gone.judgeField(site, classes[0])
			}
		}
		gone.addShiftedCalls(classes[0])
	}
}

func (r *removal) judgeField(site view.Site, class index.SymbolID) {
	earlier := r.codeOf(r.Before, site.Owner.Module)
	if earlier == nil {
		return
	}
	path, outside := earlier.pathAt(site.Line, site.Column), r.After.Usage(class).Outside
	for path.node().Kind == syntax.Text {
		path = path.up()
	}
	kind, isCertain := index.MissingAttribute, false
	switch n := path.node(); {
	case n.Kind == syntax.Keyword:
		// A library's base may ignore a keyword that it does not know.
		kind, isCertain = index.MismatchedCall, outside == nil && r.hasGeneratedInit(class) && earlier.Name(path.up().node().First) == pyname.Last(r.After.QualifiedName(class))
	case n.Kind == syntax.Attribute && path.up().node().Kind == syntax.AugAssign:
		isCertain = true
	case n.IsString() && n.Field == syntax.Index && slices.ContainsFunc(outside, func(base string) bool { return strings.HasPrefix(base, "enum.") }):
		kind, isCertain = lostMember, true
	default:
		return
	}
	if left, ok := r.leftover(site); ok {
		r.add(danglingAt(left, kind, !isCertain || !r.isLacked()), usedGone+r.Before.QName(r.id)+", which is gone")
	}
}

// hasGeneratedInit reports whether a decorator makes the constructor of a class from its fields.
func (b *finder) hasGeneratedInit(class index.SymbolID) bool {
	c := b.codeOf(b.After, class.Module)
	for _, statement := range c.definitionsOf(b.After.QualifiedName(class)) {
		for decorator := range statement.Children(syntax.Decorators) {
			if slices.Contains(frameworks.FieldDecorators, c.Name(cmp.Or(decorator.Child(syntax.Func), decorator))) {
				return b.After.MembersOf(class, "__init__") == nil
			}
		}
	}
	return false
}

// addShiftedCalls doubts the old calls that gave the removed field by position. That value now goes to another field, or to none.
func (r *removal) addShiftedCalls(class index.SymbolID) {
	earlier := r.codeOf(r.Before, r.id.Module)
	statements := earlier.definitionsOf(r.After.QualifiedName(class))
	if len(statements) != 1 || !r.hasGeneratedInit(class) {
		return
	}
	fields := slices.DeleteFunc(slices.Collect(statements[0].Children(syntax.Body)), func(n *syntax.Node) bool {
		return n.Kind != syntax.AnnAssign || strings.Contains(earlier.Text(n.Child(syntax.Annotation)), "ClassVar")
	})
	position := slices.IndexFunc(fields, func(n *syntax.Node) bool { return earlier.IsName(n.First, r.name) })
	// If another field has taken its place, it was only renamed.
	if now := r.codeOf(r.After, class.Module).definitionsOf(r.After.QualifiedName(class)); position < 0 || len(now) != 1 || countFields(now[0]) >= countFields(statements[0]) {
		return
	}
	for _, site := range instantiations(r.After, class) {
		if c := r.codeOf(r.After, site.Owner.Module); c != nil && r.isOldLine(site.Owner.Module, site.Line) && c.Argument(c.pathAt(site.Line, site.Column).up().node(), position, "") != nil {
			r.add(danglingAt(site, index.MismatchedCall, true), "it may pass "+r.Before.QName(r.id)+" by position, and that is gone")
		}
	}
}

func countFields(class *syntax.Node) (count int) {
	for n := range class.Children(syntax.Body) {
		if n.Kind == syntax.AnnAssign {
			count++
		}
	}
	return count
}
