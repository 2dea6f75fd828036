package libraries

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
)

// vocabulary says how a whole distribution uses each name. It comes from the words of its files, which are not parsed,
// so a word in a comment counts too. That can only add a doubt.
type vocabulary struct {
	words    string    // a line for each, sorted, as encode writes them
	patterns []pattern // given to getattr or hasattr
}

// wordList is a vocabulary while its files are read.
type wordList struct {
	words    map[string]usage
	patterns []pattern
}

type usage struct {
	ways    way
	modules []string // those with a def of the name, or that assign it on another object
}

func (u usage) has(w way) bool { return u.ways&w != 0 }

// way is a way to use a name. All but defined and quoted are on an object other than self.
type way uint8

const (
	called   way = 1 << iota // x.name(
	read                     // x.name
	assigned                 // x.name =
	probed                   // hasattr(x, "name")
	defined                  // def name, class name, name = and self.name =
	quoted                   // "name"
)

func (c *Class) vocabulary() *vocabulary { return c.File.Module.vocabulary() }

func (m *Module) vocabulary() *vocabulary {
	s, owner := m.set, m.Distribution
	if s.vocabularies[owner] == nil {
		encoded, _ := s.cache.get(owner, "vocabulary", func() ([]byte, error) { return s.readVocabulary(m).encode(), nil })
		s.vocabularies[owner] = decodeVocabulary(encoded)
	}
	return s.vocabularies[owner]
}

// readVocabulary reads the distribution that has a module.
func (s *Set) readVocabulary(m *Module) *wordList {
	v, root := &wordList{words: map[string]usage{}}, filepath.Dir(cmp.Or(m.Source, m.Stub))
	for range strings.Count(m.Name, ".") {
		root = filepath.Dir(root)
	}
	if m.IsPackage {
		root = filepath.Dir(root)
	}
	for _, path := range m.Distribution.Files() {
		var module string
		if inner, isPython := strings.CutSuffix(strings.TrimPrefix(path, root+string(filepath.Separator)), ".py"); isPython {
			module = strings.TrimSuffix(strings.ReplaceAll(filepath.ToSlash(inner), "/", "."), ".__init__")
		}
		if module == "" && !slices.Contains([]string{".html", ".jinja", ".jinja2", ".j2"}, filepath.Ext(path)) || isTest(module) {
			continue
		}
		if text, err := s.environment.Read(path); err == nil {
			v.add(text, module)
		}
	}
	return v
}

// isTest reports whether a module is one of a library's own tests, whose classes stand in for those of its users.
func isTest(module string) bool {
	return strings.Contains(module, ".tests.") || frameworks.IsTestStem(pyname.Last(module))
}

func isNameByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// add notes the words of one file. module is "" for a template, where reading a method calls it.
func (v *wordList) add(text []byte, module string) {
	var previous []byte
	for start := 0; start < len(text); start++ {
		if !isNameByte(text[start]) {
			continue
		}
		end := start
		for end < len(text) && isNameByte(text[end]) {
			end++
		}
		word := text[start:end]
		ways := waysOf(text[:start], previous, text[end:])
		switch {
		case module == "" && ways&(read|called) != 0:
			v.note(word, read|called, "")
		case module == "":
		case string(previous) == "def":
			v.note(word, defined, module)
		case ways == assigned:
			v.note(word, assigned, module)
		default:
			v.note(word, ways, "")
		}
		if string(word) == "getattr" || string(word) == "hasattr" {
			v.addProbe(text[end:min(end+200, len(text))])
		}
		previous, start = word, end
	}
}

// waysOf tells how a word is used from the text on both sides of it, and the word before it.
func waysOf(before, previous, after []byte) way {
	next := bytes.TrimLeft(after[:min(len(after), 4)], " ")
	isAssigned := bytes.HasPrefix(next, []byte("=")) && !bytes.HasPrefix(next, []byte("=="))
	switch last := before[max(len(before)-1, 0):]; {
	case string(last) == "." && !isSelf(string(previous)):
		if isAssigned {
			return assigned
		} else if bytes.HasPrefix(after, []byte("(")) {
			return called
		}
		return read
	case string(previous) == "class", isAssigned && bytes.HasPrefix(after, []byte(" ")): // a keyword argument has no space
		return defined
	case (string(last) == `"` || string(last) == "'") && bytes.HasPrefix(after, last):
		return quoted
	}
	return 0
}

func isSelf(receiver string) bool {
	return receiver == "self" || receiver == "cls" || receiver == "super"
}

func (v *wordList) note(word []byte, ways way, module string) {
	if known := v.words[string(word)]; known.ways|ways != known.ways || module != "" && !slices.Contains(known.modules, module) {
		if known.ways |= ways; module != "" {
			known.modules = append(known.modules, module)
		}
		v.words[string(word)] = known
	}
}

// addProbe reads the arguments of getattr or hasattr, if the name starts with a string.
func (v *wordList) addProbe(arguments []byte) {
	found := probeArguments().FindSubmatch(arguments)
	if found == nil || isSelf(string(found[1])) {
		return
	}
	p := pattern{start: string(found[2]), end: string(found[4])}
	if len(found[3])+len(found[5]) == 0 {
		v.note(found[2], probed, "")
	} else if strings.Trim(p.start+p.end, "_") != "" && !slices.Contains(v.patterns, p) {
		v.patterns = append(v.patterns, p)
	}
}

// probeArguments matches the receiver, the start of the name, a field such as %s, the end of the name, and a + after it.
var probeArguments = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(\s*([^,]+),\s*f?["'](\w*)(?:([%{][^"']*[}]|%\(\w+\)s|%s)(\w*))?["']\s*(\+?)`)
})

// encode writes a line for each pattern, and one for each word with its ways and its modules.
func (v *wordList) encode() (encoded []byte) {
	for _, p := range v.patterns {
		encoded = fmt.Appendln(encoded, p)
	}
	for _, word := range slices.Sorted(maps.Keys(v.words)) {
		if u := v.words[word]; u.ways != defined || u.modules != nil {
			encoded = fmt.Appendln(encoded, word, u.ways, strings.Join(u.modules, " "))
		}
	}
	return encoded
}

func decodeVocabulary(encoded string) *vocabulary {
	v := &vocabulary{words: encoded}
	for line := range strings.Lines(encoded) {
		if strings.Contains(line, " ") {
			break
		}
		start, end, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "*")
		v.patterns, v.words = append(v.patterns, pattern{start, end}), v.words[len(line):]
	}
	return v
}

// usage finds a word by bisecting the text. A scan asks for few of a library's words, so a map would cost more to build than it saves.
func (v *vocabulary) usage(name string) usage {
	for lines := v.words; lines != ""; {
		start := strings.LastIndexByte(lines[:len(lines)/2], '\n') + 1
		line, after, _ := strings.Cut(lines[start:], "\n")
		switch word, rest, _ := strings.Cut(line, " "); {
		case word < name:
			lines = after
		case word > name:
			lines = lines[:start]
		default:
			number, modules, _ := strings.Cut(rest, " ")
			ways, _ := strconv.ParseUint(number, 10, 8)
			return usage{way(ways), strings.Fields(modules)}
		}
	}
	return usage{}
}
