package packaging

import (
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/workspace"
)

// value is any TOML value. A value of an unexpected type reads as empty, since other tools own these tables.
type value struct{ raw any }

func (v value) at(keys string) value {
	for key := range strings.SplitSeq(keys, ".") {
		table, _ := v.raw.(map[string]any)
		v = value{table[key]}
	}
	return v
}

func (v value) text() string {
	text, _ := v.raw.(string)
	return text
}

func (v value) strings() []string {
	texts, _ := workspace.Strings(v.raw)
	return texts
}

// each visits the entries of a table in order of key, or the items of a list with no key.
func (v value) each(visit func(key string, v value)) {
	switch raw := v.raw.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(raw)) {
			visit(key, value{raw[key]})
		}
	case []any:
		for _, item := range raw {
			visit("", value{item})
		}
	}
}

func (r reader) toml(text string) error {
	var document value
	isPyproject := path.Base(r.file) == "pyproject.toml"
	r.Distribution = r.Distribution || isPyproject
	if err := workspace.DecodeTOML([]byte(text), &document.raw); err != nil {
		return err
	}
	r.lines = strings.Split(text, "\n")
	for _, name := range frameworks.PytestTables {
		if table := document.at(name); table.raw != nil {
			r.pytest(func(key string) []string {
				if text := table.at(key).text(); text != "" {
					return strings.Fields(text)
				}
				return table.at(key).strings()
			})
			break
		}
	}
	if isPyproject {
		r.standardTables(document)
		r.poetry(document.at(frameworks.PoetryTable))
		r.layoutKeys(document)
	}
	return nil
}

func (r reader) entryPointTable(group string, table value) {
	table.each(func(name string, target value) {
		for _, form := range []value{target, target.at("callable"), target.at("reference")} {
			if form.text() != "" && target.at("type").text() != "file" {
				r.addEntryPoint(facts.EntryPoint{Group: group, Name: name, Target: form.text()})
			}
		}
	})
}

// standardTables reads PEP 621 and PEP 735.
func (r reader) standardTables(document value) {
	project := document.at("project")
	r.setName(project.at("name").text())
	r.require(project.at("dependencies").strings()...)
	for _, groups := range []value{project.at("optional-dependencies"), document.at("dependency-groups")} {
		groups.each(func(_ string, group value) { r.require(group.strings()...) })
	}
	r.entryPointTable("console_scripts", project.at("scripts"))
	r.entryPointTable("gui_scripts", project.at("gui-scripts"))
	project.at("entry-points").each(r.entryPointTable)
}

func (r reader) poetry(poetry value) {
	r.setName(poetry.at("name").text())
	requireKey := func(name string, _ value) { r.require(name) }
	poetry.at("dependencies").each(requireKey)
	poetry.at("dev-dependencies").each(requireKey)
	poetry.at("group").each(func(_ string, group value) { group.at("dependencies").each(requireKey) })
	poetry.at("packages").each(func(_ string, entry value) {
		r.addRoots(entry.at("from").text())
		r.Packages = append(r.Packages, strings.ReplaceAll(entry.at("include").text(), "/", "."))
	})
	r.entryPointTable("console_scripts", poetry.at("scripts"))
	poetry.at("plugins").each(r.entryPointTable)
}

// layoutKeys reads where the build tools say that the packages are.
func (r reader) layoutKeys(document value) {
	document.at(frameworks.PackageDirTable).each(func(name string, dir value) { r.addPackageDir(name, dir.text()) })
	for _, key := range frameworks.LayoutKeys() {
		for _, text := range document.at(key.Key).strings() {
			switch key.Holds {
			case frameworks.SourceRoots:
				r.addRoots(text)
			case frameworks.PackageNames:
				r.Packages = append(r.Packages, text)
			case frameworks.PackageFolders:
				r.addRoots(path.Dir(workspace.CleanDir(text)))
				r.Packages = append(r.Packages, path.Base(workspace.CleanDir(text)))
			}
		}
	}
}
