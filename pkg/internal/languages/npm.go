package languages

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// npmPackage is what a package.json says about the way into a package.
type npmPackage struct {
	Name     string `json:"name"`
	TSConfig string `json:"tsconfig"`
	Exports  any    `json:"exports"`
}

func (l *Linker) readPackage(file string) {
	var found npmPackage
	decodeJSON(l.manifest(file), &found)
	if l.packages[path.Dir(file)] = found; found.Name != "" {
		l.units["package.json "+found.Name] = path.Dir(file)
	}
}

// exportedAs returns the paths that "exports" gives for a name in one of the project's packages, under any condition.
func (l *Linker) exportedAs(written string) (places []string) {
	dir, rest, ok := l.unitOf("package.json", written)
	if !ok {
		return nil
	}
	exports := l.packages[dir].Exports
	subpaths, _ := exports.(map[string]any)
	target, star, isListed := bestMatch(subpaths, "."+rest)
	if !isListed && rest == "" {
		target = exports
	}
	var add func(target any)
	add = func(target any) {
		conditions, _ := target.(map[string]any)
		for _, condition := range slices.Sorted(maps.Keys(conditions)) {
			if !strings.HasPrefix(condition, ".") {
				add(conditions[condition])
			}
		}
		for _, file := range stringsOf(target) {
			places = append(places, path.Join(dir, strings.ReplaceAll(file, "*", star)))
		}
	}
	add(target)
	return places
}

// usualPlaces returns what an import means under the aliases that are customary in a package. Bundlers define them in
// code, or in a generated tsconfig that git ignores.
func (l *Linker) usualPlaces(from, written string) (places []string) {
	var folders []string
	alias, rest, _ := strings.Cut(written, "/")
	switch alias {
	case "$lib":
		folders = []string{"src/lib"}
	case "@", "~":
		folders = []string{"src", "app", "."}
	}
	for dir := from; dir != "." && folders != nil && places == nil; {
		dir = path.Dir(dir)
		if _, isPackage := l.packages[dir]; isPackage {
			for _, folder := range folders {
				places = append(places, path.Join(dir, folder, rest))
			}
		}
	}
	return places
}
