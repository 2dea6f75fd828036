package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/python/pyname"
)

// LibrarySearch is what the installed libraries have for a target.
type LibrarySearch struct {
	Found []library.Definition
	// IsLikely is set if the project's own code suggests that a library has the target.
	IsLikely bool
	// IsPartial is set if the target does not say which library is meant, so that only what the project uses was searched.
	IsPartial bool
}

// IsDottedName reports whether a text has the form of a Python name, with or without dots.
func IsDottedName(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "."), func(part string) bool {
		return part == "" || strings.ContainsFunc(part, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	})
}

// SearchLibraries looks for a target that the project does not define. It tries, in turn:
//
//	Page.refresh_from_db    a member that one of the project's classes inherits
//	django.db.models.Model  a full name, or a library's file with a name or a line
//	Model.save, save        the end of a name that the project uses, or a member or base of its classes' bases
func (v *View) SearchLibraries(target string) (search LibrarySearch, err error) {
	name := Dotted(target)
	if classes := v.classesNamed(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(target, pyname.Last(name)), "."), "::")); classes != nil {
		return v.searchInherited(classes, pyname.Last(name))
	}
	if given := ParseFileTarget(target); given.Path != target {
		file, _ := v.FindPath(given.Path)
		if _, module := v.libraryFile(file); module != "" && given.HasLines {
			return v.searchNames(fmt.Sprintf("%s:%d", module, given.First))
		} else if module != "" {
			name = module + "." + Dotted(given.Name)
		}
	}
	if !IsDottedName(name) {
		return search, nil
	}
	if search, err = v.searchNames(name); err != nil || search.Found != nil {
		return search, err
	}
	if search.IsLikely = v.IsImportedLibrary(name); search.IsLikely || strings.Contains(target, "::") {
		return search, nil
	}
	return v.searchUsed(name)
}

// IsImportedLibrary reports whether a dotted name starts with a third party's package that the project imports.
func (v *View) IsImportedLibrary(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	key, _ := v.Key(top)
	return IsThirdParty(top) && v.FindModule(top, false) == nil &&
		(key.ID >= 0 || slices.ContainsFunc(v.Submodules(top), func(id int) bool { return !v.IsModule(id) }))
}

// classesNamed returns the project's classes that a target may mean.
func (v *View) classesNamed(target string) []index.SymbolID {
	if target == "" {
		return nil
	}
	var ids []index.SymbolID
	if owner, name, isPlaced := strings.Cut(target, "::"); !isPlaced {
		if ids = v.DottedSymbols(target); ids == nil {
			ids = v.symbolsEndingIn(target)
		}
	} else if module := v.ModuleNamed(owner); module >= 0 {
		ids = v.Lookup(module, Dotted(name))
	}
	if ids = slices.DeleteFunc(ids, func(id index.SymbolID) bool { return v.Usage(id).Kind != index.ClassTarget }); len(ids) == 0 {
		return nil
	}
	return ids
}

func (s *LibrarySearch) add(d *library.Definition) {
	if d != nil && !slices.ContainsFunc(s.Found, func(other library.Definition) bool { return other.QName() == d.QName() }) {
		s.Found = append(s.Found, *d)
	}
}

func (v *View) searchInherited(classes []index.SymbolID, member string) (LibrarySearch, error) {
	bases := v.OutsideBases(classes)
	search := LibrarySearch{IsLikely: slices.ContainsFunc(bases, IsThirdParty)}
	if !IsDottedName(member) {
		return LibrarySearch{}, nil
	}
	lineage, err := v.ReadLineage(bases, member)
	for _, class := range classes {
		search.add(lineage.inherited(class))
	}
	return search, err
}

func (v *View) searchNames(names ...string) (search LibrarySearch, err error) {
	records, err := v.AskLibraries(names, "")
	for _, name := range names {
		for _, meaning := range records[name].Meanings {
			search.add(&meaning.Definition)
		}
	}
	return search, err
}

func (v *View) searchUsed(name string) (LibrarySearch, error) {
	var names []string
	for head := name; head != ""; head = pyname.Parent(head) {
		for _, used := range v.OutsideNamesEndingIn(head) {
			names = append(names, used.Name+name[len(head):])
		}
	}
	search, err := v.searchNames(lists.SortedSet(names)...)
	if search.IsLikely, search.IsPartial = slices.ContainsFunc(names, IsThirdParty), true; err != nil || !v.HasEnvironment() {
		return search, err
	}
	bases := v.OutsideBases(v.Classes())
	records, err := v.AskLibraries(bases, pyname.Last(name))
	for _, base := range bases {
		for _, meaning := range records[base].Meanings {
			for _, class := range meaning.Classes {
				for _, d := range []*library.Definition{&class.Definition, class.Member, meaning.Borrowed} {
					if d != nil && pyname.EndsIn(Dotted(d.QName()), name) {
						search.add(d)
					}
				}
			}
		}
	}
	slices.SortFunc(search.Found, func(a, b library.Definition) int { return cmp.Compare(a.QName(), b.QName()) })
	return search, err
}

// LibraryTarget finds the one definition in a library that a target means. missing is why the project has no answer,
// and is returned if the libraries have none either.
func (v *View) LibraryTarget(target string, missing error) (*library.Definition, error) {
	failure := AsFailure(missing)
	if failure.Code() != process.NotIndexed {
		return nil, missing
	}
	search, err := v.SearchLibraries(target)
	switch {
	case err != nil:
		return nil, err
	case len(search.Found) == 1:
		return &search.Found[0], nil
	case len(search.Found) > 1:
		var names []string
		for _, d := range search.Found {
			names = append(names, d.QName())
		}
		return nil, Ambiguous(target, names)
	case search.IsLikely && v.HasEnvironment():
		failure.Detail = "the environment has no source or stub for it either"
	case search.IsLikely:
		failure.Fix = "a library may define it, and " + NameEnvironment
	}
	return nil, failure
}

// RefuseLibraryEdit returns why a target that the project lacks cannot be changed. That is missing, unless a library has it.
func (v *View) RefuseLibraryEdit(target string, missing error) error {
	failure := AsFailure(missing)
	if failure.Code() != process.NotIndexed {
		return missing
	}
	search, err := v.SearchLibraries(target)
	switch {
	case err != nil:
	case len(search.Found) > 0:
		d := &search.Found[0]
		failure = NewFailure(process.NotIndexed, "a library's code is never edited", fmt.Sprintf("%s belongs to %s", d.QName(), &d.Library))
		failure.RejectedTarget, failure.Suggestions = &target, []string{}
		return failure
	case search.IsLikely && !v.HasEnvironment():
		failure.Fix = "a library may define it, and a library's code is never edited"
		return failure
	}
	return missing
}
