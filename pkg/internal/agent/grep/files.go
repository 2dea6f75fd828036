package grep

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/workspace"
)

// files returns what the search reads, and whether that is known. codemap's own files are left out, since they only
// repeat the project's and the agent's searches.
func (job *Job) files(ctx context.Context, tree *workspace.Tree) ([]string, bool) {
	if job.Tool == shell.GitGrep {
		return job.trackedFiles(ctx, tree)
	}
	w := walker{Job: job, ctx: ctx, tree: tree}
	if job.Tool != shell.Grep {
		if os.Getenv("RIPGREP_CONFIG_PATH") != "" {
			return nil, false
		}
		if w.ignorer = tree.Ignorer(nil); !w.ignorer.InCheckout { // ripgrep obeys .gitignore only in a checkout
			w.ignorer = nil
		}
	}
	for _, name := range job.Scope {
		info, err := tree.Root().Stat(name)
		switch {
		case err != nil:
			return nil, false
		case !info.IsDir():
			w.found = append(w.found, name)
		default:
			// A folder that is named is read even if it is ignored.
			obeysGit := w.ignorer != nil && (name == "." || !w.ignorer.Ignores(name, true))
			for dir := name; obeysGit && dir != "."; dir = path.Dir(dir) {
				obeysGit = !exists(tree.Abs(dir + "/.git"))
			}
			if job.Tool != shell.Grep && hasRipgrepRulesAbove(tree.Abs(name)) || !w.walk(name, obeysGit) {
				return nil, false
			}
		}
	}
	return w.found, true
}

// trackedFiles asks git for its files. Its settings can change the dialect, and make it enter submodules.
func (job *Job) trackedFiles(ctx context.Context, tree *workspace.Tree) (files []string, ok bool) {
	if out, _ := tree.Git(ctx, "config", "--get-regexp", `^(grep\.(patterntype|extendedregexp)|submodule\.recurse)$`).Output(); len(out) > 0 {
		return nil, false
	}
	for _, name := range job.Scope {
		if name != "." && exists(tree.Abs(name+"/.git")) {
			return nil, false
		}
	}
	out, err := tree.Git(ctx, append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, job.Scope...)...).Output()
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		if info, err := os.Lstat(tree.Abs(name)); err != nil || info.Mode().IsRegular() {
			files = append(files, name)
		}
	}
	return files, err == nil
}

type walker struct {
	*Job
	ctx     context.Context
	tree    *workspace.Tree
	ignorer *workspace.Ignorer
	found   []string
}

// walk adds the files below a folder, and reports whether it could.
func (w *walker) walk(dir string, obeysGit bool) bool {
	entries, err := os.ReadDir(w.tree.Abs(dir))
	if err != nil || w.ctx.Err() != nil {
		return false
	}
	for _, entry := range entries {
		if w.Tool != shell.Grep && isRipgrepRules(entry.Name()) {
			return false
		}
		// Another repository has rules of its own. Reading all of it finds no less.
		obeysGit = obeysGit && (dir == "." || entry.Name() != ".git")
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch isLink := entry.Type()&fs.ModeSymlink != 0; {
		case isLink && w.FollowsLinks:
			return false
		case entry.IsDir():
			if w.enters(name, obeysGit) && !w.walk(name, obeysGit) {
				return false
			}
		case entry.Type().IsRegular() && w.reads(name, obeysGit):
			w.found = append(w.found, name)
		}
	}
	return true
}

func (w *walker) enters(dir string, obeysGit bool) bool {
	name := path.Base(dir)
	switch {
	case dir == workspace.CacheDir || dir == workspace.StateDir:
		return false
	case w.Tool == shell.Grep:
		return !slices.ContainsFunc(w.ExcludedDirs, func(glob string) bool {
			matches, _ := path.Match(strings.TrimSuffix(glob, "/"), name)
			return matches
		})
	case w.hasGlobFor(name):
		return true
	case obeysGit && w.ignorer.Ignores(dir, true), name == ".git":
		return false
	}
	return w.Tool == shell.HostGrep || name[0] != '.' || w.ignorer != nil && w.ignorer.Unignores(dir, true)
}

func (w *walker) reads(file string, obeysGit bool) bool {
	name := path.Base(file)
	isPassed := len(w.Filters) == 0 || slices.ContainsFunc(w.Filters, func(filter string) bool {
		return filter == "" || strings.HasSuffix(name, ".py") || !strings.Contains(filter, "*") && strings.HasSuffix(name, ".pyi")
	})
	switch {
	case !isPassed || w.Tool == shell.Grep || w.hasGlobFor(name):
		return isPassed
	case obeysGit && w.ignorer.Ignores(file, false):
		return false
	}
	return w.Tool == shell.HostGrep || name[0] != '.' || len(w.Filters) > 0 || w.ignorer != nil && w.ignorer.Unignores(file, false)
}

// hasGlobFor reports whether a glob of the search matches a name. For ripgrep that outweighs all rules.
func (job *Job) hasGlobFor(name string) bool {
	return strings.HasSuffix(name, ".py") && slices.ContainsFunc(job.Filters, func(filter string) bool { return strings.Contains(filter, "*") })
}

// isRipgrepRules reports whether a file has ripgrep's own ignore rules, which can bring back what git ignores.
func isRipgrepRules(name string) bool { return name == ".ignore" || name == ".rgignore" }

func hasRipgrepRulesAbove(dir string) bool {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); exists(filepath.Join(dir, ".ignore")) || exists(filepath.Join(dir, ".rgignore")) {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
