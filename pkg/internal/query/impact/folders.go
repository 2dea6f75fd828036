package impact

import (
	"path"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/python/frameworks"
)

// folderCount says what a runner would find in a folder.
type folderCount struct {
	chosen, others int
	// isUnsafe is set if it holds a file that looks like a test and is none, belongs to another run, or would not be found.
	isUnsafe bool
}

// asFolders returns the paths of one run's test files, with a folder in the place of its files if all are chosen.
// A folder that lies at least depth deep takes their place even if it has other tests.
func (r *runner) asFolders(modules []int, depth int) []string {
	isChosen, counts, run := map[int]bool{}, map[string]folderCount{}, r.runOf(modules[0])
	for _, module := range modules {
		isChosen[module] = true
	}
	for m, runtime := range r.Runtimes() {
		isTest, isFound := runtime.Collected != nil, r.kind.FindsInFolder(r.Path(m))
		for dir := path.Dir(r.Path(m)); dir != "." && (isTest || isFound); dir = path.Dir(dir) {
			count := counts[dir]
			if count.isUnsafe = count.isUnsafe || !isTest || isChosen[m] && !isFound || r.runOf(m) != run || !r.canName(dir, run); isChosen[m] {
				count.chosen++
			} else {
				count.others++
			}
			counts[dir] = count
		}
	}
	return lists.SortedSet(lists.Map(modules, func(module int) string {
		best, covered := r.Path(module), 1
		for dir := path.Dir(best); dir != "." && !counts[dir].isUnsafe; dir = path.Dir(dir) {
			if count := counts[dir]; count.chosen > covered && (count.others == 0 || strings.Count(dir, "/")+1 >= depth) {
				best, covered = dir, count.chosen
			}
		}
		return best
	}))
}

// canName reports whether a runner finds the tests below a folder. Django's takes a dotted name, and enters only packages.
func (r *runner) canName(dir, run string) bool {
	if r.kind == frameworks.PytestRunner || r.kind == frameworks.OwnRunner && !strings.Contains(r.configured, modulesField) {
		return true
	}
	return dir != path.Dir(run) && r.ModuleAt(path.Join(dir, "__init__.py")) >= 0
}
