package imports

import (
	"slices"
	"strings"

	"codemap/pkg/internal/program/packaging"
)

// member is the project, or a nested project with packaging metadata of its own.
type member struct {
	*packaging.Project
	folder *folder
}

// lists reports whether the member's metadata names a top-level package.
func (m *member) lists(name string) bool {
	return slices.ContainsFunc(m.Packages, func(listed string) bool { return strings.TrimRight(firstPart(listed), "*") == name })
}

// requires reports whether a top-level name looks like that of a distribution which the member depends on.
func (m *member) requires(name string) bool {
	return slices.ContainsFunc(m.Requires, func(required string) bool { return required != m.Name && resembles(required, name) })
}

func (m *member) holdsPackage(name string) bool {
	return m.folder.folders[name] != nil || m.folder.find("src/"+name) != nil
}

// resembles reports whether a distribution is likely to be imported under a name.
func resembles(distribution, name string) bool {
	name = packaging.Normalize(name)
	return distribution == name || distribution == "py"+name || distribution == "python_"+name ||
		strings.ReplaceAll(distribution, "_", "") == name
}

// provides reports whether a member's own name suggests that it installs a top-level name.
func (m *member) provides(name string) bool {
	return slices.ContainsFunc([]string{m.Name, packaging.Normalize(m.folder.name)}, func(own string) bool {
		return resembles(own, name) || slices.Contains(strings.Split(own, "_"), packaging.Normalize(name))
	})
}

// dependsOn reports whether one member requires another, directly or through other members.
func (l *layout) dependsOn(from, to *member) bool {
	reached := []*member{from}
	for i := 0; i < len(reached); i++ {
		for _, other := range l.members {
			if slices.Contains(reached[i].Requires, other.Name) && !slices.Contains(reached, other) {
				reached = append(reached, other)
			}
		}
	}
	return slices.Contains(reached, to)
}
