package environment

import (
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
)

// Distribution is what one install put into an environment. Code that has no metadata gets a distribution named
// after its top-level package.
type Distribution struct {
	// Name is normalized: in lower case, with one underscore for each run of "-", "_" and ".".
	Name, Version string
	// Key is safe as a file name, and equal for equal installs in any environment. It is "" if the files can change in place.
	Key string

	environment *Environment
	install     *install // nil if there is no metadata
	trees       []string // the packages and modules that it has beyond those that its metadata lists
}

// Distribution returns the one with a name, however that is spelled, or nil.
func (e *Environment) Distribution(name string) *Distribution {
	if e == nil {
		return nil
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.searchPath() // which finds the installs that are only a link
	name = normalize(name)
	for _, s := range e.sites {
		for _, candidate := range s.installs {
			if candidate.name == name {
				return e.distributionOf(candidate)
			}
		}
	}
	return nil
}

// Files returns the sorted absolute paths of its files in site-packages, or of the packages that an editable install
// leads to. Bytecode caches are left out.
func (d *Distribution) Files() []string {
	if d == nil {
		return nil
	}
	d.environment.mutex.Lock()
	defer d.environment.mutex.Unlock()
	var files []string
	if d.install != nil {
		for name := range d.install.files {
			files = append(files, filepath.Join(d.install.site.path, name))
		}
	}
	for _, tree := range d.trees {
		files = append(files, d.environment.filesBelow(tree)...)
	}
	return lists.SortedSet(files)
}

// Requires returns the sorted, normalized names of the distributions that it depends on, less those only for extras.
func (d *Distribution) Requires() []string {
	if d == nil || d.install == nil {
		return nil
	}
	read := func(name string) []byte {
		return d.environment.readMetadata(filepath.Join(d.install.path, name), false)
	}
	if strings.HasSuffix(d.install.path, distInfo) {
		return requiredByMetadata(read("METADATA"))
	}
	return lists.SortedSet(slices.Concat(requiredByMetadata(read("PKG-INFO")), requiredByEgg(read("requires.txt"))))
}

func requiredByMetadata(content []byte) (names []string) {
	for _, line := range textfile.Lines(content) {
		if line == "" { // the description follows
			break
		}
		field, value, _ := strings.Cut(line, ":")
		_, marker, _ := strings.Cut(value, ";")
		if name := requirementName(value); strings.EqualFold(field, "Requires-Dist") && name != "" && !strings.Contains(marker, "extra") {
			names = append(names, name)
		}
	}
	return lists.SortedSet(names)
}

// requiredByEgg reads requires.txt, whose sections are headed [extra], [extra:marker] or [:marker].
func requiredByEgg(content []byte) (names []string) {
	isExtra := false
	for _, line := range textfile.Lines(content) {
		if strings.HasPrefix(line, "[") {
			isExtra = !strings.HasPrefix(line, "[:")
		} else if name := requirementName(line); name != "" && !isExtra {
			names = append(names, name)
		}
	}
	return names
}

func requirementName(requirement string) string {
	requirement = strings.TrimSpace(requirement)
	if end := strings.IndexFunc(requirement, func(r rune) bool { return !isNameCharacter(r) }); end >= 0 {
		requirement = requirement[:end]
	}
	return normalize(requirement)
}

func isNameCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || isSeparator(r)
}

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

func normalize(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(strings.TrimSpace(name)), isSeparator), "_")
}
