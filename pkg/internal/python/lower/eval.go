package lower

import (
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// runsText records what a call may reach if it runs text as code, as eval does. The call has been walked.
func (l *Lowerer) runsText(n *syntax.Node, name string, call facts.ID) {
	switch name {
	case "eval", "exec":
		if code := l.Argument(n, 0, "source"); code != nil && (l.isBuiltin(n.First) || l.Dotted(n.First) == "builtins."+name) && l.namesInText(code) {
			l.runsAnyText(n, facts.ID(l.code.Exprs[call].B))
		}
	case "timeit", "repeat", "Timer", "run", "runctx", "runeval":
		switch module, _, _ := strings.Cut(l.Dotted(n.First), "."); module {
		case "timeit", "cProfile", "profile", "pdb":
			for argument := n.First.Next; argument != nil; argument = argument.Next {
				l.namesInText(pick(argument.Kind == syntax.Keyword, argument.First, argument))
			}
		}
	}
}

// namesInText records the names in some code that is given as text. It reports whether a part of the text may be any name.
func (l *Lowerer) namesInText(code *syntax.Node) (isOpen bool) {
	budget := 100
	text := l.knownText(code, &budget)
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isNameRune(r) && string(r) != facts.Wildcard }) {
		first, last := strings.Index(name, facts.Wildcard), strings.LastIndex(name, facts.Wildcard)
		switch {
		case first < 0:
			l.use(node(l, facts.OpAttribute, facts.Anything, l.intern(name)), 0, facts.RunsText, code.Start)
		case first == 0 && last == len(name)-1:
			isOpen = true
		default:
			l.use(l.stringPattern(name[:first], name[last+1:]), 0, facts.RunsText, code.Start)
		}
	}
	return isOpen
}

// runsAnyText records that unknown code runs in the namespaces that are given, or else in the current ones.
func (l *Lowerer) runsAnyText(n *syntax.Node, arguments facts.ID) {
	globals, locals := l.code.Argument(arguments, 1, l.intern("globals")), l.code.Argument(arguments, 2, l.intern("locals"))
	if globals == facts.Nothing || globals == facts.NoneValue {
		globals = node(l, facts.OpThisModule, 0, 0)
	}
	for _, namespace := range [...]facts.ID{globals, locals} {
		if owner := l.namespaceOwner(namespace); owner != facts.Nothing {
			namespace = owner
		}
		l.escape(namespace, facts.RunsAnyText, n.Start)
	}
	if seesLocals := l.Argument(n, 1, "globals") == nil || strings.Contains(l.Text(n), "locals()"); seesLocals && l.scope.flow.kind == functionScope {
		for _, v := range l.scope.flow.variables {
			l.escape(v.current, facts.RunsAnyText, n.Start)
		}
	}
}

// knownText returns the text that an expression gives, with facts.Wildcard for each part that is computed.
func (l *Lowerer) knownText(n *syntax.Node, budget *int) string {
	if *budget--; n == nil || *budget < 0 {
		return facts.Wildcard
	}
	switch n.Kind {
	case syntax.Constant:
		if n.IsString() {
			return l.StringValue(n)
		}
	case syntax.JoinedStr:
		var text strings.Builder
		for part := n.First; part != nil; part = part.Next {
			text.WriteString(l.knownText(part, budget))
		}
		return text.String()
	case syntax.BinOp:
		switch n.Op {
		case syntax.Add:
			return l.knownText(n.First, budget) + l.knownText(n.First.Next, budget)
		case syntax.Mod:
			return withoutFields(strings.ReplaceAll(l.knownText(n.First, budget), "%s", facts.Wildcard), "%(", ")s")
		}
	case syntax.Call:
		switch name := l.Name(n.First); {
		case name == "compile" || name == "dedent":
			return l.knownText(l.Argument(n, 0, "source"), budget)
		case name == "repr": // it spells a literal, or a call of the object's own class
			return " "
		case name == "replace" && n.First.Kind == syntax.Attribute:
			return l.knownText(n.First.First, budget) + " " + l.knownText(l.Argument(n, 1, ""), budget)
		case name == "format" && n.First.Kind == syntax.Attribute:
			return withoutFields(l.knownText(n.First.First, budget), "{", "}")
		}
	case syntax.Name:
		if v := l.lookUp(l.visible[l.intern(l.Name(n))]); v != nil && v.text != nil {
			// A second binding, or one in a loop that is still being walked, may give any text.
			isSole := len(v.history) == 1 && v.boundElsewhere == facts.Nothing && l.op(v.current) != facts.OpPhi
			return l.knownText(v.text, budget) + pick(isSole, "", " "+facts.Wildcard)
		}
	}
	return facts.Wildcard
}

// withoutFields puts facts.Wildcard in the place of each field of a format string.
func withoutFields(format, open, closing string) string {
	var text strings.Builder
	for {
		before, field, found := strings.Cut(format, open)
		if text.WriteString(before); !found {
			return text.String()
		}
		text.WriteString(facts.Wildcard)
		_, format, _ = strings.Cut(field, closing)
	}
}

// noteText keeps the source of a variable's first binding, which may be code in a string.
func (l *Lowerer) noteText(target, source *syntax.Node) {
	if target.Kind == syntax.Name {
		if v := l.visible[l.mangled(l.intern(l.Name(target)))]; v != nil && len(v.history) == 1 {
			v.text = source
		}
	}
}
