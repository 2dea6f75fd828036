package extract

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// starters are the functions that take a command line, by their last name.
var starters = []string{
	"run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput", "system", "popen",
	"create_subprocess_exec", "create_subprocess_shell", "spawn", "execvp", "execv",
}

var spawnWords = []string{
	"subprocess", "executable", "system", "popen", "runpy", "create_subprocess_exec", "create_subprocess_shell", "spec_from_file_location", "SourceFileLoader",
	"load_source", "exec", "execfile", "iter_modules", "walk_packages",
}

// These stand in a command line for parts that are not plain text.
const (
	interpreter = "python"
	unknownWord = facts.Wildcard
	filePrefix  = "\x03" // these two enclose the dotted x of x.__file__
	fileSuffix  = "\x04"
)

// findSpawns finds the calls that start a program, and any list that starts with the interpreter.
func (f *file) findSpawns(count func(word string) int) {
	// Look for "ython" first: a search that starts with a bracket is slow, since a file has so many.
	namesPython := strings.Contains(f.Source, "ython") && (strings.Contains(f.Source, `("python`) || strings.Contains(f.Source, `('python`))
	isWritten := func(word string) bool { return count(word) > 0 }
	if !namesPython && !slices.ContainsFunc(spawnWords, isWritten) && !slices.ContainsFunc(frameworks.ProcessPackages(), isWritten) {
		return
	}
	s := spawnFinder{file: f, isWritten: isWritten, followed: map[*syntax.Node]bool{}}
	s.visit(f.Root, nil)
	for _, list := range s.lists {
		if !s.followed[list.node] {
			s.add(list.node, s.words(list.node, list.function, 0))
		}
	}
	s.finishLoads()
	slices.SortStableFunc(f.out.Spawns, func(a, b facts.Spawn) int { return a.Line - b.Line })
}

type spawnFinder struct {
	*file
	lists []placedNode
	// followed holds the expressions that are part of some call's command line.
	followed map[*syntax.Node]bool
	// loadsComputed is set if the file loads a module by a path that it computes.
	loadsComputed bool
	// runsComputed is set if it runs the text of such a file.
	runsComputed bool
	isWritten    func(word string) bool
}

type placedNode struct{ node, function *syntax.Node }

func (s *spawnFinder) visit(root, function *syntax.Node) {
	root.Walk(func(n *syntax.Node) bool {
		switch {
		case n.IsFunction() && n != root:
			s.visit(n, n)
			return false
		case n.Kind == syntax.Call:
			s.call(n, function)
		case n.Kind == syntax.Assign:
			s.noteRegistration(n, function)
		case (n.Kind == syntax.List || n.Kind == syntax.Tuple) && s.Dotted(n.First) == "sys.executable" && n.First.Next != nil:
			s.lists = append(s.lists, placedNode{n, function})
		}
		return true
	})
}

func (s *spawnFinder) call(n, function *syntax.Node) {
	name, first := s.Name(n.First), cmp.Or(s.Argument(n, 0, "args"), s.Argument(n, -1, "path_name"), s.Argument(n, -1, "path"))
	if first == nil {
		return
	}
	switch {
	case name == "run_module":
		s.add(n, append([]string{interpreter, "-m"}, s.words(first, function, 0)...))
	case name == "spec_from_file_location" || name == "SourceFileLoader" || name == "load_source":
		s.load(n, cmp.Or(s.Argument(n, 1, "location"), s.Argument(n, -1, "path")), function, false)
		s.noteName(first, function)
	case name == "run_path":
		s.add(n, append([]string{interpreter}, s.words(first, function, 0)...))
		s.load(n, first, function, false)
	case name == "execfile":
		s.load(n, first, function, true)
	case s.IsName(n.First, "exec"):
		s.execute(n, first, function)
	case name == "iter_modules" || name == "walk_packages":
		s.listModules(n, first)
	case name == "create_subprocess_exec" || s.Dotted(first) == "sys.executable" && slices.Contains(starters, name):
		var words []string
		for argument := range n.Children(syntax.Args) {
			words = append(words, s.words(argument, function, 0)...)
		}
		s.add(n, words)
	case slices.Contains(starters, name) && s.comesFromStarterModule(n.First):
		words := s.words(first, function, 0)
		if len(words) == 1 {
			words = splitCommand(words[0])
		}
		s.add(n, words)
	case first.IsString() && strings.HasPrefix(s.StringValue(first), "python"): // given to a helper
		if words := splitCommand(s.StringValue(first)); len(words) > 1 && (strings.HasPrefix(words[1], "-") || strings.HasSuffix(words[1], ".py")) {
			s.add(n, words)
		}
	}
}

