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
func (l *Linker) scriptImport(from, text string) []index.SourceImport {
	match := l.quoted.FindStringSubmatchIndex(text)
	if match == nil {
		return nil
	}
	found := index.SourceImport{Written: text[match[2]:match[3]], Names: map[string]string{}, Reexports: strings.HasPrefix(text, "export")}
	found.Files = l.scriptFile(from, found.Written)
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

func (l *Linker) scriptFile(from, written string) []int {
	places := []string{path.Join(path.Dir(from), written)}
	if !strings.HasPrefix(written, ".") {
		places = l.aliased(from, written)
		if place, ok := l.inUnit("package.json", written); ok {
			places = append(places, path.Join(place, "src"), place, path.Join(path.Dir(place), "src", path.Base(place)))
		}
	}
	for _, place := range places {
		// TypeScript imports "./a.ts" as "./a.js".
		stem, candidates := place, []string{place}
		if extension := path.Ext(place); strings.HasSuffix(extension, "js") || extension == ".jsx" {
			stem = strings.TrimSuffix(place, extension)
		}
		for _, base := range []string{stem, place + "/index"} {
			for _, extension := range []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts"} {
				candidates = append(candidates, base+extension)
			}
		}
		if files := l.firstExisting(candidates...); files != nil {
			return files
		}
	}
	return nil
}

// A tsconfig may have comments and trailing commas, so its two settings are picked from the text.
var (
	baseURL   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[^/\n]*"baseUrl"\s*:\s*"([^"]*)"`) })
	pathAlias = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]+)"\s*:\s*\[\s*"([^"]+)"`) })
)

// aliased returns the paths that an import may mean under the tsconfig.json and jsconfig.json files in the importer's
// folder and above.
func (l *Linker) aliased(from, written string) (places []string) {
	for dir := from; dir != "."; {
		dir = path.Dir(dir)
		config, base := l.manifests[path.Join(dir, "tsconfig.json")]+l.manifests[path.Join(dir, "jsconfig.json")], dir
		given := baseURL().FindStringSubmatch(config)
		if given != nil {
			base = path.Join(dir, given[1])
		}
		_, aliases, _ := strings.Cut(config, `"paths"`)
		aliases, _, _ = strings.Cut(aliases, "}")
		for _, alias := range pathAlias().FindAllStringSubmatch(aliases, -1) {
			prefix, isPattern := strings.CutSuffix(alias[1], "*")
			if rest, fits := strings.CutPrefix(written, prefix); fits && (isPattern || rest == "") {
				places = append(places, path.Join(base, strings.Replace(alias[2], "*", rest, 1)))
			}
		}
		if given != nil {
			places = append(places, path.Join(base, written))
		}
	}
	return places
}
