package view

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/pyname"
)

// FindPath finds a path from the working folder, or else from the root. It returns it from the root, if it is in the project.
func (v *View) FindPath(given string) (file string, info os.FileInfo) {
	for _, candidate := range []string{v.fromWorkingFolder(given), filepath.Join(v.Tree.Path, given)} {
		if info, err := os.Stat(candidate); err == nil && given != "" {
			if relative, inside := v.Tree.Rel(candidate); inside {
				return relative, info
			}
			file, _ = filepath.Abs(candidate)
			return file, info
		}
	}
	return path.Clean(filepath.ToSlash(given)), nil
}

// fromWorkingFolder returns a path as the system takes it. A confined view has its root as the working folder, since one server answers for several.
func (v *View) fromWorkingFolder(given string) string {
	if v.options.Confined && !filepath.IsAbs(given) {
		return filepath.Join(v.Tree.Path, given)
	}
	return given
}

// Confine refuses a path of FindPath that leads out of the project, if the view is confined.
// The Python files of its environment are allowed.
func (v *View) Confine(file string) error {
	if !v.options.Confined {
		return nil
	}
	place := v.Tree.Abs(file)
	if real, err := filepath.EvalSymlinks(place); err == nil {
		place = real
	}
	if _, inside := v.Tree.Rel(place); !inside && v.LibraryOf(file) == nil {
		return RejectFile("it lies outside the project", file)
	}
	return nil
}

// PathInProject is FindPath for an operand that narrows a question down.
func (v *View) PathInProject(given string) (string, error) {
	file, info := v.FindPath(given)
	if given != "" && (info == nil || filepath.IsAbs(file)) {
		return "", RejectFile("the project has no such file or folder", given)
	}
	return file, nil
}

// IsWithin reports whether a path is a folder or lies in it. Both are relative to the root.
func IsWithin(file, dir string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

// FileTarget is a target that may name a file, and a part of it.
type FileTarget struct {
	Path, Name string
	First      int
	Last       int // 0 for "path:line"
	HasLines   bool
}

// Pick returns the positions of the symbols that the target means in its file.
func (t FileTarget) Pick(symbols []outline.Symbol) []int {
	if !t.HasLines {
		return symbolsNamed(symbols, t.Name)
	}
	if position := outline.At(symbols, t.First); position >= 0 {
		return []int{position}
	}
	return nil
}

// ParseFileTarget splits "path::name", "path:line" and "path:first-last". Anything else is taken as a path.
func ParseFileTarget(target string) FileTarget {
	if file, name, hasName := strings.Cut(target, "::"); hasName {
		return FileTarget{Path: file, Name: name}
	}
	colon := strings.LastIndexByte(target, ':')
	from, to, isRange := strings.Cut(target[colon+1:], "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if colon <= 0 || firstErr != nil || isRange && lastErr != nil {
		return FileTarget{Path: target}
	}
	if outer := ParseFileTarget(target[:colon]); outer.HasLines && !isRange { // a compiler's "path:line:column"
		return outer
	}
	return FileTarget{Path: target[:colon], First: first, Last: last, HasLines: true}
}

// symbolsNamed tries a whole qualified name, then its end, then a heading in any case.
func symbolsNamed(symbols []outline.Symbol, name string) (positions []int) {
	for _, fits := range []func(*outline.Symbol) bool{
		func(s *outline.Symbol) bool { return Dotted(s.QualifiedName) == Dotted(name) },
		func(s *outline.Symbol) bool {
			return s.Name == name || pyname.EndsIn(Dotted(s.QualifiedName), Dotted(name))
		},
		func(s *outline.Symbol) bool { return s.Type == outline.Heading && strings.EqualFold(s.Name, name) },
	} {
		for i := range symbols {
			if fits(&symbols[i]) {
				positions = append(positions, i)
			}
		}
		if positions != nil {
			break
		}
	}
	return positions
}

// Dotted writes a name as Python would, whatever its language separates the parts with.
func Dotted(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "::", "."), `\`, ".")
}

// IsHeldBy reports whether the parts of a name before its last occur, in order, in a symbol's folders, module and holders.
func (v *View) IsHeldBy(id index.SymbolID, name string, spell func(string) string) bool {
	split := func(text string) []string {
		return strings.FieldsFunc(spell(Dotted(text)), func(r rune) bool { return r == '.' || r == '/' })
	}
	holders := func(text string) []string { return split(strings.TrimSuffix(Dotted(text), pyname.Last(Dotted(text)))) }
	scope := append(split(v.Summary(id.Module).Name), holders(v.QualifiedName(id))...)
	for _, part := range holders(name) {
		at := slices.Index(scope, part)
		if at < 0 && part != "crate" {
			return false
		}
		scope = scope[at+1:]
	}
	return true
}

// BareWords drops what naming conventions differ in.
func BareWords(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' || r == '$' || r == '#' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
