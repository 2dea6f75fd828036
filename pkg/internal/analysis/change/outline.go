package change

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/python/syntax"
)

// Outline is a file cut into parts, each with a digest of its syntax that ignores comments, layout and line numbers.
type Outline struct {
	tree     *syntax.Tree
	readable bool
	// symbols is by qualified name. A class's part leaves out its members.
	symbols map[string]*part
	// bindings is by the name that an import or the docstring gives the module.
	bindings     map[string]*part
	code, script part
	// order lists the symbols as they are defined.
	order  []string
	buffer []byte
}

type part struct {
	digest uint64
	// These two are digests of a function's decorators, and of its parameters or a class's body.
	decorators, signature uint64
	// onImport is a digest of what defining it evaluates, where that could fail; else 0.
	onImport uint64
	nodes    []*syntax.Node
}

// NewOutline parses a file. Nil content is a file that does not exist.
func NewOutline(file string, content []byte) *Outline {
	lines, undecodable := source.Read(file, content)
	o := &Outline{tree: new(syntax.Parser).Parse(lines.Source()), symbols: map[string]*part{}, bindings: map[string]*part{}}
	o.readable = undecodable == nil && o.tree.Err == nil
	o.block(o.tree.Root, place{rest: &o.code})
	return o
}

// place is where a statement stands.
type place struct {
	class string
	// rest takes the statements that define nothing.
	rest *part
	// condition is a digest of the clauses around it.
	condition uint64
}

func partOf(parts map[string]*part, name string) *part {
	if parts[name] == nil {
		parts[strings.Clone(name)] = new(part)
	}
	return parts[name]
}

// define returns a symbol's part, and notes what is evaluated to define it.
func (o *Outline) define(name string, evaluated ...*syntax.Node) *part {
	if o.symbols[name] == nil {
		o.order = append(o.order, strings.Clone(name))
	}
	p := partOf(o.symbols, name)
	for _, root := range evaluated {
		root.Walk(func(n *syntax.Node) bool {
			mayFail := n.Kind == syntax.Call || n.Kind == syntax.Name && n.Flags == 0 && !stdlib.IsBuiltin(o.tree.Name(n))
			if mayFail {
				p.onImport = o.digest(p.onImport, root)
			}
			return !mayFail
		})
	}
	return p
}

func (o *Outline) add(p *part, at place, nodes ...*syntax.Node) {
	p.digest, p.nodes = o.digest(p.digest^at.condition, nodes...), append(p.nodes, nodes...)
}

func (o *Outline) digest(seed uint64, nodes ...*syntax.Node) uint64 {
	o.buffer = o.buffer[:0]
	for _, n := range nodes {
		o.write(n)
	}
	return xxh3.HashSeed(o.buffer, seed)
}

func (o *Outline) write(n *syntax.Node) {
	o.buffer = append(append(o.buffer, byte(n.Kind), byte(n.Field), byte(n.Op), byte(n.Flags)), o.tree.Name(n)...)
	switch {
	case n.IsString():
		o.buffer = append(append(o.buffer, o.tree.StringValue(n)...), 0xff)
		return
	case n.Kind == syntax.Constant, n.Kind == syntax.Bad, n.Kind == syntax.FormattedValue, n.Kind == syntax.Interpolation:
		o.buffer = append(append(o.buffer, strings.ReplaceAll(o.tree.Text(n), "\r\n", "\n")...), 0xff)
		return
	}
	for c := n.First; c != nil; c = c.Next {
		if o.write(c); n.Kind == syntax.Compare && c != n.First && c.Next != nil { // the node knows only its first operator
			o.buffer = append(o.buffer, strings.Join(strings.Fields(o.tree.Source[c.End:c.Next.Start]), "")...)
		}
	}
	o.buffer = append(o.buffer, 0xff)
}

// header returns what a statement holds other than statements.
func header(n *syntax.Node) (nodes []*syntax.Node) {
	for c := n.First; c != nil; c = c.Next {
		if !c.IsInSuite() {
			nodes = append(nodes, c)
		}
	}
	return nodes
}

func (o *Outline) block(owner *syntax.Node, at place) {
	for n := owner.First; n != nil; n = n.Next {
		if inner := at; n.IsInSuite() {
			inner.condition += uint64(n.Field)
			o.statement(n, inner)
		}
	}
}

