package impact

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/testselect"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// addDataFiles adds to a change the code that names some templates, data files or fixture files. It returns the files that such
// code was found for. A string with just a file's folder or the end of its name selects tests too, and does not count as naming it.
func addDataFiles(v *view.View, files []string, change *testselect.Change) (named map[string]bool) {
	named = map[string]bool{}
	byWord, byExtension, folders, isTemplate := map[string][]string{}, map[string][]string{}, map[string]bool{}, map[int]string{}
	for _, file := range files {
		if workspace.IsMetadata(file) || workspace.IsPython(file) { // these may matter to any test
			continue
		}
		name, folder := path.Base(file), path.Base(path.Dir(file))
		byWord[name] = append(byWord[name], file)
		if stem, _, _ := strings.Cut(name, "."); folder == frameworks.DataFixtureFolder {
			byWord[stem] = append(byWord[stem], file)
		}
		if position, isListed := v.Index.Snapshot.Position(file); isListed && frameworks.IsInTemplateFolder(file) {
			isTemplate[position] = file
			change.Templates = append(change.Templates, position)
		} else {
			if folders[folder] = folder != "."; path.Ext(name) != "" {
				byExtension[path.Ext(name)] = append(byExtension[path.Ext(name)], file)
			}
		}
	}
	if len(byWord) == 0 {
		return named
	}
	isWanted := func(word string) bool {
		return byWord[word] != nil || folders[word] || byExtension[path.Ext(word)] != nil
	}
	eachWordInStrings(v, isWanted, func(owner index.SymbolID, word, text string) {
		files := slices.DeleteFunc(slices.Clone(byWord[word]), func(file string) bool { return !mayName(text, word, file) })
		for _, file := range files {
			// A test that names a template may only assert that it was used.
			named[file] = named[file] || !frameworks.IsInTemplateFolder(file) || v.Summary(owner.Module).Entity != "test"
		}
		mayCompute := slices.ContainsFunc(byExtension[path.Ext(word)], func(file string) bool { return mayEndName(text, file) })
		if len(files) > 0 || mayCompute || folders[word] && !strings.Contains(text, " ") && namesFolder(text, word) {
			change.Symbols = append(change.Symbols, owner)
		}
	})
	for _, include := range index.All(v.Index, index.Includes) {
		for _, target := range include.Targets {
			if file := isTemplate[target]; file != "" && include.File != target && v.ModuleAt(v.Index.Snapshot.Files[include.File].Path) < 0 {
				named[file] = true
			}
		}
	}
	return named
}

// mayName reports whether a string that has a file's name may mean it. If it has the folder before the name, that must fit too.
// A name without its extension must end the string.
func mayName(text, word, file string) bool {
	if word != path.Base(file) && !strings.HasSuffix(text, word) {
		return false
	}
	before, _, hasFolder := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/"+path.Base(file))
	folder := before[strings.LastIndexAny(before, "/ ")+1:]
	return !hasFolder || folder == path.Base(path.Dir(file)) || folder == "" || strings.ContainsAny(folder, ".%{}$*")
}

// mayEndName reports whether a string may be the end of a file's computed name: "*.json", "{}_rates.json", "%s.json" or ".json".
func mayEndName(text, file string) bool {
	name := path.Base(text)
	end := name[strings.LastIndexAny(name, "*}")+1:]
	if at := strings.LastIndex(end, "%s"); at >= 0 {
		end = end[at+2:]
	}
	return !strings.Contains(text, " ") && strings.HasSuffix(file, end) && (end != name || name == text && end != path.Base(file))
}

// namesFolder reports whether a string ends with a folder, or goes on with a pattern or a field, as "data/*.json" does.
func namesFolder(text, folder string) bool {
	rest := strings.Trim(text[strings.LastIndex(text, folder)+len(folder):], `/\`)
	return rest == "" || strings.ContainsAny(rest, "*%{")
}

// eachWordInStrings visits the wanted words in the strings of every module, docstrings aside. A word may have dots and dashes.
func eachWordInStrings(v *view.View, isWanted func(word string) bool, visit func(owner index.SymbolID, word, text string)) {
	wordsOf := func(text string) (words []string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '-' || strings.ContainsRune(`/\:;=<>?[]{}|`+"`", r) }) {
			if isWanted(word) {
				words = append(words, word)
			}
		}
		return words
	}
	for _, module := range v.ModuleIDs() {
		if lines := v.File(module).Lines; lines == nil || wordsOf(lines.Source()) == nil {
			continue
		}
		code := v.Code(module)
		code.Root.Walk(func(n *syntax.Node) bool {
			if n.Is(syntax.Text) {
				for _, word := range wordsOf(code.Text(n)) {
					visit(v.OwnerAtLine(module, code.Lines.Line(n.Start)), word, code.Text(n))
				}
			}
			return !n.Is(syntax.Expr) || !n.First.IsString()
		})
	}
}
