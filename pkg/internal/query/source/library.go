package source

import (
	"slices"

	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// libraryExcerpts shows a target that the project does not have. missing is the failure that says so.
func libraryExcerpts(v *view.View, target string, missing error, o *showOptions, c *view.Completeness) ([]excerpt, error) {
	d, err := v.LibraryTarget(target, missing)
	if err != nil {
		return nil, err
	}
	file := v.LibraryPath(d)
	var found []excerpt
	if d.QualifiedName == "" {
		found, err = fileExcerpts(v, target, view.FileTarget{Path: file}, o, c)
		return markExcerpts(found, &d.Library), err
	}
	lines, _, err := readToShow(v, file)
	if err != nil {
		return nil, err
	}
	for i := range d.Symbols {
		found = append(found, excerptOf(file, &d.Symbols[i], lines))
	}
	return markExcerpts(found, &d.Library), nil
}

// moduleFile returns the file of the module that an operand names, in the project or in a library. If there is none, it may
// give the advice that the operand's failure should end with.
func moduleFile(v *view.View, name string) (file, advice string, err error) {
	// "flask.json" is a module, but "cart.ts" is likelier a missing file, and not worth building an index for.
	if !view.IsDottedName(name) || workspace.IsPython(name) || workspace.Language(name) != "" && !v.HasEnvironment() {
		return "", "", nil
	}
	if v.Open() == nil { // the other operands need no index
		if id := v.ModuleNamed(name); id >= 0 {
			return v.Path(id), "", nil
		}
		if !v.HasEnvironment() && v.IsImportedLibrary(name) {
			return "", "a library may have this module, and " + view.NameEnvironment, nil
		}
	}
	records, err := v.AskLibraries([]string{name}, "")
	if module := records[name].Module; module != nil {
		file = v.LibraryPath(module)
	}
	return file, "", err
}

// libraryMatches finds a name that the project does not define, and notes what was not searched.
func libraryMatches(v *view.View, query string, c *view.Completeness) (matches []found, err error) {
	search, err := v.SearchLibraries(query)
	switch hasEnvironment := v.HasEnvironment(); {
	case hasEnvironment && search.IsPartial:
		noteNotCovered(c, "library-names-that-the-project-does-not-use")
		c.Hint = "in libraries, only the names that the project uses and the members of its classes' bases were searched; a full dotted name finds any other"
	case !hasEnvironment && search.IsLikely:
		noteNotCovered(c, "installed-libraries")
		c.Hint = "a library may define " + query + ", and " + view.NameEnvironment
	}
	for i := range search.Found {
		matches = append(matches, matchesOf(v, query, &search.Found[i])...)
	}
	return matches, err
}

func matchesOf(v *view.View, query string, d *library.Definition) (matches []found) {
	for _, symbol := range d.Symbols {
		matches = append(matches, found{
			query, "exact", pyname.Last(symbol.QualifiedName), symbol.QualifiedName, symbol.Type, "python", v.LibraryPath(d),
			symbol.StartLine, symbol.EndLine, symbol.First(), symbol.EndLine - symbol.First() + 1, &d.Library, d.QName(),
		})
	}
	return matches
}

func noteNotCovered(c *view.Completeness, what string) {
	if !slices.Contains(c.NotCovered, what) {
		c.NotCovered = append(c.NotCovered, what)
	}
}
