package imports

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/program/packaging"
)

// member is the project, or a nested project with packaging metadata of its own.
type member struct {
	*packaging.Project
	folder *folder
	nested []*member // those directly inside it

	dependencies, relatives lazy[map[*member]bool]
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
func (l *layout) dependsOn(from, to *member) bool { return l.dependencies(from)[to] }

func (l *layout) dependencies(from *member) map[*member]bool {
	return from.dependencies.get(func() map[*member]bool {
		reached := map[*member]bool{from: true}
		for queue := []*member{from}; len(queue) > 0; queue = queue[1:] {
			for _, name := range queue[0].Requires {
				for _, other := range l.membersByName[name] {
					if !reached[other] {
						reached[other], queue = true, append(queue, other)
					}
				}
			}
		}
		return reached
	})
}

// relatives returns a member, those that it requires, and those around and inside it.
func (l *layout) relatives(m *member) map[*member]bool {
	return m.relatives.get(func() map[*member]bool {
		relatives := maps.Clone(l.dependencies(m))
		for f := m.folder; f != nil; f = f.parent {
			relatives[f.member] = true
		}
		for inside := slices.Clone(m.nested); len(inside) > 0; inside = append(inside[1:], inside[0].nested...) {
			relatives[inside[0]] = true
		}
		return relatives
	})
}
