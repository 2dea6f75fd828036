package packaging

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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

// all is at for keys in which "*" stands for each entry. It returns the values that exist.
func (v value) all(keys string) (found []value) {
	before, after, hasStar := strings.Cut(keys, ".*.")
	if v = v.at(before); hasStar {
		v.each(func(_ string, entry value) { found = append(found, entry.all(after)...) })
	} else if v.raw != nil {
		found = []value{v}
	}
	return found
}

// pairs visits the entries of a table whose values are strings.
func (v value) pairs(visit func(key, text string)) {
	if _, isTable := v.raw.(map[string]any); isTable {
		v.each(func(key string, entry value) {
			if text, isText := entry.raw.(string); isText {
				visit(key, text)
			}
		})
	}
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
	r.pytestTable(document)
	if path.Base(r.file) == frameworks.HatchConfig {
		for _, key := range slices.Backward(strings.Split(frameworks.HatchTable, ".")) {
			document = value{map[string]any{key: document.raw}}
		}
	} else if !isPyproject {
		return nil
	}
	r.standardTables(document)
	r.poetry(document.at(frameworks.PoetryTable))
	r.hatchSources(document.at(frameworks.HatchTable + ".build"))
	r.entryPointTable("console_scripts", document.at(frameworks.FlitTable+".scripts"))
	document.at(frameworks.FlitTable + ".entrypoints").each(r.entryPointTable)
	r.layoutKeys(document)
	r.buildHooks(document)
	r.backend(document.at("build-system"))
	return nil
}

func (r reader) pytestTable(document value) {
	name, isOptional := frameworks.PytestSection(path.Base(r.file))
	table := document.at(name)
	if entries, _ := table.raw.(map[string]any); name == "" || len(entries) == 0 && !isOptional {
		return
	}
	if inner := table.at(frameworks.PytestINITable); inner.raw != nil {
		table = inner
	}
	r.pytest(func(key string) []string {
		switch setting := table.at(key); raw := setting.raw.(type) {
		case string:
			return splitWords(raw)
		case []any:
			return append([]string{}, setting.strings()...)
		}
		return nil
	})
}

func (r reader) entryPointTable(group string, table value) {
	table.each(func(name string, target value) {
		if target.at("type").text() == "file" {
			r.addScripts(target.at("reference").strings()...)
			return
		}
		for _, form := range []value{target, target.at("callable"), target.at("reference")} {
			if form.text() != "" {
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
		from, include, to := entry.at("from").text(), entry.at("include").text(), entry.at("to").text()
		r.addRoots(from) // also with "to", which an editable install ignores
		r.Packages = append(r.Packages, strings.ReplaceAll(include, "/", "."))
		if strings.ContainsAny(include, "*?[") {
			include, _ = doublestar.SplitPattern(include)
		}
		if dottedName(to) != "" {
			r.mount(path.Join(from, include), path.Join(to, include), false)
		}
	})
	r.entryPointTable("console_scripts", poetry.at("scripts"))
	poetry.at("plugins").each(r.entryPointTable)
}

// hatchSources reads the prefixes that Hatch removes from paths, or replaces. The wheel's own setting overrides the general one.
func (r reader) hatchSources(build value) {
	setting := func(key string) value {
		if own := build.at("targets.wheel." + key); own.raw != nil {
			return own
		}
		return build.at(key)
	}
	r.addRoots(setting("sources").strings()...)
	included := slices.Concat(setting("only-include").strings(), setting("packages").strings())
	setting("sources").pairs(func(source, place string) {
		if source != "" || included == nil {
			r.mount(source, place, false)
			return
		}
		for _, entry := range included { // an empty prefix puts all of them below the place
			r.mount(entry, path.Join(place, entry), false)
		}
	})
}

// layoutKeys reads where the build tools say that the packages, scripts and further metadata are.
func (r reader) layoutKeys(document value) {
	document.at(frameworks.PackageDirTable).pairs(r.addPackageDir)
	for _, key := range frameworks.LayoutKeys() {
		for _, found := range document.all(key.Key) {
			found.pairs(func(name, text string) { r.layoutPair(key.Holds, name, text) })
			for _, text := range found.strings() {
				r.layoutText(key.Holds, text)
			}
		}
	}
}

func (r reader) layoutPair(holds frameworks.Layout, key, text string) {
	switch holds {
	case frameworks.FoldersByPlace:
		r.mount(text, key, false)
	case frameworks.CopiesByPath:
		r.mount(key, text, true)
	case frameworks.ScriptsByPath:
		r.addScripts(key)
	}
}

func (r reader) layoutText(holds frameworks.Layout, text string) {
	switch holds {
	case frameworks.SourceRoots:
		r.addRoots(text)
	case frameworks.PackageNames:
		r.Packages = append(r.Packages, text)
	case frameworks.PackageFolders:
		r.addRoots(path.Dir(workspace.CleanDir(text)))
		r.Packages = append(r.Packages, path.Base(workspace.CleanDir(text)))
	case frameworks.Scripts:
		r.addScripts(text)
	case frameworks.EntryPointFiles:
		r.entryPointFile(text)
	case frameworks.RequirementFiles:
		r.requirementFile(text)
	case frameworks.BuiltFiles:
		r.BuiltFiles = append(r.BuiltFiles, r.resolve(text))
	case frameworks.BuiltModules:
		r.BuiltModules = append(r.BuiltModules, dottedName(text))
	}
}
