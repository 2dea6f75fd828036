package impact

import (
	"path"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/python/frameworks"
)

// folderAbovePackages returns the folder that a module is imported from.
func (r *runner) folderAbovePackages(module int) string {
	dir := path.Dir(r.Path(module))
	for dir != "." && r.ModuleAt(path.Join(dir, "__init__.py")) >= 0 {
		dir = path.Dir(dir)
	}
	return dir
}

// unittestLine runs some files that are imported from one folder, or with no paths, all tests there.
// Like "discover -s tests", it starts where the code is and puts the folder of the tests on the path, so that they can import their neighbours.
func (r *runner) unittestLine(folder string, paths []string) string {
	holdsCode := map[string]bool{}
	for _, m := range r.ModuleIDs() {
		if r.Summary(m).Entity != "test" {
			holdsCode[r.folderAbovePackages(m)] = true
		}
	}
	start := folder
	for start != "." && (!holdsCode[start] || path.Base(start) == "src") && !holdsCode[path.Join(start, "src")] {
		start = path.Dir(start)
	}
	below := func(file, dir string) string { return strings.TrimPrefix(file, dir+"/") }
	var roots []string
	if folder != start && paths != nil {
		roots = append(roots, below(folder, start))
	}
	if source := path.Join(start, "src"); folder != source && holdsCode[source] {
		roots = append(roots, "src")
	}
	line := frameworks.UnittestCommand
	if roots != nil {
		line = "PYTHONPATH=" + textfile.ShellWord(strings.Join(roots, ":")) + "${PYTHONPATH:+:$PYTHONPATH} " + line
	}
	if paths == nil && folder != start {
		line += " discover -s " + textfile.ShellWord(below(folder, start))
	}
	return r.inFolder(start, line+" "+textfile.ShellLine(lists.Map(paths, func(file string) string {
		return strings.ReplaceAll(strings.TrimSuffix(below(file, folder), ".py"), "/", ".")
	})))
}
