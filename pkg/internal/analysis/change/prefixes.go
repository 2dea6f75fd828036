package change

import (
	"fmt"
	"path"
	"strconv"
	"strings"
)

// withPrefixes gives every header of git's the usual a/ and b/, whatever --no-prefix or --src-prefix made of them.
func withPrefixes(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for start, line := range lines {
		names, isHeader := strings.CutPrefix(line, "diff --git ")
		if !isHeader {
			continue
		}
		end := start + 1
		for end < len(lines) && !strings.HasPrefix(lines[end], "@@") && !strings.HasPrefix(lines[end], "diff ") {
			end++
		}
		header := lines[start:end]
		from, to := movedNames(header)
		if from == "" || to == "" {
			from = commonName(strings.TrimSuffix(names, "\n"))
			to = from
		}
		if from == "" {
			continue
		}
		from, to = quoted("a/"+from), quoted("b/"+to)
		header[0] = "diff --git " + from + " " + to + "\n"
		for i, line := range header {
			if strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "--- /dev/null") {
				header[i] = "--- " + from + "\n"
			} else if strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "+++ /dev/null") {
				header[i] = "+++ " + to + "\n"
			}
		}
	}
	return strings.Join(lines, "")
}

// movedNames returns the paths of a rename or a copy, which git writes without a prefix.
func movedNames(header []string) (from, to string) {
	for _, line := range header {
		if words := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(words) == 3 && (words[0] == "rename" || words[0] == "copy") {
			if words[1] == "from" && from == "" {
				from = unquoted(words[2])
			} else if words[1] == "to" && to == "" {
				to = unquoted(words[2])
			}
		}
	}
	return from, to
}

// commonName returns the path that a header's two names end in; "" if there is none, or they have the usual prefixes.
// A name may hold spaces, so each space is tried as the one between them.
func commonName(names string) (longest string) {
	const longestHeader = 8192
	for at := range min(len(names), longestHeader) {
		if names[at] != ' ' {
			continue
		}
		from, to := unquoted(names[:at]), unquoted(names[at+1:])
		if strings.HasPrefix(from, "a/") && strings.HasPrefix(to, "b/") {
			return ""
		}
		for path.Base(from) == path.Base(to) && len(from) > len(longest) {
			if strings.HasSuffix("/"+to, "/"+from) {
				longest = from
			}
			_, from, _ = strings.Cut(from, "/")
		}
	}
	return longest
}

func unquoted(name string) string {
	if text, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return text
	}
	return name
}

// quoted writes a name as git does, with octal escapes.
func quoted(name string) string {
	text := []byte{'"'}
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			text = fmt.Appendf(text, `\%03o`, b)
		} else {
			text = append(text, b)
		}
	}
	return string(text) + `"`
}
