package mocks

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// follower collects the assertions about one mock.
type follower struct {
	*view.View
	mock   view.Site
	found  Findings
	isSeen map[*syntax.Node]bool
}

// place is a node of a module, after all that encloses it.
type place struct {
	*view.Code
	module int
	path   []*syntax.Node
}

func (p place) node() *syntax.Node { return p.path[len(p.path)-1] }

// up returns the place of the parent. The root is its own parent.
func (p place) up() place {
	p.path = p.path[:max(len(p.path)-1, 1)]
	return p
}

func (p place) down(child *syntax.Node) place {
	p.path = append(slices.Clip(p.path), child)
	return p
}

// around returns the innermost node that passes a test, or else the root.
func (p place) around(passes func(*syntax.Node) bool) place {
	p.path = p.path[:max(view.Innermost(p.path, passes), 0)+1]
	return p
}

func (f *follower) placeOf(site view.Site) (_ place, ok bool) {
	code := f.Code(site.Owner.Module)
	if code == nil {
		return place{}, false
	}
	return place{code, site.Owner.Module, code.PathAt(site.Line, site.Column)}, true
}

func follow(v *view.View, mock view.Site) Findings {
	f := &follower{View: v, mock: mock, isSeen: map[*syntax.Node]bool{}}
	p, ok := f.placeOf(mock)
	switch {
	case !ok:
	case p.node().Flags&syntax.Store != 0: // store.put = fake
		if assignment := p.up(); assignment.node().Is(syntax.Assign) {
			f.followGiven(assignment, assignment.node().Child(syntax.Value))
		}
	default:
		if patch := patchAt(p, mock.Line); patch.node().Is(syntax.Call) {
			f.followGiven(patch, replacementOf(p.Code, patch.node()))
		} else {
			f.found.Lost = append(f.found.Lost, mock)
		}
	}
	return f.found
}

// patchAt returns the call around a place. A patch of a computed name has only a line, so that is searched too.
func patchAt(p place, line int) place {
	isPatch := func(n *syntax.Node) bool {
		return n.Is(syntax.Call) && frameworks.CallNamed(p.Name(n.First)).Effect != frameworks.Ordinary
	}
	found := p.around(func(n *syntax.Node) bool { return n.Is(syntax.Call) })
	for column := range len(p.Lines.Text(line)) {
		if isPatch(found.node()) {
			break
		}
		if other := (place{p.Code, p.module, p.PathAt(line, column+1)}).around(isPatch); isPatch(other.node()) {
			found = other
		}
	}
	return found
}

// siteAt returns a site like the mock's, at a line and a column of a place's module.
func (f *follower) siteAt(p place, line, column int) view.Site {
	site := f.mock
	site.Owner = f.OwnerAtLine(p.module, line)
	site.Line, site.Column, site.InBody, site.Role = line, column, true, facts.Reads
	return site
}

// followGiven follows the mock that a patch or an assignment puts in place. replacement is nil if the patch makes the mock itself.
func (f *follower) followGiven(p place, replacement *syntax.Node) {
	if replacement != nil && p.Dotted(replacement) != "" {
		f.followVariable(p, p.Dotted(replacement))
	}
	switch n := p.node(); {
	case n.Is(syntax.Assign):
		f.followValue(p.down(replacement))
	case n.Field != syntax.Decorators:
		f.followValue(p)
	case replacement == nil:
		f.followDecorator(p)
	}
}

// replacementOf returns the argument that gives a patch its new value, or nil.
func replacementOf(code *view.Code, call *syntax.Node) *syntax.Node {
	if !call.Is(syntax.Call) {
		return nil
	}
	known := frameworks.CallNamed(code.Name(call.First))
	if last := known.PathUnless; last.Exists() { // setattr(cart, "total", fake), or setattr("shop.cart.total", fake)
		return cmp.Or(code.Argument(call, last.Position, last.Keyword), code.Argument(call, last.Position-1, ""))
	}
	if !known.Replacement.Exists() {
		return nil
	}
	return code.Argument(call, known.Replacement.Position, known.Replacement.Keyword)
}

