package extract

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// pytestFinder fills in facts.Pytest.
type pytestFinder struct {
	*file
	// imported maps the names that stand for functions of pytest or pytest-bdd to their own names.
	imported map[string]string
	hasBDD   bool
}

var fixtureFunctions = frameworks.FixtureFunctions()

func (f *file) pytest() *facts.Pytest {
	if f.out.Pytest == nil {
		f.out.Pytest = new(facts.Pytest)
	}
	return f.out.Pytest
}

func (f *file) findPytest(has func(word string) bool) {
	p := pytestFinder{file: f}
	for _, i := range f.out.Imports {
		isBDD := pyname.IsIn(i.Module, frameworks.BDDPackage)
		if p.hasBDD = p.hasBDD || isBDD; i.As != "" && i.As != i.Name && (isBDD || slices.Contains(fixtureFunctions, i.Name)) {
			if p.imported == nil {
				p.imported = map[string]string{}
			}
			p.imported[i.As] = i.Name
		}
	}
	if has(frameworks.PluginsVariable) {
		names, isExact := f.mayBeIn(frameworks.PluginsVariable)
		for _, name := range names {
			f.addPlugins(name)
		}
		f.pytest().HasComputedPlugins = !isExact
	}
	if has(frameworks.IgnoredPaths) || has(frameworks.IgnoredGlobs) {
		f.pytest().Ignored, f.pytest().IgnoredGlobs = f.surelyIn(frameworks.IgnoredPaths), f.surelyIn(frameworks.IgnoredGlobs)
	}
	if p.hasBDD || p.imported != nil || slices.ContainsFunc(fixtureFunctions, has) ||
		slices.ContainsFunc([]string{frameworks.FixtureNames, frameworks.PluginManager, frameworks.TestFlag, frameworks.Parametrize}, has) {
		p.walk(f.Root, false)
	}
	if f.out.HasTopLevelCall && f.handsOverNamespace() {
		f.pytest().GeneratesTests = true
	}
	if words := exampleWords(f.Source); words != "" {
		f.pytest().ExampleWords = words
	}
}

// addPlugins notes the modules that a string has pytest import.
func (f *file) addPlugins(text *syntax.Node) {
	for name := range strings.SplitSeq(f.StringValue(text), ",") {
		if name != "" {
			f.out.DynamicImports = append(f.out.DynamicImports, facts.DynamicImport{Module: name, Line: f.line(text.Start)})
			f.out.Plugins = append(f.out.Plugins, name)
		}
	}
}

func (p pytestFinder) walk(n *syntax.Node, inFunction bool) {
	if n.Field == syntax.Decorators && !inFunction && slices.Contains(fixtureFunctions, p.Name(calleeOf(n))) {
		return // package lower reads these
	}
	p.visit(n)
	for child := n.First; child != nil; child = child.Next {
		p.walk(child, inFunction || n.IsFunction() && child.Field == syntax.Body)
	}
}

func calleeOf(n *syntax.Node) *syntax.Node {
	if n.Kind == syntax.Call {
		return n.First
	}
	return n
}

func (p pytestFinder) visit(n *syntax.Node) {
	line := p.line(n.Start)
	if n.Kind == syntax.Call || n.Field == syntax.Decorators {
		p.call(n, line)
	}
	// Outside a class's body, the flag can make a test of anything.
	if n.Kind == syntax.Attribute && p.Name(n) == frameworks.TestFlag || n.IsString() && p.StringValue(n) == frameworks.TestFlag {
		p.pytest().GeneratesTests = true
	}
	if target, value := p.listChange(n); p.Name(target) == frameworks.FixtureNames {
		names, isExact := stringsIn(value)
		for _, name := range names {
			p.pytest().Added = append(p.pytest().Added, facts.FixtureMention{Line: line, Name: p.StringValue(name)})
		}
		if !isExact {
			p.pytest().Added = append(p.pytest().Added, facts.FixtureMention{Line: line, Name: facts.AnyFixture})
		}
	} else if p.IsName(target, frameworks.TestFlag) && value.Is(syntax.Constant) && value.Op == syntax.False {
		p.pytest().NotTests = append(p.pytest().NotTests, line)
	}
}

