package languages

import (
	"cmp"
	"path"
	"strings"

	"codemap/pkg/internal/index"
)

func (l *Linker) goImport(_, text string) []index.SourceImport {
	match := l.quoted.FindStringSubmatchIndex(text)
	if match == nil {
		return nil
	}
	found, name := index.SourceImport{Written: text[match[2]:match[3]]}, strings.TrimSpace(text[:match[0]])
	dir, isOurs := l.inUnit("go.mod", found.Written)
	if root, isStandard := l.units["go.mod std"]; !isOurs && isStandard {
		dir, isOurs = path.Join(root, found.Written), true
	}
	for _, id := range l.byDir[dir] {
		if isOurs && strings.HasSuffix(l.paths[id], ".go") && !strings.HasSuffix(l.paths[id], "_test.go") {
			found.Files = append(found.Files, id)
		}
	}
	if found.IsWildcard = name == "."; name == "" {
		if name = path.Base(found.Written); strings.TrimRight(name, "0123456789") == "v" {
			name = path.Base(path.Dir(found.Written))
		}
		name = cmp.Or(l.goPackage(found.Files), name)
	}
	found.Names = map[string]string{name: ""}
	return []index.SourceImport{found}
}

// goPackage returns the package name that the files declare, or "". It skips package main, since a folder may also
// hold a generator.
func (l *Linker) goPackage(files []int) string {
	for _, id := range files {
		if statements := l.sources[id].Statements; len(statements) > 0 {
			if words := strings.Fields(statements[0].Text); len(words) == 2 && words[0] == "package" && words[1] != "main" {
				return words[1]
			}
		}
	}
	return ""
}
