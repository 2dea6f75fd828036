package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// frameworksIn returns the frameworks that the code in a folder imports.
func frameworksIn(v *view.View, dir string) []string {
	names := []string{}
	for _, row := range frameworks.AppFrameworks {
		at := index.Seek(v.Index, index.Keys, func(key index.Key) bool { return key.Key >= row.Name })
		for ; at < index.Count(v.Index, index.Keys); at++ {
			key := index.Get(v.Index, index.Keys, at)
			if !strings.HasPrefix(key.Key+".", row.Name+".") {
				break
			}
			if key.ID >= 0 && slices.ContainsFunc(index.Get(v.Index, index.Importers, key.ID).Sites, func(site index.Site) bool { return view.IsWithin(v.Path(site.ID), dir) }) {
				names = append(names, row.Meaning)
				break
			}
		}
	}
	return names
}

func countRoutes(v *view.View, dir string) (count int) {
	routes := index.Read(v.Index, index.Routes)
	for i := range routes.Len() {
		// Decoding them all would take longer than the rest of the answer.
		if !bytes.Contains(routes.Raw(i), []byte(`"is_repeat":true`)) && (dir == "." || view.IsWithin(v.Path(routes.Get(i).Module), dir)) {
			count++
		}
	}
	return count
}

// countTemplates counts the files in templates folders. Elsewhere, a file with a template's extension is as often something else.
func countTemplates(v *view.View, dir string) (count int) {
	for _, file := range v.Index.Snapshot.Files {
		isInFolder := slices.ContainsFunc(frameworks.TemplateFolders, func(folder string) bool { return strings.Contains("/"+file.Path, "/"+folder+"/") })
		if isInFolder && workspace.IsTemplate(file.Path) && view.IsWithin(file.Path, dir) {
			count++
		}
	}
	return count
}

// frameworkLine returns the line of the text form about frameworks, or "" if there is none.
func (r *briefResult) frameworkLine() string {
	if len(r.Frameworks) == 0 {
		return ""
	}
	line := "frameworks: " + strings.Join(r.Frameworks, ", ")
	if r.RouteCount+r.TemplateCount > 0 {
		line += fmt.Sprintf("; %d %s, %d %s", r.RouteCount, english.Plural(r.RouteCount, "route"), r.TemplateCount, english.Plural(r.TemplateCount, "template"))
	}
	return line
}
