package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/analysis/coverage/datafile"
	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// LoadCoverage counts a data file of coverage.py, named by its absolute path, for the files of the project's index.
func LoadCoverage(ctx context.Context, tree *workspace.Tree, dataPath string, summary *index.Report) error {
	report := coverage.Report{Source: dataPath, Stamp: workspace.StampOf(dataPath), Files: map[string]coverage.File{}}
	data, err := datafile.Read(ctx, dataPath)
	if err != nil {
		return fmt.Errorf("cannot read the coverage in %s: %w", dataPath, err)
	}
	location, unlock, err := index.Lock(ctx, tree.Path)
	if err != nil {
		return err
	}
	defer unlock()
	reader := location.OpenOwn()
	if reader == nil {
		return errors.New("the index was removed meanwhile")
	}
	reader.Close()
	settings := datafile.ReadSettings(tree, dataPath)
	executed := matchFiles(tree, reader.Snapshot, settings, data.Files)
	if len(executed) == 0 {
		return fmt.Errorf("none of the %d files in %s is a file of this project", len(data.Files), dataPath)
	}
	// Jinja compiles a template to Python under its own name, so coverage.py may list it.
	maps.DeleteFunc(executed, func(file string, _ coverage.Executed) bool {
		return !settings.Reports(file) || !workspace.MayBePython(file)
	})
	exclusions, problems := settings.Exclusions, settings.Problems
	paths := slices.Sorted(maps.Keys(executed))
	files := make([]coverage.File, len(paths))
	parallel.Each(len(paths), func(i int) {
		content, _ := tree.Read(paths[i], source.MaxSize, nil)
		text, _ := source.Decode(content)
		regions, fits := coverage.Measure(text, executed[paths[i]], exclusions)
		if lines := slices.Sorted(maps.Keys(executed[paths[i]])); len(lines) > 0 {
			files[i].ImportedIn = executed[paths[i]][lines[0]]
		}
		if files[i].Regions = regions; fits && workspace.StampOf(tree.Abs(paths[i])).ModTime <= report.Stamp.ModTime {
			files[i].Hash = workspace.HashOf(content)
		}
	})
	earlier := coverage.Load(location)
	for i, file := range files {
		if report.Files[paths[i]] = file; file.Hash == (workspace.Hash{}) {
			if earlier != nil && earlier.Source == report.Source && earlier.Stamp == report.Stamp {
				report.Files[paths[i]] = earlier.Files[paths[i]] // counted while the text was still the measured one
			}
			problems = append(problems, workspace.Problem{Path: paths[i], Reason: "it has changed since its coverage was measured", Harmless: true})
		}
	}
	report.Contexts = data.Contexts
	summary.Measured, summary.Problems = len(paths), append(summary.Problems, problems...)
	if err := report.Save(location); err != nil || !slices.ContainsFunc(data.Contexts, func(context string) bool { return context != "" }) {
		return err
	}
	return saveSources(tree, reader.Snapshot, &report, location)
}

// saveSources keeps the Python files that have not been written since the data file was.
func saveSources(tree *workspace.Tree, snapshot *workspace.Snapshot, report *coverage.Report, location index.Location) error {
	var paths []string
	for _, entry := range snapshot.Files {
		if workspace.MayBePython(entry.Path) && workspace.StampOf(tree.Abs(entry.Path)).ModTime <= report.Stamp.ModTime {
			paths = append(paths, entry.Path)
		}
	}
	return report.SaveSources(location, paths, func(path string) []byte {
		content, err := tree.Read(path, source.MaxSize, nil)
		if err != nil {
			return nil
		}
		return lists.OrEmpty(content)
	})
}

// matchFiles finds the project's file for each recorded path. Those may be of another checkout or machine, or of an installed copy.
func matchFiles(tree *workspace.Tree, snapshot *workspace.Snapshot, settings *datafile.Settings, recorded map[string]coverage.Executed) map[string]coverage.Executed {
	// An installed copy has lost the folders above its package.
	byEnding := map[string][]string{}
	for _, entry := range snapshot.Files {
		for ending, more := entry.Path, strings.HasSuffix(entry.Path, ".py"); more; _, ending, more = strings.Cut(ending, "/") {
			byEnding[ending] = append(byEnding[ending], entry.Path)
		}
	}
	matches, roots := map[string]string{}, map[string]int{}
	rootOf := func(name string) string { return strings.TrimSuffix(strings.ReplaceAll(name, `\`, "/"), matches[name]) }
	for name := range recorded {
		if file := settings.Locate(name, func(file string) bool { return snapshot.Find(file) != nil }); file != "" {
			matches[name] = file
			roots[rootOf(name)] += 2 // it is certain
			continue
		}
		slashed := path.Clean(strings.ReplaceAll(name, `\`, "/"))
		if _, installed, found := strings.Cut(slashed, "site-packages/"); found {
			if files := byEnding[installed]; len(files) == 1 && snapshot.Find(path.Join(strings.TrimSuffix(files[0], installed), "__init__.py")) == nil {
				matches[name] = files[0]
			}
			continue
		}
		if inside, found := strings.CutPrefix(slashed, strings.ReplaceAll(tree.Path, `\`, "/")+"/"); found && snapshot.Find(inside) == nil {
			continue
		}
		for ending, more := slashed, true; more && matches[name] == ""; _, ending, more = strings.Cut(ending, "/") {
			if snapshot.Find(ending) != nil {
				matches[name] = ending
				roots[rootOf(name)]++
			}
		}
	}
	executed := map[string]coverage.Executed{}
	for name, file := range matches {
		// A file name without a folder could be any project's file of that name.
		if !strings.Contains(file, "/") && roots[rootOf(name)] == 1 && len(roots) > 1 {
			continue
		}
		if executed[file] == nil {
			executed[file] = coverage.Executed{}
		}
		for line, contexts := range recorded[name] {
			executed[file][line] = append(executed[file][line], contexts...)
		}
	}
	return executed
}