// followValue follows an expression that gives the mock, or the patch that starting turns into the mock.
func (f *follower) followValue(p place) {
	if f.isSeen[p.node()] {
		return
	}
	f.isSeen[p.node()] = true
	parent := p.up()
	switch n := parent.node(); {
	case n.Is(syntax.Attribute) && frameworks.IsMockAssertion(p.Name(n)):
		line, column := p.PlaceOf(n)
		f.found.Assertions = append(f.found.Assertions, f.siteAt(p, line, column))
	case n.Is(syntax.Attribute) && frameworks.StartsPatch(p.Name(n)) && parent.up().node().Is(syntax.Call):
		f.followValue(parent.up())
	case n.Is(syntax.Call) && p.node().Field == syntax.Args && frameworks.StartsPatch(p.Name(n.First)):
		f.followValue(parent)
	case n.Is(syntax.Assign), n.Is(syntax.AnnAssign), n.Is(syntax.WithItem), n.Is(syntax.NamedExpr):
		for target := n.First; target != nil; target = target.Next {
			if target.Flags&syntax.Store != 0 && p.Dotted(target) != "" {
				f.followVariable(parent, p.Dotted(target))
			}
		}
	case n.Is(syntax.Return), n.Is(syntax.Yield):
		f.followResult(p)
	case n.Is(syntax.Subscript) && n.First.Next.IsString(): // patch.multiple gives its mocks by name
		if p.StringValue(n.First.Next) == f.mock.Name {
			f.followValue(parent)
		}
	case p.node().Field == syntax.Args && !frameworks.KeepsNoMock(p.Name(n.First)), n.Is(syntax.Keyword), p.node().Field == syntax.Elts, n.Is(syntax.Dict):
		f.found.Lost = append(f.found.Lost, f.siteAt(p, p.Lines.Line(p.node().Start), 1))
	}
}

// followVariable follows the reads of a variable that holds the mock at some place, up to the next assignment.
// An attribute of self is followed through the whole class and its subclasses.
func (f *follower) followVariable(from place, name string) {
	onSelf := func(dotted string) string { return strings.Replace(dotted, "cls.", "self.", 1) }
	scope, isAttribute := from.around((*syntax.Node).IsFunction), strings.HasPrefix(onSelf(name), "self.")
	if isAttribute {
		scope = from.around(func(n *syntax.Node) bool { return n.Is(syntax.ClassDef) })
	}
	isHeld := true
	var walk func(p place)
	walk = func(p place) {
		n := p.node()
		switch {
		case !isAttribute && n.End <= from.node().End:
		case onSelf(p.Dotted(n)) != onSelf(name):
			for child := n.First; child != nil; child = child.Next {
				walk(p.down(child))
			}
		case n.Flags&syntax.Store != 0:
			isHeld = isAttribute
		case isHeld:
			f.followValue(p)
		}
	}
	if walk(scope); isAttribute {
		for _, subclass := range f.subclassesOf(scope) {
			walk(subclass)
		}
	}
}

func (f *follower) subclassesOf(class place) (below []place) {
	if !class.node().Is(syntax.ClassDef) {
		return nil
	}
	line, _ := class.PlaceOf(class.node())
	for _, id := range f.SymbolAtLine(class.module, line) {
		for _, subclass := range f.Family(id)[1:] {
			if code := f.Code(subclass.Module); code != nil {
				at := f.Usage(subclass).Line
				p := place{code, subclass.Module, code.PathAt(at, strings.Index(code.Lines.Text(at), "class")+1)}
				below = append(below, p.around(func(n *syntax.Node) bool { return n.Is(syntax.ClassDef) }))
			}
		}
	}
	return below
}

// followDecorator follows the parameter that a patch fills. The lowest decorator fills the first, and those of a class come last.
func (f *follower) followDecorator(patch place) {
	owner := patch.up()
	position := mocksPassed(patch.Code, patch.node().Next)
	if owner.node().IsFunction() {
		f.followParameter(owner, position)
		return
	}
	for method := range owner.node().Children(syntax.Body) {
		if method.IsFunction() && frameworks.IsTestFunction(patch.Name(method)) {
			f.followParameter(owner.down(method), position+mocksPassed(patch.Code, method.Child(syntax.Decorators)))
		}
	}
}

// mocksPassed counts the patches that pass a mock by position, from one decorator down.
func mocksPassed(code *view.Code, decorator *syntax.Node) (count int) {
	for ; decorator != nil && decorator.Field == syntax.Decorators; decorator = decorator.Next {
		if decorator.Is(syntax.Call) && frameworks.CallNamed(code.Name(decorator.First)).Replacement.Exists() && replacementOf(code, decorator) == nil {
			count++
		}
	}
	return count
}

func (f *follower) followParameter(function place, position int) {
	if function.up().node().Is(syntax.ClassDef) {
		position++ // self
	}
	if parameters := function.node().Parameters(); position < len(parameters) {
		f.followVariable(function.down(parameters[position]), function.Name(parameters[position]))
	}
}

// followResult follows a mock that a fixture or a helper returns or yields, to the code that gets it.
func (f *follower) followResult(p place) {
	for _, function := range f.SymbolAtLine(p.module, p.Lines.Line(p.node().Start)) {
		for _, site := range f.SitesOf(function) {
			if !site.IsCall() {
				continue
			}
			switch user, ok := f.placeOf(site); {
			case !ok:
			case user.node().Is(syntax.Arg):
				f.followVariable(user, user.Name(user.node()))
			case user.node().Field == syntax.Func:
				f.followValue(user.up())
			}
		}
	}
}