// knownEnding returns the trailing components of a script's path that are fully known.
func knownEnding(word string) (string, bool) {
	known := word[strings.LastIndexAny(word, unknownWord+fileSuffix)+1:]
	return strings.TrimPrefix(known, "/"), strings.HasSuffix(word, ".py") && (known == word || strings.HasPrefix(known, "/"))
}

func (s *spawnFinder) comesFromStarterModule(callee *syntax.Node) bool {
	variable, _, _ := strings.Cut(s.Dotted(callee), ".")
	return slices.ContainsFunc(s.out.Imports, func(i facts.Import) bool {
		return i.Binds() == variable && startsProcesses(i.Module) &&
			(i.Module != "asyncio" || s.Name(callee) != "run")
	})
}

// words returns the items of a list, or the one word that any other expression is. Computed parts are unknownWord.
func (s *spawnFinder) words(n, function *syntax.Node, depth int) (words []string) {
	const deepest = 12
	if s.followed[n] = true; n == nil || depth > deepest {
		return []string{unknownWord}
	}
	inner := func(n *syntax.Node) []string { return s.words(n, function, depth+1) }
	children := func(first *syntax.Node) (words []string) {
		for c := first; c != nil && c.Kind != syntax.Keyword; c = c.Next {
			words = append(words, inner(c)...)
		}
		return words
	}
	switch name := s.Name(n); {
	case n.Kind == syntax.Constant && n.First != nil:
		return []string{s.StringValue(n)}
	case s.Dotted(n) == "sys.executable":
		return []string{interpreter}
	case name == "__file__":
		return []string{filePrefix + s.Dotted(n.First) + fileSuffix}
	case n.Kind == syntax.List, n.Kind == syntax.Tuple, n.Kind == syntax.Starred:
		return children(n.First)
	case n.Kind == syntax.FormattedValue:
		return inner(n.First)
	case n.Kind == syntax.JoinedStr:
		return []string{strings.Join(children(n.First), "")}
	case n.Kind == syntax.BinOp && n.Op == syntax.Div:
		return []string{strings.Join(children(n.First), "/")}
	case n.Kind == syntax.BinOp && n.Op == syntax.Add:
		if words = children(n.First); len(words) == 2 && n.First.Kind != syntax.List && n.First.Next.Kind != syntax.List {
			return []string{words[0] + words[1]}
		}
		return words
	case n.Kind == syntax.Name:
		for _, part := range s.partsOf(name, function, n.Start) {
			words = append(words, inner(part)...)
		}
		return words
	case n.Kind == syntax.Call:
		return s.wordsOfCall(n, inner, children)
	}
	return []string{unknownWord}
}

func (s *spawnFinder) wordsOfCall(call *syntax.Node, inner, children func(*syntax.Node) []string) []string {
	switch s.Name(call.First) {
	case "join", "Path", "joinpath", "with_name":
		if receiver := call.First.First; receiver.IsString() {
			return []string{strings.Join(children(call.First.Next), s.StringValue(receiver))}
		}
		return []string{strings.Join(append([]string{unknownWord}, children(call.First.Next)...), "/")}
	case "str", "fspath", "abspath", "realpath", "quote", "list", "tuple":
		return inner(call.First.Next)
	case "resolve", "absolute", "as_posix":
		return inner(call.First.First)
	case "split":
		if call.First.Next != nil {
			return splitCommand(strings.Join(inner(call.First.Next), " "))
		}
		return splitCommand(strings.Join(inner(call.First.First), " "))
	}
	return []string{unknownWord}
}

// partsOf returns the expressions that make up a variable at an offset in a
// function: its last assignment there or in the module, and what was added to it since. A nil part is unknown.
func (s *spawnFinder) partsOf(name string, function *syntax.Node, before uint32) (parts []*syntax.Node) {
	for _, scope := range []*syntax.Node{function, s.Root} {
		scope.Walk(func(n *syntax.Node) bool {
			switch call := n.First; {
			case n.End > before && (scope != s.Root || function == nil):
			case (n.Kind == syntax.Assign || n.Kind == syntax.AnnAssign) && s.IsName(n.First, name):
				parts = []*syntax.Node{n.Child(syntax.Value)}
			case n.Kind == syntax.AugAssign && s.IsName(n.First, name):
				parts = append(parts, n.Child(syntax.Value))
			case n.Kind == syntax.Expr && call.Is(syntax.Call) && (s.Dotted(call.First) == name+".extend" || s.Dotted(call.First) == name+".append"):
				parts = append(parts, call.First.Next)
			}
			return n == scope || !n.IsFunction() && !n.Kind.IsExpression()
		})
		if parts != nil {
			return parts
		}
		if scope != nil && slices.ContainsFunc(scope.Parameters(), func(p *syntax.Node) bool { return s.Name(p) == name }) {
			break
		}
	}
	return []*syntax.Node{nil}
}

