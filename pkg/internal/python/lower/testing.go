package lower

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// testingCall handles the calls by which tests name things in strings: patches, and requests for fixtures.
// The call has been walked. value is its expression, first is its first argument, and the uses in its arguments start at firstUse.
func (l *Lowerer) testingCall(call *syntax.Node, name string, value, first facts.ID, firstUse int) {
	known := l.knownCall(call.First, name)
	if known.OnPatch && !l.isPatchMethod(call) {
		return
	}
	if known.Effect != frameworks.Ordinary {
		l.substitute(call, known, value)
	}
	switch known.Effect {
	case frameworks.RequestsFixtures:
		for argument := range call.Children(syntax.Args) {
			l.requestByString(argument, firstUse)
		}
	case frameworks.PatchesPath:
		l.patchByPath(call, known, first, firstUse)
	case frameworks.PatchesKeywords:
		l.patchKeywords(call, known, first)
	case frameworks.PatchesAttribute:
		if call.First.Kind != syntax.Attribute {
			return // the builtin of the same name
		}
		attribute := l.argumentValue(value, frameworks.Argument{Position: 1, Keyword: known.Attribute})
		if l.op(first) == facts.OpDottedString || l.omits(call, known.PathUnless) {
			l.patchByPath(call, known, first, firstUse)
		} else if l.op(attribute) == facts.OpString && first != facts.Nothing {
			l.reflect(first, attribute, facts.Mocks, call.Start)
			l.addPatch(call, known, facts.Patch{Owner: first, Path: l.code.Words[l.code.Exprs[attribute].A]})
		}
	}
}

// substitute records the objects that a patch puts in the place of others.
func (l *Lowerer) substitute(call *syntax.Node, known *frameworks.Call, value facts.ID) {
	replacement := known.Replacement
	switch {
	case known.Effect == frameworks.PatchesPath && !frameworks.IsSurelyPatch(l.Dotted(call.First)) && !l.isPatchAlias(call.First) && !known.OnPatch:
		return
	case l.omits(call, known.PathUnless) || known.TakesObject:
		replacement = frameworks.Argument{Position: 1, Keyword: "values"}
	case known.Effect == frameworks.PatchesKeywords:
		for keyword := range call.Children(syntax.Keywords) {
			if name := l.Name(keyword); name != "" && !slices.Contains(known.Options, name) {
				l.escape(l.argumentValue(value, frameworks.Argument{Position: -1, Keyword: name}), facts.Substitutes, keyword.Start)
			}
		}
	case known.Effect == frameworks.SetsItem && l.isModuleTable(l.Argument(call, 0, "")):
		l.installModule(l.Argument(call, 1, ""), l.argumentValue(value, frameworks.Argument{Position: 2, Keyword: "value"}))
	}
	if replacement.Exists() {
		l.escape(l.argumentValue(value, replacement), facts.Substitutes, call.Start)
	}
}

// knownCall returns what the frameworks say about a callee with the given last name. It sees through an alias of patch.
func (l *Lowerer) knownCall(callee *syntax.Node, name string) *frameworks.Call {
	if l.isPatchAlias(callee) {
		name = frameworks.Patch
	}
	return frameworks.CallNamed(name)
}

func (l *Lowerer) argument(call *syntax.Node, wanted frameworks.Argument) *syntax.Node {
	return l.Argument(call, wanted.Position, wanted.Keyword)
}

// omits reports whether the function has such an argument and the call leaves it out.
func (l *Lowerer) omits(call *syntax.Node, wanted frameworks.Argument) bool {
	return wanted.Exists() && l.argument(call, wanted) == nil
}

func (l *Lowerer) requestByString(argument *syntax.Node, firstUse int) {
	class := 0
	if l.scope.class != nil {
		class = l.scope.class.position + 1
	}
	if !argument.IsString() {
		anyName := l.intern(facts.AnyFixture)
		l.use(node(l, facts.OpFixture, anyName, class), anyName, facts.RequestsFixture, argument.Start)
	} else if use := l.changeRole(firstUse, argument.First.Start, facts.RequestsFixture); use != nil {
		use.Expr = node(l, facts.OpFixture, use.Word, class)
	}
}

func (l *Lowerer) isPatchMethod(call *syntax.Node) bool {
	return call.First.Kind == syntax.Attribute && l.isPatch(call.First.First)
}

func (l *Lowerer) isPatch(n *syntax.Node) bool {
	return l.Name(n) == frameworks.Patch || l.isPatchAlias(n)
}

func (l *Lowerer) isPatchAlias(n *syntax.Node) bool {
	return l.patchAlias != "" && l.IsName(n, l.patchAlias)
}

// passesMock reports whether a decorator is a patch that gives its mock to the function.
func (l *Lowerer) passesMock(decorator *syntax.Node) bool {
	return decorator.Kind == syntax.Call && (l.isPatch(decorator.First) || l.isPatchMethod(decorator)) &&
		l.omits(decorator, l.knownCall(decorator.First, l.Name(decorator.First)).Replacement)
}

// markPatched flags the leading parameters of a test that receive mocks from patch decorators, on the test or on its class.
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

func (l *Lowerer) addPatch(call *syntax.Node, known *frameworks.Call, patch facts.Patch) {
	patch.Form = facts.AsDecorator
	if call.Field != syntax.Decorators {
		patch.Form = frameworks.PatchForm(known, l.Dotted(call.First))
	}
	create, raising := l.argument(call, frameworks.PatchCreate), l.argument(call, frameworks.PatchRaising)
	patch.Creates = create != nil && l.Text(create) != "False" || raising != nil && l.Text(raising) != "True"
	patch.Line, patch.Symbol = l.lines.Line(call.Start), int(l.owner.Symbol)+1
	l.Patches = append(l.Patches, patch)
}

// patchByPath handles patch("module.name").
func (l *Lowerer) patchByPath(call *syntax.Node, known *frameworks.Call, first facts.ID, firstUse int) {
	target := l.argument(call, frameworks.PatchTarget)
	switch {
	case target == nil:
	case target.IsString() && target.First.Next == nil:
		path := l.Text(target.First)
		if last := strings.LastIndexAny(path, ".:"); last > 0 && l.changeRole(firstUse, target.First.Start+uint32(last)+1, facts.Mocks) != nil {
			l.addPatch(call, known, facts.Patch{Path: strings.Replace(path, ":", ".", 1)})
		}
	case known.TakesObject && !l.isBuiltinValue(first):
	case frameworks.IsSurelyPatch(l.Dotted(call.First)):
		l.addPatch(call, known, facts.Patch{Computed: true})
		l.ComputedTargets = append(l.ComputedTargets, target)
	}
}

// patchKeywords handles patch.multiple(owner, name=...), whose owner may be given by its dotted name.
func (l *Lowerer) patchKeywords(call *syntax.Node, known *frameworks.Call, owner facts.ID) {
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
		if name := l.Name(keyword); name != "" && !slices.Contains(known.Options, name) {
			l.use(node(l, op, owner, l.intern(name)), l.intern(name), facts.Mocks, keyword.Start)
			l.addPatch(call, known, facts.Patch{Owner: owner, Path: name})
		}
	}
}
