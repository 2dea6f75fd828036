package extract

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/syntax"
)

// load records that a call loads the file at a location.
func (s *spawnFinder) load(call, location, function *syntax.Node, asText bool) {
	if !s.addLoad(call, strings.Join(s.words(location, function, 0), ""), asText) {
		s.loadsComputed, s.runsComputed = true, s.runsComputed || asText
	}
}

// addLoad records that a module is loaded from a path, and reports whether enough of the path is known for that.
func (s *spawnFinder) addLoad(at *syntax.Node, location string, asText bool) bool {
	known, ok := knownEnding(location)
	if ok = ok && path.Base(known) != ".py"; ok {
		s.out.Spawns = append(s.out.Spawns, facts.Spawn{Kind: facts.LoadsFile, Target: known, Line: s.line(at.Start), AsText: asText})
	}
	return ok
}

// execute handles exec(text). Text that is not put together on the spot may be a file's, if the module reads any.
func (s *spawnFinder) execute(call, text, function *syntax.Node) {
	const longestChain = 12
	isRead := false
	for range longestChain {
		switch {
		case text == nil:
		case text.Kind == syntax.Name:
			if parts := s.partsOf(s.Name(text), function, text.Start); len(parts) == 1 && parts[0] != nil {
				text = parts[0]
				continue
			}
			if opened := s.entered(text, function); opened != nil {
				text = opened
				continue
			}
		case text.Kind == syntax.Call:
			switch name := s.Name(text.First); {
			case name == "compile", name == "open" && text.First.Next != nil && text.First.Next.Kind != syntax.Keyword:
				text, isRead = text.First.Next, isRead || name == "open"
				continue
			case text.First.Kind == syntax.Attribute && slices.Contains([]string{"read", "read_text", "read_bytes", "open", "decode"}, name):
				text, isRead = text.First.First, isRead || name != "decode"
				continue
			}
		}
		break
	}
	switch {
	case isRead:
		s.load(call, text, function, true)
	case text == nil || text.IsString() || text.Kind == syntax.JoinedStr:
	case slices.ContainsFunc([]string{"open", "read", "read_text", "read_bytes"}, s.isWritten):
		s.loadsComputed, s.runsComputed = true, true
	}
}

// entered returns what the last with statement before a variable binds it to, or nil.
func (s *spawnFinder) entered(variable, function *syntax.Node) (manager *syntax.Node) {
	if function == nil {
		function = s.Root
	}
	function.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.WithItem && n.End <= variable.Start && s.IsName(n.First.Next, s.Name(variable)) {
			manager = n.First
		}
		return n == function || !n.IsFunction() && !n.Kind.IsExpression()
	})
	return manager
}

// listModules handles pkgutil's listing of a folder. The finders that it gives can load each module there without an import.
func (s *spawnFinder) listModules(call, folders *syntax.Node) {
	if !s.isWritten("find_spec") && !s.isWritten("find_module") {
		return
	}
	pattern := facts.Wildcard
	if s.Name(folders) == "__path__" {
		pattern = s.moduleBehind(s.Dotted(folders.First)) + "." + facts.Wildcard
	}
	s.out.DynamicImports = append(s.out.DynamicImports, facts.DynamicImport{Module: pattern, Line: s.line(call.Start), Via: "constant"})
}

// noteName records a name that a loaded file is given, if it is known.
func (s *spawnFinder) noteName(name, function *syntax.Node) {
	if text := strings.Join(s.words(name, function, 0), ""); text != "" && !strings.ContainsAny(text, unknownWord+filePrefix+"/ ") {
		s.out.LoadedAs = append(s.out.LoadedAs, text)
	}
}

// noteRegistration handles sys.modules[name] = module, where the module is made from a file.
func (s *spawnFinder) noteRegistration(n, function *syntax.Node) {
	for target := n.First; target != nil; target = target.Next {
		if target.Kind != syntax.Subscript || target.Field == syntax.Value || s.Name(target.First) != "modules" {
			continue
		}
		value := n.Child(syntax.Value)
		if value.Is(syntax.Name) {
			value = s.partsOf(s.Name(value), function, n.Start)[0]
		}
		if value.Is(syntax.Call) && slices.Contains([]string{"module_from_spec", "load_module", "load_source"}, s.Name(value.First)) {
			s.noteName(target.Child(syntax.Index), function)
		}
	}
}

// finishLoads takes any path that the file spells out for the one that it computes, and a string before it in a call for its name.
func (s *spawnFinder) finishLoads() {
	if s.loadsComputed {
		var call *syntax.Node
		s.Root.Walk(func(n *syntax.Node) bool {
			if n.Kind == syntax.Call && n.First.Next.IsString() {
				call = n
			}
			if n.IsString() && n.First != nil && !s.followed[n] && !strings.Contains(s.Text(n), " ") && s.addLoad(n, s.StringValue(n), s.runsComputed) &&
				call != nil && call.First.Next != n && n.End <= call.End {
				s.noteName(call.First.Next, nil)
			}
			return true
		})
	}
	if !slices.ContainsFunc([]string{"modules", "load_module", "load_source"}, s.isWritten) {
		s.out.LoadedAs = nil // nothing enters them in sys.modules
	}
}
