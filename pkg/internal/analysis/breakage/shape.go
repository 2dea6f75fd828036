package breakage

import (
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
func (c *code) shapeOf(name string) *shape {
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
func (c *code) fieldsOf(name string) *shape {
	definitions := c.definitionsOf(name)
	if len(definitions) != 1 || definitions[0].Kind != syntax.ClassDef || c.definitionsOf(name+".__init__") != nil {
		return nil
	}
	class, hasFields, byPosition := definitions[0], false, true
	for n := class.First; n != nil; n = n.Next {
		if callee := n; n.Field == syntax.Decorators || n.Field == syntax.Bases {
			if n.Kind == syntax.Call {
				callee, byPosition = n.First, c.Argument(n, -1, "kw_only") == nil
			}
			hasFields = hasFields || slices.Contains([]string{"dataclass", "define", "frozen", "NamedTuple"}, c.Name(callee))
		}
	}
	if !hasFields {
		return nil
	}
	s, written := new(shape), []string{}
	for field := range class.Children(syntax.Body) {
		if field.Kind != syntax.AnnAssign || strings.Contains(c.Text(field.Child(syntax.Annotation)), "ClassVar") {
			continue
		}
		if c.Name(field.Child(syntax.Annotation)) == "KW_ONLY" {
			byPosition, written = false, append(written, "*")
			continue
		}
		s.params = append(s.params, parameter{name: c.Name(field.First), byPosition: byPosition, byKeyword: true, isRequired: field.Child(syntax.Value) == nil})
		written = append(written, outline.OneLine(c.Text(field)))
	}
	s.header = "class " + c.Name(class) + "(" + strings.Join(written, ", ") + ")"
	return s
}
