package view

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/library"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
)

// NameEnvironment is the advice for a question about a library when there is no environment.
const NameEnvironment = "naming the project's environment would settle it: set CODEMAP_ENVIRONMENT, or environment in [tool.codemap]"

// chosenEnvironment needs no open index.
func (v *View) chosenEnvironment() workspace.Environment {
	own := library.OwnIndex(v.Tree)
	if own != nil {
		defer own.Close()
	}
	return library.ChooseEnvironment(v.Tree, own)
}

// HasEnvironment reports whether there are libraries to read.
func (v *View) HasEnvironment() bool {
	if v.opened != nil && v.IsCurrent() {
		return v.Index.Header.Environment != nil
	}
	return v.chosenEnvironment().Path != ""
}

// libraryFile returns the distribution and the module of a path of FindPath. The first is nil unless it is a Python file of the environment.
func (v *View) libraryFile(file string) (*outline.Library, string) {
	if !workspace.IsPython(file) || !filepath.IsAbs(file) && !strings.Contains(file, "-packages/") {
		return nil, ""
	}
	installed, place := environment.Open(v.Tree, v.chosenEnvironment()), filepath.Clean(v.Tree.Abs(file))
	// The environment knows its folders by their real paths, and the path given may lead through a link such as .venv.
	folder, _ := filepath.EvalSymlinks(filepath.Dir(place))
	for _, path := range []string{place, filepath.Join(folder, filepath.Base(place))} {
		if owner := installed.OwnerOfCode(path); owner != nil {
			return &outline.Library{Name: owner.Name, Version: owner.Version}, installed.ModuleAt(path)
		}
	}
	return nil, ""
}

// LibraryOf returns the distribution of a path of FindPath, or nil unless it is a Python file of the environment.
func (v *View) LibraryOf(file string) *outline.Library {
	owner, _ := v.libraryFile(file)
	return owner
}

// LibraryPath returns the path by which answers show a library's file.
func (v *View) LibraryPath(d *library.Definition) string {
	file, _ := v.FindPath(d.Path)
	return file
}

// IsThirdParty reports whether a name from outside the project is not of the standard library.
func IsThirdParty(dotted string) bool {
	top, _, _ := strings.Cut(dotted, ".")
	return !stdlib.Has(top) && top != "builtins" && top != "typing_extensions"
}

// AskLibraries has scan-index look some names up, and a member in those that are classes.
func (v *View) AskLibraries(names []string, member string) (map[string]library.Record, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsThirdParty(name) })
	if len(names) == 0 || !v.HasEnvironment() {
		return nil, nil
	}
	var out bytes.Buffer
	if err := v.runScanIndex(strings.NewReader(strings.Join(names, "\n")), &out, telemetry.LoggingOffEnv, "library", "--member="+member, "-"); err != nil {
		return nil, NewFailure(process.Failed, "reading the libraries failed", AsFailure(err).Detail)
	}
	records := map[string]library.Record{}
	for decoder := json.NewDecoder(&out); decoder.More(); {
		var record library.Record
		if err := decoder.Decode(&record); err != nil {
			return nil, NewFailure(process.Failed, "reading the libraries failed", err.Error())
		}
		records[record.Name] = record
	}
	return records, nil
}
