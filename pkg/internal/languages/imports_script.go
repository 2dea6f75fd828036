package languages

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"codemap/pkg/internal/index"
)

// scriptImport binds an import, an export from another file, or a require of JavaScript or TypeScript.
func (l *Linker) scriptImport(from, text string, configs []*scriptConfig) []index.SourceImport {
	match := l.quoted.FindStringSubmatchIndex(text)
	if match == nil {
		return nil
	}
	found := index.SourceImport{Written: text[match[2]:match[3]], Names: map[string]string{}, Reexports: strings.HasPrefix(text, "export")}
	found.Files = l.scriptFile(from, found.Written, configs)
	clause, exports := text[:match[0]], map[string]string(nil)
	if found.Files != nil {
		exports = l.sources[found.Files[0]].Exports
	}
	words := func(text string) (names []string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isNameRune(r) }) {
			if !slices.Contains([]string{"import", "export", "type", "typeof", "from", "as", "require", "await"}, word) {
				names = append(names, word)
			}
		}
		return names
	}
	if braces := l.braces.FindStringSubmatch(clause); braces != nil {
		for item := range strings.SplitSeq(braces[1], ",") {
			if names := words(item); names != nil {
				found.Names[names[len(names)-1]] = cmp.Or(exports[names[0]], names[0])
			}
		}
		clause = strings.Replace(clause, braces[0], "", 1)
	}
	// If the default export is unknown, the imported name may mean the whole module or a definition with that name.
	beforeStar, _, _ := strings.Cut(clause, "*")
	for _, name := range words(clause) {
		if found.Names[name] = ""; slices.Contains(words(beforeStar), name) {
			found.Names[name] = exports["default"]
		}
	}
	found.IsWildcard = found.Reexports && strings.Contains(clause, "*") && len(found.Names) == 0
	return []index.SourceImport{found}
}

var exportStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:export\s+default|module\.exports\s*=)\s*(?:(?:async\s+|abstract\s+)?(?:function[\s*]+|class\s+)([\w$]+)|([\w$]+)[;\s]*$)|^export\s*\{([^}]*)\}[;\s]*$`)
})

// renamedExports finds what a JavaScript or TypeScript file exports under another name; see index.Source.Exports.
func renamedExports(text string) map[string]string {
	exports := map[string]string{}
	for _, match := range exportStatement().FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[2]; name != "" {
			exports["default"] = name
		}
		for item := range strings.SplitSeq(match[3], ",") {
			if words := strings.Fields(item); len(words) == 3 && words[1] == "as" {
				exports[words[2]] = words[0]
			}
		}
	}
	return exports
}

// scriptPlaces returns the paths, perhaps without an extension, that an import may mean.
func (l *Linker) scriptPlaces(from, written string, configs []*scriptConfig) (places []string) {
	if written == "." || written == ".." || strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		return []string{path.Join(path.Dir(from), written)}
	}
	for _, config := range configs {
		places = append(places, config.places(written)...)
	}
	if place, ok := l.inUnit("package.json", written); ok {
		// Sources come first, since "exports" often names what is built from them.
		places = append(places, path.Join(place, "src"), place, path.Join(path.Dir(place), "src", path.Base(place)))
		places = append(places, l.exportedAs(written)...)
	}
	return append(places, l.usualPlaces(from, written)...)
}

func (l *Linker) scriptFile(from, written string, configs []*scriptConfig) []int {
	written, _, _ = strings.Cut(written, "?") // an option for the bundler, as in "./job?worker"
	for _, place := range l.scriptPlaces(from, written, configs) {
		// TypeScript imports "./a.ts" as "./a.js".
		stem, candidates := place, []string{place}
		if extension := path.Ext(place); strings.HasSuffix(extension, "js") || extension == ".jsx" {
			stem = strings.TrimSuffix(place, extension)
		}
		for _, base := range []string{stem, place + "/index"} {
			for _, extension := range []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue"} {
				candidates = append(candidates, base+extension)
			}
		}
		if files := l.firstExisting(candidates...); files != nil {
			return files
		}
	}
	return nil
}
