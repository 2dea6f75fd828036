package lower

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// testingCall handles the calls by which tests name things in strings: patches, and requests for fixtures.
// The call has been walked: it has a value, first is that of its first argument, and their uses start at firstUse.
func (l *Lowerer) testingCall(call *syntax.Node, name string, value, first facts.ID, firstUse int) {
	isMethod := call.First.Kind == syntax.Attribute
	name = cmp.Or(l.patchName(call.First), name)
	switch {
	case name == "usefixtures", name == "getfixturevalue", name == "lazy_fixture":
		for argument := range call.Children(syntax.Args) {
			l.requestByString(argument, firstUse)
		}
	case name == "patch", name == "dict" && l.isPatchMethod(call):
		l.patchByPath(call, first, firstUse)
	case name == "multiple" && l.isPatchMethod(call):
		l.patchKeywords(call, first)
	case isMethod && (name == "object" || name == "setattr" || name == "delattr" || name == "spy"):
		attribute := l.argumentValue(value, 1, pick(name == "object", "attribute", "name"))
		if l.op(first) == facts.OpDottedString || name == "setattr" && l.Argument(call, 2, "value") == nil {
			l.patchByPath(call, first, firstUse)
		} else if l.op(attribute) == facts.OpString && first != facts.Nothing {
			l.reflect(first, attribute, facts.Mocks, call.Start)
			l.addPatch(call, facts.Patch{Owner: first, Path: l.code.Words[l.code.Exprs[attribute].A]})
		}
	}
}

func (l *Lowerer) requestByString(argument *syntax.Node, firstUse int) {
	class := 0
	if l.scope.class != nil {
		class = l.scope.class.position + 1
	}
	if !argument.IsString() {
		anyName := l.intern(facts.AnyFixture)
		l.use(node(l, facts.OpFixture, anyName, class), anyName, facts.Requests, argument.Start)
	} else if use := l.recast(firstUse, argument.First.Start, facts.Requests); use != nil {
		use.Expr = node(l, facts.OpFixture, use.Word, class)
	}
}

func (l *Lowerer) isPatchMethod(call *syntax.Node) bool {
	return call.First.Kind == syntax.Attribute && l.patchName(call.First.First) != ""
}

// patchName returns "patch" for that name and for an alias of it, and otherwise "".
func (l *Lowerer) patchName(n *syntax.Node) string {
	return pick(l.Name(n) == "patch" || l.patchAlias != "" && l.IsName(n, l.patchAlias), "patch", "")
}

// passesMock reports whether a decorator is a patch that gives its mock to the function.
func (l *Lowerer) passesMock(decorator *syntax.Node) bool {
	if decorator.Kind != syntax.Call {
		return false
	}
	name := l.Name(decorator.First)
	return l.patchName(decorator.First) != "" && l.Argument(decorator, 1, "new") == nil ||
		name == "object" && l.isPatchMethod(decorator) && l.Argument(decorator, 2, "new") == nil
}

// markPatched flags the first parameters of a test, which its patches and those of its class fill.
func (l *Lowerer) markPatched(def facts.FunctionDef, mocks int) {
	first := def.Params.Start
	if def.Class >= 0 && def.Flags&facts.Static == 0 {
		if first++; def.Fixture == 0 {
			mocks += l.scope.class.mocks
		}
	}
	for i := first; i < min(first+uint32(mocks), def.Params.End); i++ {
		l.code.Params[i].Flags |= facts.Patched
	}
}

func (l *Lowerer) addPatch(call *syntax.Node, patch facts.Patch) {
	callee, name := l.Dotted(call.First), l.Name(call.First)
	switch {
	case call.Field == syntax.Decorators:
		patch.Form = facts.AsDecorator
	case name == "setattr" || name == "delattr":
		patch.Form = facts.ByMonkeypatch
	case strings.Contains(callee, "mocker."):
		patch.Form = facts.ByMocker
	default:
		patch.Form = facts.AsCall
	}
	create, raising := l.Argument(call, -1, "create"), l.Argument(call, -1, "raising")
	patch.Creates = create != nil && l.Text(create) != "False" || raising != nil && l.Text(raising) != "True"
	patch.Line, patch.Symbol = l.lines.Line(call.Start), int(l.owner.Symbol)+1
	l.Patches = append(l.Patches, patch)
}

// patchByPath handles patch("module.name").
func (l *Lowerer) patchByPath(call *syntax.Node, first facts.ID, firstUse int) {
	target := l.Argument(call, 0, "target")
	switch callee := strings.ToLower(l.Dotted(call.First)); {
	case target == nil:
	case target.IsString() && target.First.Next == nil:
		path := l.Text(target.First)
		if last := strings.LastIndexAny(path, ".:"); last > 0 && l.recast(firstUse, target.First.Start+uint32(last)+1, facts.Mocks) != nil {
			l.addPatch(call, facts.Patch{Path: strings.Replace(path, ":", ".", 1)})
		}
	case l.Name(call.First) == "dict" && !l.isBuiltinValue(first):
	case callee == "patch" || strings.Contains(callee, "mock") || strings.Contains(callee, "monkeypatch"): // not an HTTP client's
		l.addPatch(call, facts.Patch{Computed: true})
		l.ComputedTargets = append(l.ComputedTargets, target)
	}
}

// patchKeywords handles patch.multiple(owner, name=...), whose owner may be given by its dotted name.
func (l *Lowerer) patchKeywords(call *syntax.Node, owner facts.ID) {
	op := facts.OpPath
	switch e := l.code.Exprs[owner]; e.Op {
	case facts.OpDottedString:
		owner = facts.ID(e.A)
	case facts.OpString:
		owner = node(l, op, facts.Nothing, e.A)
	case facts.OpNothing:
		return
	default:
		op = facts.OpAttribute
	}
	for keyword := range call.Children(syntax.Keywords) {
		if name := l.Name(keyword); !slices.Contains([]string{"", "spec", "create", "spec_set", "autospec", "new_callable"}, name) {
			l.use(node(l, op, owner, l.intern(name)), l.intern(name), facts.Mocks, keyword.Start)
			l.addPatch(call, facts.Patch{Owner: owner, Path: name})
		}
	}
}
