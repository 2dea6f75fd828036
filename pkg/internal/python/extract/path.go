package extract

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// ownFile stands for the module's own file in a path. It is one level below the module's folder.
const ownFile = "./\x03"

// findPathFolders finds the folders that a module puts on its __path__, or ahead of others on sys.path.
func (f *file) findPathFolders() {
	finder := pathFinder{file: f, values: map[string]*syntax.Node{}}
	f.Root.Walk(func(n *syntax.Node) bool {
		finder.budget = 200
		switch {
		case n.Kind == syntax.Assign || n.Kind == syntax.AnnAssign || n.Kind == syntax.AugAssign:
			target := n.First
			if target.Kind == syntax.Subscript {
				target = target.First
			}
			switch {
			case f.IsName(target, "__path__"):
				finder.extend(n.Child(syntax.Value))
			case f.isSearchPath(target) && n.Kind != syntax.AugAssign:
				finder.add(&f.out.FrontFolders, n.Child(syntax.Value))
			case n.First.Kind == syntax.Name:
				finder.bind(f.Name(n.First), n.Child(syntax.Value))
			}
		case n.Kind == syntax.For && n.First.Kind == syntax.Name:
			finder.bind(f.Name(n.First), nil)
		case n.Kind != syntax.Call || n.First.Kind != syntax.Attribute:
		case f.IsName(n.First.First, "__path__"):
			switch f.Name(n.First) {
			case "append", "extend":
				finder.extend(f.Argument(n, 0, ""))
			case "insert":
				finder.extend(f.Argument(n, 1, ""))
			}
		case f.Name(n.First) == "insert" && f.isSearchPath(n.First.First):
			finder.add(&f.out.FrontFolders, f.Argument(n, 1, ""))
		case frameworks.CallNamed(f.Name(n.First)).Effect == frameworks.ChangesSearchPath:
			finder.add(&f.out.FrontFolders, f.Argument(n, 0, "path"))
		}
		return true
	})
	slices.Sort(f.out.PathFolders)
	slices.Sort(f.out.FrontFolders)
	f.out.PathFolders, f.out.FrontFolders = slices.Compact(f.out.PathFolders), slices.Compact(f.out.FrontFolders)
}

func (f *file) isSearchPath(n *syntax.Node) bool {
	return n.Is(syntax.Attribute) && f.Name(n) == "path" && f.Name(n.First) == "sys"
}

type pathFinder struct {
	*file
	values map[string]*syntax.Node // nil for a variable that may hold several things
	budget int
}

func (p *pathFinder) bind(name string, value *syntax.Node) {
	if _, isBound := p.values[name]; isBound {
		value = nil
	}
	p.values[name] = value
}

func (p *pathFinder) extend(n *syntax.Node) {
	p.out.ExtendsPath = true
	p.add(&p.out.PathFolders, n)
}

// add records a folder, or a list of them.
func (p *pathFinder) add(folders *[]string, n *syntax.Node) {
	p.budget--
	switch {
	case n == nil, p.IsName(n, "__path__"), p.isSearchPath(n), n.Kind == syntax.Call && p.Name(n.First) == "extend_path":
	case n.Kind == syntax.Name && p.values[p.Name(n)] != nil && p.budget > 0:
		p.add(folders, p.values[p.Name(n)])
	case n.Kind == syntax.Call && p.IsName(n.First, "list"):
		p.add(folders, p.Argument(n, 0, ""))
	case n.Kind == syntax.List, n.Kind == syntax.Tuple, n.Kind == syntax.Starred,
		n.Kind == syntax.BinOp && n.Op == syntax.Add && (n.First.Kind == syntax.List || n.First.Next.Kind == syntax.List):
		for c := n.First; c != nil; c = c.Next {
			p.add(folders, c)
		}
	default:
		*folders = append(*folders, relativeFolder(p.text(n)))
	}
}

// relativeFolder cleans a path. One that does not start at the module's file may start anywhere.
func relativeFolder(text string) string {
	if !strings.HasPrefix(text, "./") && !strings.HasPrefix(text, facts.Wildcard) {
		text = facts.Wildcard + "/" + text
	}
	if _, rest, found := strings.Cut(text, facts.Wildcard); found && strings.Contains(rest, "/..") {
		return facts.Wildcard
	}
	parts := strings.Split(path.Clean(text), "/")
	for i, part := range parts {
		if strings.ContainsAny(part, facts.Wildcard+"\x03") {
			parts[i] = facts.Wildcard
		}
	}
	return strings.Join(parts, "/")
}

// text returns the path that an expression gives.
func (p *pathFinder) text(n *syntax.Node) string {
	if p.budget--; n == nil || p.budget < 0 {
		return facts.Wildcard
	}
	switch {
	case n.IsString():
		return strings.ReplaceAll(p.StringValue(n), `\`, "/")
	case p.IsName(n, "__file__"):
		return ownFile
	case n.Kind == syntax.Name:
		return p.text(p.values[p.Name(n)])
	case n.Kind == syntax.Subscript && p.IsName(n.First, "__path__"):
		return "./"
	case n.Kind == syntax.Subscript && p.Name(n.First) == "parents":
		if level := p.Text(n.Child(syntax.Index)); len(level) == 1 && '0' <= level[0] && level[0] <= '9' {
			return p.text(n.First.First) + strings.Repeat("/..", int(level[0]-'0')+1)
		}
	case n.Kind == syntax.Attribute && p.Name(n) == "parent":
		return p.text(n.First) + "/.."
	case n.Kind == syntax.Attribute && p.Name(n) == "pardir":
		return ".."
	case n.Kind == syntax.Attribute && p.Name(n) == "sep":
		return "/"
	case n.Kind == syntax.FormattedValue:
		return p.text(n.First)
	case n.Kind == syntax.BinOp && n.Op == syntax.Div:
		return p.joined(n.First, "/")
	case n.Kind == syntax.BinOp && n.Op == syntax.Add, n.Kind == syntax.JoinedStr:
		return p.joined(n.First, "")
	case n.Kind == syntax.Call:
		return p.textOfCall(n)
	}
	return facts.Wildcard
}

func (p *pathFinder) textOfCall(call *syntax.Node) string {
	switch first := call.First.Next; p.Name(call.First) {
	case "join", "Path", "PurePath", "str", "fspath", "abspath", "realpath", "normpath":
		return p.joined(first, "/")
	case "dirname":
		return p.text(first) + "/.."
	case "joinpath":
		return p.text(call.First.First) + "/" + p.joined(first, "/")
	case "with_name":
		return p.text(call.First.First) + "/../" + p.text(first)
	case "resolve", "absolute", "as_posix":
		return p.text(call.First.First)
	}
	return facts.Wildcard
}

func (p *pathFinder) joined(first *syntax.Node, separator string) string {
	var parts []string
	for n := first; n != nil; n = n.Next {
		parts = append(parts, p.text(n))
	}
	return strings.Join(parts, separator)
}
