package extract

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// findTemplates lists the strings that are templates: those with a tag, and in a file that renders strings, those with an expression.
func (f *file) findTemplates(has func(name string) bool) {
	renders := slices.ContainsFunc(frameworks.StringRenderers, has)
	isTemplate := func(text string) bool {
		return strings.Contains(text, "{%") && strings.Contains(text, "%}") || renders && strings.Contains(text, "{{") && strings.Contains(text, "}}")
	}
	if !isTemplate(f.Source) {
		return
	}
	f.Root.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Expr && n.First.IsString() { // a docstring's example is not rendered
			return false
		}
		if !n.IsString() || !isTemplate(f.Text(n)) {
			return true
		}
		// The pieces of one string stay together, since a tag's library may be loaded in an earlier one.
		line, column := f.lines.Position(n.Start)
		f.out.Templates = append(f.out.Templates, facts.Template{Text: f.Text(n), Line: line, Column: column + 1})
		return false
	})
}

// findTemplateNames lists the tags, filters and globals that the file registers. has tells whether the file contains a name.
func (f *file) findTemplateNames(has func(name string) bool) {
	t := templateFinder{file: f}
	for _, registrar := range frameworks.TemplateRegistrars {
		if has(registrar.Method) && (!registrar.OnLibrary || has(frameworks.TagLibraryClass) || has("register")) {
			t.registrars = append(t.registrars, registrar)
		}
	}
	if t.registrars == nil && !slices.ContainsFunc(frameworks.TemplateTables, func(table frameworks.TemplateRegistrar) bool { return has(table.Method) }) {
		return
	}
	f.Root.Walk(func(n *syntax.Node) bool {
		switch {
		case n.IsFunction() || n.Kind == syntax.ClassDef:
			for decorator := range n.Children(syntax.Decorators) {
				t.addRegistration(decorator, f.Name(n))
			}
		case n.Kind == syntax.Call && n.Field != syntax.Decorators:
			t.addCall(n)
		case n.Kind == syntax.Assign && n.First.Is(syntax.Subscript):
			t.addEntry(n.First.First, t.stringOf(n.First.First.Next), n.Child(syntax.Value))
		}
		return true
	})
}

type templateFinder struct {
	*file
	registrars []frameworks.TemplateRegistrar
}

func (t *templateFinder) stringOf(n *syntax.Node) string {
	if !n.IsString() {
		return ""
	}
	return t.StringValue(n)
}

func (t *templateFinder) find(rows []frameworks.TemplateRegistrar, n *syntax.Node) (row frameworks.TemplateRegistrar, isFound bool) {
	for _, row := range rows {
		if n.Is(syntax.Attribute) && t.Name(n) == row.Method {
			return row, true
		}
	}
	return row, false
}

// addRegistration handles a registrar that is applied to a function: "register.filter" or "register.filter(name=...)".
func (t *templateFinder) addRegistration(n *syntax.Node, target string) {
	method, name := n, ""
	if n.Is(syntax.Call) {
		method, name = n.First, t.stringOf(t.Argument(n, -1, "name"))
	}
	registrar, isFound := t.find(t.registrars, method)
	if !isFound || target == "" {
		return
	}
	for argument := range n.Children(syntax.Args) {
		if name == "" && !registrar.TakesTemplate {
			name = t.stringOf(argument)
		}
	}
	found := facts.TemplateName{Kind: registrar.Kind, Name: name, Target: target, IsDerived: name == ""}
	if found.IsDerived {
		found.Name = pyname.Last(target)
	}
	t.out.TemplateNames = append(t.out.TemplateNames, found)
}

// addCall handles register.filter("name", f), register.filter(name="name")(f) and env.filters.update(name=f).
func (t *templateFinder) addCall(call *syntax.Node) {
	isUpdate := call.First.Is(syntax.Attribute) && t.Name(call.First) == "update"
	for argument := call.First.Next; argument != nil; argument = argument.Next {
		switch {
		case isUpdate && argument.Kind == syntax.Dict:
			keys, values := slices.Collect(argument.Children(syntax.Keys)), slices.Collect(argument.Children(syntax.Values))
			for i := 0; i < len(keys) && len(keys) == len(values); i++ {
				t.addEntry(call.First.First, t.stringOf(keys[i]), values[i])
			}
		case isUpdate && argument.Field == syntax.Keywords:
			t.addEntry(call.First.First, t.Name(argument), argument.First)
		case argument.Field == syntax.Keywords && slices.Contains(frameworks.FunctionKeywords, t.Name(argument)):
			t.addRegistration(call, t.Dotted(argument.First))
		case argument.Field != syntax.Args:
		case call.First.Is(syntax.Call):
			t.addRegistration(call.First, t.Dotted(argument))
		default:
			t.addRegistration(call, t.Dotted(argument))
		}
	}
}

func (t *templateFinder) addEntry(table *syntax.Node, name string, value *syntax.Node) {
	if value.Is(syntax.Call) { // a wrapper, such as pass_context(f)
		value = value.Child(syntax.Args)
	}
	if row, isFound := t.find(frameworks.TemplateTables, table); isFound && name != "" && t.Dotted(value) != "" {
		t.out.TemplateNames = append(t.out.TemplateNames, facts.TemplateName{Kind: row.Kind, Name: name, Target: t.Dotted(value)})
	}
}
