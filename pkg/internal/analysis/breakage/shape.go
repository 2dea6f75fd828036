package breakage

import (
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// shape is what a function's users depend on: how it is called, and what kind of thing it gives back.
type shape struct {
	header  string
	params  []parameter
	binding binding
	flavor  flavor
	// wrappers is the digest of the decorators whose effect is not known.
	wrappers string
	// inner is the digest of the parameters of the functions in it, which for a decorator are its wrappers.
	inner string
	// results has the digest of each value that it returns. sizes has the length of each that is a tuple, written out.
	results []string
	sizes   []int
	// isPlaceholder is set if its body only stands in for that of an override.
	isPlaceholder bool
	// mayReturnCallable is set if some result is not plainly data.
	mayReturnCallable bool
}

type parameter struct {
	name                              string
	byPosition, byKeyword, isVariadic bool
	isRequired                        bool
}

// binding says what reading a function from its holder gives.
type binding uint8

const (
	unbound binding = iota // a function outside a class, or a static method
	instanceMethod
	classMethod
	property
)

// flavor says what calling a function gives in the place of its result.
type flavor uint8

const (
	plain flavor = iota
	coroutine
	generator
	asyncGenerator
	contextManager
	asyncContextManager
)

func (f flavor) String() string {
	return [...]string{"a plain function", "async", "a generator", "an async generator", "a context manager", "an async context manager"}[f]
}

// shapeOf returns the shape of the function with a qualified name, or nil if there is none. Overloads and setters are passed over.
// A function whose name is also assigned has no known shape, as after "send = partial(send, client)".
func (c *code) shapeOf(name string) *shape {
	if c.definitionsOf(name) == nil || c.assigned(name) != "" {
		return nil
	}
	for _, n := range slices.Backward(c.definitionsOf(name)) {
		if n.IsFunction() && !slices.ContainsFunc(slices.Collect(n.Children(syntax.Decorators)), func(d *syntax.Node) bool {
			return slices.Contains([]string{"overload", "setter", "deleter"}, c.Name(d))
		}) {
			return c.readShape(n, strings.Contains(name, "."))
		}
	}
	return nil
}

func (c *code) readShape(def *syntax.Node, isMember bool) *shape {
	s := &shape{header: outline.PythonHeader(c.Text(def))}
	for _, n := range def.Parameters() {
		isVariadic := n.Field == syntax.VarArg || n.Field == syntax.KwArg
		s.params = append(s.params, parameter{
			name: c.Name(n), isVariadic: isVariadic, isRequired: !isVariadic && (n.Next == nil || n.Next.Kind == syntax.Arg),
			byPosition: n.Field != syntax.KwOnlyArgs && n.Field != syntax.KwArg, byKeyword: n.Field != syntax.PosOnlyArgs && n.Field != syntax.VarArg,
		})
	}
	if name := c.Name(def); name == "__init_subclass__" || name == "__class_getitem__" {
		s.binding = classMethod
	} else if isMember {
		s.binding = instanceMethod
	}
	c.readBody(def, s)
	for decorator := range def.Children(syntax.Decorators) {
		c.readDecorator(decorator, s)
	}
	return s
}

func (c *code) readBody(def *syntax.Node, s *shape) {
	yields := false
	walkOwn(def, func(path nodePath) {
		n := path.node()
		if n.IsFunction() || n.Kind == syntax.Lambda {
			for _, p := range n.Parameters() {
				s.inner += fmt.Sprint(n.Kind, p.Field, p.Next == nil || p.Next.Kind == syntax.Arg)
			}
			s.inner += ";"
		}
		yields = yields || n.Kind == syntax.Yield || n.Kind == syntax.YieldFrom
		if n.Kind != syntax.Return || n.First == nil || n.First.Op == syntax.None {
			return
		}
		s.results = append(s.results, c.digest(n.First))
		s.mayReturnCallable = s.mayReturnCallable || slices.Contains([]syntax.Kind{syntax.Call, syntax.Name, syntax.Attribute, syntax.Subscript, syntax.Lambda, syntax.IfExp, syntax.BoolOp}, n.First.Kind)
		if items := slices.Collect(n.First.Children(syntax.Elts)); n.First.Kind == syntax.Tuple && !slices.ContainsFunc(items, isStarred) {
			s.sizes = append(s.sizes, len(items))
		}
	})
	switch isAsync := def.Kind == syntax.AsyncFunctionDef; {
	case isAsync && yields:
		s.flavor = asyncGenerator
	case isAsync:
		s.flavor = coroutine
	case yields:
		s.flavor = generator
	}
	s.isPlaceholder = !slices.ContainsFunc(slices.Collect(def.Children(syntax.Body)), func(n *syntax.Node) bool {
		return n.Kind != syntax.Pass && n.Kind != syntax.Raise && (n.Kind != syntax.Expr || n.First.Kind != syntax.Constant)
	})
}

func isStarred(n *syntax.Node) bool { return n.Kind == syntax.Starred }

func (c *code) readDecorator(decorator *syntax.Node, s *shape) {
	callee := decorator
	if callee.Kind == syntax.Call {
		callee = callee.First
	}
	switch name := c.Name(callee); {
	case name == "staticmethod":
		s.binding = unbound
	case name == "classmethod":
		s.binding = classMethod
	case name == "getter", strings.HasSuffix(strings.ToLower(name), "property"):
		s.binding = property
	case name == "contextmanager":
		s.flavor = contextManager
	case name == "asynccontextmanager":
		s.flavor = asyncContextManager
	case name == "abstractmethod":
		s.isPlaceholder = true
		return
	case slices.Contains([]string{"cache", "lru_cache", "deprecated", "final", "override", "no_type_check"}, name), frameworks.IsMark(c.Dotted(callee)):
		return
	default:
		s.wrappers += "@" + c.digest(decorator)
		return
	}
	s.header = "@" + c.Name(callee) + " " + s.header
}

// returnsOnlyNone reports whether a call of the function can give nothing but None.
func (s *shape) returnsOnlyNone() bool { return s.results == nil && s.flavor <= coroutine }

// returnsOnlyTuples reports whether each result, None aside, is a tuple that is written out.
func (s *shape) returnsOnlyTuples() bool { return s.sizes != nil && len(s.sizes) == len(s.results) }

// resultDiffers reports whether code that used the earlier result may fail with this one.
func (s *shape) resultDiffers(earlier *shape) bool {
	hasNewSize := slices.ContainsFunc(s.sizes, func(size int) bool { return !slices.Contains(earlier.sizes, size) })
	return s.flavor != earlier.flavor || s.returnsOnlyNone() && !earlier.returnsOnlyNone() && !s.isPlaceholder || hasNewSize && !earlier.returnsOnlyNone()
}

// fieldsOf returns the shape of the constructor that a dataclass or the like gets from its own fields, or nil for any other class.
// One with a base may inherit fields, and so has none.
func (c *code) fieldsOf(name string) *shape {
	definitions := c.definitionsOf(name)
	if len(definitions) != 1 || definitions[0].Kind != syntax.ClassDef || c.definitionsOf(name+".__init__") != nil {
		return nil
	}
	class, hasFields, byPosition := definitions[0], false, true
	for n := class.First; n != nil; n = n.Next {
		if callee := n; n.Field == syntax.Decorators || n.Field == syntax.Bases {
			if n.Kind == syntax.Call {
				callee, byPosition = n.First, byPosition && !c.hasOption(n, "kw_only", syntax.True)
			}
			if n.Field == syntax.Bases && c.Name(n) != "NamedTuple" && (n.Kind != syntax.Subscript || c.Name(n.First) != "Generic") {
				return nil
			}
			hasFields = hasFields || slices.Contains([]string{"dataclass", "define", "frozen", "NamedTuple"}, c.Name(callee))
		}
	}
	if !hasFields {
		return nil
	}
	s, written := new(shape), []string{}
	if !byPosition {
		written = append(written, "*")
	}
	for field := range class.Children(syntax.Body) {
		if field.Kind != syntax.AnnAssign || strings.Contains(c.Text(field.Child(syntax.Annotation)), "ClassVar") {
			continue
		}
		if c.Name(field.Child(syntax.Annotation)) == "KW_ONLY" {
			byPosition, written = false, append(written, "*")
			continue
		}
		if value := field.Child(syntax.Value); !c.hasOption(value, "init", syntax.False) {
			s.params = append(s.params, parameter{name: c.Name(field.First), byPosition: byPosition && !c.hasOption(value, "kw_only", syntax.True), byKeyword: true, isRequired: value == nil})
		}
		written = append(written, outline.OneLine(c.Text(field)))
	}
	// Python puts the keyword-only fields last.
	byKeyword := slices.DeleteFunc(slices.Clone(s.params), func(p parameter) bool { return p.byPosition })
	s.params = append(slices.DeleteFunc(s.params, func(p parameter) bool { return !p.byPosition }), byKeyword...)
	s.header = "class " + c.Name(class) + "(" + strings.Join(written, ", ") + ")"
	return s
}

// hasOption reports whether an expression is a call that gives a keyword a constant.
func (c *code) hasOption(call *syntax.Node, keyword string, constant syntax.Op) bool {
	if !call.Is(syntax.Call) {
		return false
	}
	given := c.Argument(call, -1, keyword)
	return given.Is(syntax.Constant) && given.Op == constant
}
