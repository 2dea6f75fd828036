package lower

import (
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// plainDecorators are known by their last name to be harmless: they do not register the function anywhere, or hide what it returns.
var plainDecorators = map[string]facts.Flags{
	"staticmethod": facts.Static, "classmethod": facts.ClassMethod,
	"abstractmethod": facts.Abstract, "abstractclassmethod": facts.Abstract | facts.ClassMethod,
	"abstractstaticmethod": facts.Abstract | facts.Static, "abstractproperty": facts.Abstract | facts.Property,
	"property": facts.Property, "cached_property": facts.Property, "getter": facts.Property,
	"setter": facts.Accessor, "deleter": facts.Accessor,
	"contextmanager": facts.ContextManager, "asynccontextmanager": facts.ContextManager,
	"overload": facts.Overload, "override": 0,
	"final": 0, "cache": 0, "lru_cache": 0, "wraps": 0, "deprecated": 0, "no_type_check": 0,
	"dataclass": facts.Dataclass, "total_ordering": 0, "runtime_checkable": 0, "unique": 0,
}

// decoration is what a definition's decorators say.
type decoration struct {
	flags                 facts.Flags
	line                  uint32 // of the first decorator that is not among plainDecorators
	fixture, fixtureScope string
	mocks                 int // how many arguments its patches add
	fixtureParams         facts.ID
	parametrized          map[string]facts.ID
	all                   facts.ID      // list
	unknown               []placedValue // a class's decorators that may keep or replace it
}

type placedValue struct {
	value  facts.ID
	offset uint32
}

func (l *Lowerer) decorators(definition *syntax.Node) (d decoration) {
	height := len(l.stack)
	for n := range definition.Children(syntax.Decorators) {
		if !n.Kind.IsExpression() {
			continue
		}
		value, callee := l.expression(n, facts.Calls), n
		if l.push(value); n.Kind == syntax.Call {
			callee = n.First
			l.use(value, 0, facts.CallsValue, n.Start)
		}
		name := l.Name(callee)
		flags, isPlain := plainDecorators[name]
		effect := frameworks.CallNamed(name).Effect
		if l.passesMock(n) {
			d.mocks++
		}
		switch {
		case effect == frameworks.Parametrizes:
			l.parametrize(n, value, &d)
		case effect == frameworks.DefinesFixture:
			d.fixture, d.fixtureParams = l.Name(definition), l.rows(l.argumentValue(value, frameworks.FixtureParams))
			if given := l.argument(n, frameworks.FixtureName); given.IsString() {
				d.fixture = l.StringValue(given)
			} else if given != nil {
				d.fixture = facts.AnyFixture
			}
			if given := l.argument(n, frameworks.FixtureScope); given.IsString() {
				d.fixtureScope = l.StringValue(given)
			}
			if given := l.argument(n, frameworks.FixtureAutouse); given != nil && l.Text(given) != "False" {
				d.flags |= facts.Autouse
			}
		case flags == facts.Dataclass && n.Kind == syntax.Call && l.Argument(n, -1, "kw_only") != nil:
			d.flags |= flags | pick(l.Text(l.Argument(n, -1, "kw_only")) == "False", 0, facts.KeywordOnly)
			continue
		case isPlain || frameworks.IsMark(l.Dotted(callee)):
			d.flags |= flags
			continue
		case strings.HasSuffix(strings.ToLower(name), "property"):
			d.flags |= facts.Property
			continue
		default:
			if d.flags |= facts.Wrapped; definition.Kind == syntax.ClassDef {
				d.unknown = append(d.unknown, placedValue{value, n.Start})
			}
		}
		if d.line == 0 && effect != frameworks.Parametrizes {
			d.line = uint32(l.lines.Line(n.Start))
		}
	}
	d.all = l.list(height)
	return d
}

// parametrize notes the values that pytest.mark.parametrize gives to parameters.
func (l *Lowerer) parametrize(call *syntax.Node, value facts.ID, d *decoration) {
	var names []string
	given := l.argument(call, frameworks.ParametrizeNames)
	if given.IsString() {
		names = strings.FieldsFunc(l.StringValue(given), func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
	}
	for element := range given.Children(syntax.Elts) {
		if element.IsString() {
			names = append(names, l.StringValue(element))
		}
	}
	indirect := l.argument(call, frameworks.ParametrizeIndirect)
	if d.parametrized == nil {
		d.parametrized = map[string]facts.ID{}
	}
	row := l.rows(l.argumentValue(value, frameworks.ParametrizeValues))
	for i, name := range names {
		if l.goesToFixture(indirect, name) {
			continue
		}
		if d.parametrized[name] = row; len(names) > 1 || !given.IsString() {
			d.parametrized[name] = node(l, facts.OpUnpack, row, i)
		}
	}
}

// goesToFixture reports whether parametrize's argument "indirect" may cover a name.
func (l *Lowerer) goesToFixture(indirect *syntax.Node, name string) bool {
	for element := range indirect.Children(syntax.Elts) {
		if !element.IsString() || l.StringValue(element) == name {
			return true
		}
	}
	return indirect != nil && indirect.Child(syntax.Elts) == nil && l.Text(indirect) != "False"
}

func (l *Lowerer) rows(table facts.ID) facts.ID {
	if table == facts.Nothing {
		return table
	}
	return node(l, facts.OpIterate, table, 0)
}

// argumentValue returns an argument of a call that has been walked.
func (l *Lowerer) argumentValue(call facts.ID, wanted frameworks.Argument) facts.ID {
	if l.op(call) != facts.OpCall {
		return facts.Nothing
	}
	return l.code.Argument(facts.ID(l.code.Exprs[call].B), wanted.Position, l.intern(wanted.Keyword))
}