var (
	shellWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s;&|]+`) })
	pythonProgram = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(python|pypy|py)[\d.]*w?(\.exe)?$`) })
	importInCode  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^|;)\s*(?:from|import)\s+([\w.]+)`) })
)

func splitCommand(line string) []string {
	words := shellWord().FindAllString(line, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], `"'`)
	}
	return words
}

// add records what a command line runs.
func (s *spawnFinder) add(at *syntax.Node, words []string) {
	isPython, isPlaced := false, false
	note := func(kind facts.SpawnKind, target string) {
		isPlaced = isPlaced || kind != facts.RunsCommand
		s.out.Spawns = append(s.out.Spawns, facts.Spawn{Kind: kind, Target: target, Line: s.line(at.Start)})
	}
	if len(words) >= 3 && strings.HasSuffix(words[0], "sh") && words[1] == "-c" {
		words = splitCommand(words[2])
	}
	for i, word := range words {
		word = strings.ReplaceAll(word, `\`, "/")
		previous, mayBePython := words[max(i-1, 0)], isPython || words[0] == unknownWord
		// Options without a value may be joined, as in -um.
		follows := func(option string) bool {
			return mayBePython && strings.HasPrefix(previous, "-") && strings.TrimLeft(previous[1:], "bBdEiIOPqsSuv") == option
		}
		script, isScript := knownEnding(word)
		switch module, isFile := strings.CutPrefix(word, filePrefix); {
		case pythonProgram().MatchString(path.Base(word)), frameworks.RunsPython(word):
			isPython = true
		case follows("m") && !strings.Contains(word, unknownWord):
			note(facts.RunsModule, word)
		case follows("c"):
			for _, match := range importInCode().FindAllStringSubmatch(words[i], -1) {
				note(facts.RunsCode, match[1])
			}
			if !strings.Contains(word, unknownWord) {
				return
			}
		case isFile && strings.HasSuffix(module, fileSuffix) && mayBePython:
			note(facts.RunsModule, s.moduleBehind(strings.TrimSuffix(module, fileSuffix)))
		case isScript && (mayBePython && !isPlaced || i == 0 || previous == "run"):
			note(facts.RunsScript, script)
		case strings.HasSuffix(word, ".ipynb") && !strings.Contains(path.Base(word), unknownWord):
			note(facts.RunsCommand, path.Base(word))
		case (i == 0 || previous == "run" && !isPython || i == 1 && takesScript(words[0]) && !strings.HasPrefix(word, "-")) && !strings.Contains(path.Base(word), unknownWord):
			note(facts.RunsCommand, path.Base(word))
		}
	}
	if isPython && !isPlaced && (len(words) == 1 || words[len(words)-1] == "-" || strings.Contains(strings.Join(words, ""), unknownWord)) {
		note(facts.RunsUnknown, "")
	}
}

// takesScript reports whether a program runs the file that is its first argument.
func takesScript(program string) bool {
	name := path.Base(program)
	return name == "sh" || name == "bash" || name == "zsh" || pythonProgram().MatchString(name)
}

// moduleBehind returns the module that a dotted variable was imported as. The empty one is the file itself.
func (s *spawnFinder) moduleBehind(dotted string) string {
	variable, _, _ := strings.Cut(dotted, ".")
	for _, i := range s.out.Imports {
		switch {
		case i.Binds() != variable || i.Name == "" && i.As == "":
		case i.Name == "" || strings.HasSuffix(i.Module, "."):
			return i.Module + i.Name + dotted[len(variable):]
		default:
			return i.Module + "." + i.Name + dotted[len(variable):]
		}
	}
	if dotted == "" {
		return facts.ModuleName
	}
	return dotted
}

func startsProcesses(module string) bool {
	return slices.Contains([]string{"subprocess", "os", "asyncio", "asyncio.subprocess"}, module) || slices.Contains(frameworks.ProcessPackages(), module)
}
