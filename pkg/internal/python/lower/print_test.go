package lower_test

import (
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// printer gives expressions a form that is close to Python's.
type printer struct {
	*facts.File
	// forwards holds the forward references that are being printed. Meeting one again prints "again".
	forwards []facts.ID
}

var builtinNames = [...]string{
	facts.Str: "str", facts.Bytes: "bytes", facts.Number: "number", facts.List: "list",
	facts.Set: "set", facts.Tuple: "tuple", facts.Dict: "dict", facts.Generator: "generator",
}

// formats has the operations whose operands are expressions (%[1]s, %[2]s) or words (%[3]s, %[4]s).
var formats = map[facts.Op]string{
	facts.OpString: "'%[3]s'", facts.OpPattern: "'%[3]s*%[4]s'",
	facts.OpGlobal: "%[3]s", facts.OpOuter: "outer:%[3]s", facts.OpStarred: "starred:%[3]s",
	facts.OpVariable: "%[2]s", facts.OpAttribute: "%[1]s.%[4]s", facts.OpSpecial: "%[1]s.%[4]s",
	facts.OpPhi: "phi(%[1]s, %[2]s)", facts.OpEither: "either(%[1]s, %[2]s)", facts.OpNarrow: "narrow(%[1]s, %[2]s)",
	facts.OpCall: "%[1]s(%[2]s)", facts.OpKeyword: "%[3]s=%[2]s", facts.OpReflect: "getattr(%[1]s, %[2]s)",
	facts.OpSubscript: "%[1]s[%[2]s]", facts.OpIterate: "item(%[1]s)", facts.OpEnter: "enter(%[1]s)",
	facts.OpTuple: "(%[1]s)", facts.OpDict: "{%[1]s: %[2]s}", facts.OpAddition: "added(%[2]s)",
	facts.OpInstance: "instance(%[1]s)", facts.OpDeclared: "declared(%[1]s, %[2]s)", facts.OpSuper: "super(%[1]s, %[2]s)",
}

// lazy is an operand that is printed only if a format asks for it.
type lazy func() string

func (l lazy) String() string { return l() }

func (p printer) print(id facts.ID) string {
	code := &p.Code
	e := code.Exprs[id]
	expr := func(operand uint32) lazy { return func() string { return p.print(facts.ID(operand)) } }
	word := func(operand uint32) lazy { return func() string { return code.Words[operand] } }
	switch e.Op {
	case facts.OpNothing:
		return ""
	case facts.OpAnything:
		return "?"
	case facts.OpNone:
		return "None"
	case facts.OpLiteral:
		return builtinNames[e.A]
	case facts.OpContainer:
		return fmt.Sprintf("%s[%s]", builtinNames[e.A], expr(e.B))
	case facts.OpImport:
		return "import:" + p.Imports[e.A].Binds()
	case facts.OpFunction:
		return "def:" + code.Words[code.Functions[e.A].Word]
	case facts.OpClass:
		return "class:" + code.Words[code.Classes[e.A].Word]
	case facts.OpParam:
		return "param:" + code.Words[code.Params[e.B].Word]
	case facts.OpUnpack:
		return fmt.Sprintf("unpack(%s, %d)", expr(e.A), e.B)
	case facts.OpOperator:
		return fmt.Sprintf("%s(%s, %s)", facts.Operators[e.Operator].Direct, expr(e.A), expr(e.B))
	case facts.OpCell:
		return strings.TrimSuffix(fmt.Sprintf("%s, %s", expr(e.A), expr(e.B)), ", ")
	case facts.OpForward:
		if slices.Contains(p.forwards, id) {
			return "again"
		}
		return printer{p.File, append(p.forwards, id)}.print(facts.ID(e.A))
	}
	if format, ok := formats[e.Op]; ok {
		return fmt.Sprintf(format, expr(e.A), expr(e.B), word(e.A), word(e.B))
	}
	return fmt.Sprintf("op%d", e.Op)
}

var roleNames = map[facts.Role]string{
	facts.HandsOver: "hands-over",
	facts.Defines:   "defines", facts.Imports: "imports", facts.Exported: "exports", facts.Calls: "calls", facts.Inherits: "inherits",
	facts.Annotates: "annotates", facts.Reads: "reads", facts.Passes: "passes", facts.Writes: "writes", facts.NamesInString: "spells",
	facts.Mocks: "mocks", facts.CallsValue: "calls-value", facts.CallsImplicitly: "implies", facts.Reflects: "reflects",
	facts.Probes: "probes", facts.RequestsFixture: "requests", facts.Inspects: "inspects", facts.AddsItems: "fills",
}

// uses prints each use as its role and its word. A use that is only syntax has its expression in place of a word.
func (p printer) uses() string {
	var all []string
	for _, use := range p.Code.Uses {
		subject := p.Code.Words[use.Word]
		if use.Word == 0 {
			subject = p.print(use.Expr)
		}
		all = append(all, roleNames[use.Role()]+" "+subject)
	}
	return strings.Join(all, "; ")
}