// call handles a call, or a decorator without arguments.
func (p pytestFinder) call(n *syntax.Node, line int) {
	callee := calleeOf(n)
	name := p.Name(callee)
	if own, isAlias := p.imported[name]; isAlias {
		name = own
	}
	argument := func(wanted frameworks.Argument) *syntax.Node {
		if n == callee {
			return nil
		}
		return p.Argument(n, wanted.Position, wanted.Keyword)
	}
	onManager := callee.Kind == syntax.Attribute && p.Name(callee.First) == frameworks.PluginManager
	switch {
	case slices.Contains(fixtureFunctions, name):
		made, autouse := facts.FixtureMention{Line: line}, argument(frameworks.FixtureAutouse)
		if given := argument(frameworks.FixtureName); given.IsString() {
			made.Name = p.StringValue(given)
		} else if given != nil {
			made.Name = facts.AnyFixture
		}
		made.Autouse = autouse != nil && p.Text(autouse) != "False"
		p.pytest().Made = append(p.pytest().Made, made)
	case p.hasBDD && slices.Contains(frameworks.StepDecorators, name):
		p.pytest().Made = append(p.pytest().Made, facts.FixtureMention{Line: line, Name: frameworks.StepFixture})
	case p.hasBDD && slices.Contains(frameworks.ScenarioFunctions, name):
		p.pytest().Added = append(p.pytest().Added, facts.FixtureMention{Line: line, Name: frameworks.StepFixture})
		p.pytest().GeneratesTests = p.pytest().GeneratesTests || n.Field != syntax.Decorators
	case name == frameworks.Parametrize && n.Field != syntax.Decorators && argument(frameworks.ParametrizeNames) != nil && argument(frameworks.ParametrizeIndirect) == nil:
		names, _ := stringsIn(argument(frameworks.ParametrizeNames))
		for _, text := range names {
			p.pytest().Parameters = append(p.pytest().Parameters, strings.Fields(strings.ReplaceAll(p.StringValue(text), ",", " "))...)
		}
	case onManager && name == frameworks.RegisterPlugin:
		p.pytest().Registers = append(p.pytest().Registers, line)
	case onManager && name == frameworks.ImportPlugin:
		if module := argument(frameworks.Argument{Keyword: "modname"}); module.IsString() {
			p.addPlugins(module)
		} else {
			p.pytest().HasComputedPlugins = true
		}
	}
}

// handsOverNamespace reports whether a statement such as "add_cases(globals())" or "add_cases(TestCart)" may give the module tests.
func (f *file) handsOverNamespace() bool {
	for statement := range f.Root.Children(syntax.Body) {
		if statement.Kind != syntax.Expr || !statement.First.Is(syntax.Call) {
			continue
		}
		for argument := range statement.First.Children(syntax.Args) {
			switch text := f.Text(argument); text {
			case "globals()", "locals()", "vars()", "__name__", "sys.modules[__name__]":
				return true
			default:
				if argument.Kind == syntax.Name && frameworks.MatchesTestOption(frameworks.DefaultTestClasses, text) {
					return true
				}
			}
		}
	}
	return false
}

// exampleWords returns facts.Pytest.ExampleWords. It takes any line that starts as a doctest's does, in a docstring or not.
func exampleWords(source string) string {
	first := strings.Index(source, ">>> ")
	if first < 0 {
		return ""
	}
	words, inExample := map[string]bool{}, false
	for line := range strings.Lines(source[first:]) {
		line = strings.TrimLeft(line, " \t\"'")
		if inExample = strings.HasPrefix(line, ">>> ") || inExample && strings.HasPrefix(line, "... "); !inExample {
			continue
		}
		words[">>>"] = true // an example without names is a test too
		for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
			if word[0] > '9' {
				words[word] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}