func (o *Outline) statement(n *syntax.Node, at place) {
	switch n.Kind {
	case syntax.FunctionDef, syntax.AsyncFunctionDef:
		p := o.define(at.class+o.tree.Name(n), header(n)...)
		if o.add(p, at, n); at.class != "" && slices.ContainsFunc(header(n), func(d *syntax.Node) bool { return strings.HasPrefix(o.tree.Name(d), "abstract") }) {
			at.rest.digest += xxh3.HashString(o.tree.Name(n)) // it decides which subclasses can be made
		}
		p.decorators = o.digest(p.decorators, slices.Collect(n.Children(syntax.Decorators))...)
		p.signature = o.digest(p.signature, slices.Collect(n.Children(syntax.Args))...)
	case syntax.ClassDef:
		at.rest, at.class = o.define(at.class+o.tree.Name(n), header(n)...), at.class+o.tree.Name(n)+"."
		o.add(at.rest, at, header(n)...)
		o.block(n, at)
		if at.rest.signature = at.rest.digest; at.rest.onImport != 0 {
			at.rest.onImport = at.rest.digest // a decorator or base may object to its body
		}
	case syntax.Assign, syntax.AnnAssign, syntax.AugAssign, syntax.TypeAlias:
		o.assignment(n, at)
	case syntax.Import, syntax.ImportFrom:
		o.importStatement(n, at)
	case syntax.Pass:
	case syntax.Expr:
		switch text := o.tree.Text(n); {
		case at.class == "" && n == o.tree.Root.First && n.First.IsString():
			o.add(partOf(o.bindings, "__doc__"), at, n)
		case at.class == "" && strings.HasPrefix(text, "__all__."):
			o.add(o.define("__all__"), at, n)
		case n.First.Kind != syntax.Constant || at.class != "":
			o.add(at.rest, at, n)
		}
	default:
		o.compound(n, at)
	}
}

func (o *Outline) compound(n *syntax.Node, at place) {
	if n.Child(syntax.Body) == nil && n.Kind != syntax.Match {
		o.add(at.rest, at, n)
		return
	}
	conditions := header(n)
	switch n.Kind {
	case syntax.If:
		if test := o.tree.Text(n.First); at.class == "" && strings.Contains(test, "__name__") && strings.Contains(test, "__main__") && n.Child(syntax.OrElse) == nil {
			at.rest = &o.script
		}
		at.rest.nodes = append(at.rest.nodes, conditions...)
	case syntax.Try, syntax.TryStar:
		for handler := range n.Children(syntax.Handlers) {
			conditions = append(conditions, header(handler)...)
		}
	case syntax.ExceptHandler:
	default:
		o.add(at.rest, at, conditions...)
	}
	at.condition = o.digest(at.condition+uint64(n.Kind), conditions...)
	o.block(n, at)
}

func (o *Outline) assignment(n *syntax.Node, at place) {
	for target := n.First; target != nil; target = target.Next {
		if target != n.First && target.Field != syntax.Targets {
			break
		}
		target.Walk(func(inner *syntax.Node) bool {
			switch inner.Kind {
			case syntax.Name:
				o.add(o.define(at.class+o.tree.Name(inner), n), at, n)
				if at.rest == &o.script {
					o.add(at.rest, at, n)
				} else if at.class != "" { // their order is that of a constructor's arguments, or of an enum's values
					o.add(at.rest, at, inner)
				}
			case syntax.Attribute, syntax.Subscript:
				o.add(at.rest, at, n)
				return false
			}
			return true
		})
	}
}

func (o *Outline) importStatement(n *syntax.Node, at place) {
	for alias := range n.Children(syntax.Names) {
		bound := alias.Child(syntax.AsName)
		if bound == nil {
			bound = alias.First
		}
		p := at.rest
		if name := o.tree.Name(bound); at.class == "" && name != "*" && o.tree.Path(n) != "__future__" {
			p = partOf(o.bindings, name)
		}
		// Imports of one name add up in any order, so that sorting them changes nothing.
		p.digest += o.digest(at.condition+uint64(o.tree.Level(n)), append(slices.Collect(n.Children(syntax.Part)), alias)...)
	}
}

func (o *Outline) mentions(p *part, names map[string]bool, found map[string]bool) (any bool) {
	for _, root := range p.nodes {
		root.Walk(func(n *syntax.Node) bool {
			if name := o.tree.Name(n); n.Kind == syntax.Name && names[name] {
				any, found[name] = true, true
			}
			return true
		})
	}
	return any
}
