package rename

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/view"
	"codemap/pkg/internal/workspace"
)

// checkDistribution refuses, until forced, to move a package that a build tool finds by the name of its distribution.
func (p *modulePlanner) checkDistribution() {
	if strings.Contains(p.Plan.Old, ".") {
		return
	}
	namesProject := regexp.MustCompile(`(?im)^\s*name\s*=\s*["']` + strings.ReplaceAll(regexp.QuoteMeta(p.Plan.Old), "_", "[-_.]") + `["']`)
	for _, entry := range p.view.Index.Snapshot.Files {
		if path.Base(entry.Path) != "pyproject.toml" || !view.IsWithin(p.from, path.Dir(entry.Path)) {
			continue
		}
		d := p.open(entry.Path)
		if !namesProject.MatchString(d.text) {
			continue
		}
		for _, backend := range frameworks.BackendsByName {
			if at := strings.Index(d.text, backend); at >= 0 {
				number, _ := d.lines.Position(uint32(at))
				p.stop("overrides_outside", foundByOldName, p.remark(entry.Path, number, "this tool packages the module that has the project's name"))
			}
		}
	}
}

// isPackagedPath reports whether a hit is a folder in a path of packaging metadata, as in include = ["shop/**/*.py"].
func isPackagedPath(hit *mentions.Hit) bool {
	return workspace.IsMetadata(hit.Path) && strings.HasPrefix(hit.After, "/") && !strings.Contains(hit.Before, "://") && !strings.HasSuffix(hit.Before, "-")
}

// isInPackageList reports whether a hit is a whole string in a list of packages, as in packages = ["shop"].
func (p *modulePlanner) isInPackageList(hit *mentions.Hit) bool {
	isQuoted := func(quote string) bool {
		return strings.HasSuffix(hit.Before, quote) && strings.HasPrefix(hit.After, quote)
	}
	if !isQuoted(`"`) && !isQuoted("'") || hit.Kind != mentions.String && !workspace.IsMetadata(hit.Path) {
		return false
	}
	// The list starts on the nearest line above that is more than an item, and a class's attribute is judged by the class's line.
	lines, number := p.open(hit.Path).lines, hit.Line
	isItem := func(text string) bool {
		text = strings.TrimSpace(text)
		return text == "" || strings.ContainsAny(text[:1], `"'#`) || hit.Kind == mentions.String && strings.Contains(text, " = ") && text != lines.Text(number) && !strings.Contains(text, "[")
	}
	for number > 1 && isItem(lines.Text(number)) {
		number--
	}
	return slices.ContainsFunc(frameworks.PackageListWords, func(word string) bool { return mentions.WordOffsets(lines.Text(number), word) != nil })
}
