package scan

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// wordRoles returns the words of an unseen file, each with what it may do there. It goes by the look of single lines, since
// a file is often excluded because it is large or does not parse. So it may give a word too many roles, and never too few.
func wordRoles(file string, content []byte) map[string]index.WordRole {
	roles := map[string]index.WordRole{}
	folders := strings.Split(path.Dir(file), "/")
	for _, folder := range folders {
		roles[index.FolderMark+folder] = index.AnyRole
	}
	text, _ := source.Decode(content)
	isPython, inImport, inFrom := workspace.IsPython(file), false, false
	isCode := workspace.HoldsPython(file, content)
	for line := range strings.FieldsFuncSeq(norm.NFKC.String(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		code, _, _ := strings.Cut(line, "#")
		isImport := inImport || strings.Contains(line, "import") || strings.HasPrefix(line, "from ")
		// What an absolute "from" imports is no top-level module.
		members := len(line)
		if inImport && inFrom {
			members = 0
		} else if inFrom = strings.HasPrefix(line, "from ") && !strings.HasPrefix(line, "from .") && !strings.Contains(line, ";"); inFrom {
			members = strings.Index(line+" import", " import")
		}
		inImport = isImport && (strings.HasSuffix(code, `\`) || !strings.Contains(code, ")") && (inImport || strings.Contains(code, "(")))
		if strings.Contains(line, "from .") || strings.Contains(line, "from.") { // it imports packages without naming them
			for _, folder := range folders {
				roles[folder] |= index.MayImport
			}
		}
		addWords(roles, line, isImport || !isPython, isCode, members)
	}
	return roles
}

// addWords adds the words of a line. members is where it starts to list the members of a module, if it does.
func addWords(roles map[string]index.WordRole, line string, isImport, isCode bool, members int) {
	lastEquals, firstQuote := strings.LastIndexByte(line, '='), strings.IndexAny(line, `"'`)
	previous, end, inLoopHead := "", 0, false
	for word := range pyname.Words(line) {
		start := end + strings.Index(line[end:], word)
		end = start + len(word)
		role := index.AnyRole
		if isImport || firstQuote >= 0 && firstQuote < start && strings.IndexByte(`"'./\`, line[start-1]) >= 0 {
			role |= index.MayImport
			if before := line[:start]; start < members && (!strings.HasSuffix(before, ".") || strings.HasSuffix(before, "..") || strings.HasSuffix(before, " .")) {
				roles[index.StartMark+word] = index.AnyRole
			}
		}
		follows := strings.TrimLeft(line[end:], " \t")
		isAnnotated := strings.HasPrefix(follows, ":") && (previous == "" || line[start-1] == '.')
		isAssigned := end <= lastEquals && !strings.HasPrefix(follows, "(") && !strings.HasPrefix(follows, ".")
		isDeclared := slices.Contains([]string{"def", "class", "as", "type"}, previous)
		if inLoopHead = word != "in" && (inLoopHead || previous == "for"); isCode && (isDeclared || isAnnotated || isAssigned || inLoopHead) {
			role |= index.MayDefine
		}
		if strings.Trim(word, "0123456789") != "" {
			roles[word] |= role
		}
		if start > 0 && line[start-1] == '\\' && len(word) > 1 { // as in "\nname"
			roles[word[1:]] |= role
		}
		previous = word
	}
}
