package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The things that can name an environment, other than a folder of the project.
const (
	environmentVariable = "CODEMAP_ENVIRONMENT"
	environmentSetting  = pyproject
	venvVariable        = "VIRTUAL_ENV"
	condaVariable       = "CONDA_PREFIX"
)

// Environment says where a project's libraries are installed. It is zero if there is no such place.
type Environment struct {
	// Path is the absolute prefix, without symbolic links.
	Path string `json:"path"`
	// Source is what named it: CODEMAP_ENVIRONMENT, pyproject.toml, .venv, venv, VIRTUAL_ENV or CONDA_PREFIX.
	Source string `json:"source"`
}

// ChooseEnvironment returns the environment that this process should use. setting is the one in [tool.codemap], and
// previous is the environment of the project's own index. If the one that is named cannot be used, there is none, and a
// problem says why.
func (t *Tree) ChooseEnvironment(setting string, previous Environment) (Environment, []Problem) {
	name, source := t.nameEnvironment(setting, previous)
	if isNone(name) {
		return Environment{}, nil
	}
	path, err := t.findPrefix(name, source)
	if err == nil {
		err = t.checkPrefix(name, path)
	}
	if err != nil {
		reason := fmt.Sprintf("the environment %s is not used: %v", name, err)
		return Environment{}, []Problem{{Path: source, Reason: reason, Harmless: true}}
	}
	return Environment{path, source}, nil
}

// environmentDrift returns the paths by which the environment differs from a snapshot's, and how many bytes it had to read.
func (t *Tree) environmentDrift(s *Snapshot) (changed []string, bytesRead int64) {
	name, source := t.nameEnvironment(s.EnvironmentSetting, s.Environment)
	var path string
	isSame := func() bool { return string([]rune(path)) == string([]rune(s.Environment.Path)) } // JSON replaces what is not UTF-8
	if !isNone(name) {
		// The one that the index has needs no check, since all that made it usable is observed.
		if path, _ = t.findPrefix(name, source); path != "" && !isSame() && t.checkPrefix(name, path) != nil {
			path = ""
		}
	}
	if !isSame() {
		return []string{t.shortest(cmp.Or(path, s.Environment.Path))}, 0
	}
	for _, entry := range t.possiblyChanged(s, s.Observed) {
		hash, size := hashOfObserved(entry.Path)
		if bytesRead += size; hash != entry.Hash {
			changed = append(changed, t.shortest(entry.Path))
		}
	}
	return changed, bytesRead
}

// shortest makes a path relative to the root if it lies in the project.
func (t *Tree) shortest(path string) string {
	if relative, err := filepath.Rel(t.Path, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

func isNone(name string) bool { return name == "" || strings.EqualFold(name, "none") }

// nameEnvironment returns the first name that anything gives, and what gave it.
func (t *Tree) nameEnvironment(setting string, previous Environment) (name, source string) {
	if name := os.Getenv(environmentVariable); name != "" {
		return name, environmentVariable
	}
	if setting != "" {
		return setting, environmentSetting
	}
	for _, name := range []string{".venv", "venv"} {
		if containsAny(t.Abs(name), EnvironmentMarks...) {
			return name, name
		}
	}
	if name := os.Getenv(venvVariable); name != "" {
		return name, venvVariable
	}
	// An agent's hooks often lack the variables of its shell, and the two must not undo each other's scans.
	// conda's base environment is active in every shell, so it says nothing about the project.
	name = os.Getenv(condaVariable)
	isFromVariable := slices.Contains([]string{environmentVariable, venvVariable, condaVariable}, previous.Source)
	if (name == "" || os.Getenv("CONDA_DEFAULT_ENV") == "base") && isFromVariable && StampOf(previous.Path) != (Stamp{}) {
		return previous.Path, previous.Source
	}
	return name, condaVariable
}

// findPrefix returns the real folder that a name means. A relative name starts at the root, so that it means the same
// to every process.
func (t *Tree) findPrefix(name, source string) (string, error) {
	if source == environmentSetting {
		name = CleanDir(name)
	}
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			name = filepath.Join(home, rest)
		}
	}
	path := filepath.Clean(t.Abs(name))
	outside := fmt.Errorf("it lies outside the repository; name it in %s instead", environmentVariable)
	if source == environmentSetting && !filepath.IsAbs(name) && !IsInside(t.Repository(), path) {
		return "", outside
	}
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return "", errors.New("it is not a folder; name the one that holds pyvenv.cfg or conda-meta")
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", Cause(err)
	}
	if source == environmentSetting && !IsInside(t.Repository(), path) {
		return "", outside
	}
	return path, nil
}

// checkPrefix says why the real folder that a name led to cannot be used.
func (t *Tree) checkPrefix(name, path string) error {
	sites := SitePackages(path, nil)
	if len(sites) == 0 {
		return errors.New("it has no site-packages folder")
	}
	if top := t.Repository(); !IsInside(top, sites[0]) && (t.IsCommitted(t.Abs(name)) || t.IsCommitted(path)) {
		return fmt.Errorf("git tracks it, and it leads outside the repository; name its target in %s instead", environmentVariable)
	}
	return nil
}

// IsCommitted reports whether git tracks what is at or below an absolute path, so that it may have come with a clone.
// Hidden files do not count, since a .gitkeep or .gitignore often holds the place of an environment.
func (t *Tree) IsCommitted(path string) (isCommitted bool) {
	c, ok := findCheckout(t.Path)
	relative, err := filepath.Rel(c.top, path)
	if !ok || err != nil || !filepath.IsLocal(relative) {
		return false
	}
	dir := []byte(strings.TrimPrefix(filepath.ToSlash(relative)+"/", "./"))
	var name []byte
	// The wrong size of hash gives no entries to speak of, so trying both spares starting git.
	for _, settings := range []GitSettings{{}, {SHA256: true}} {
		c.visitIndex(settings.hashSize(), func(entry rawEntry) {
			name = append(append(name[:0], entry.name...), '/')
			// The disk may ignore case. An entry above the path is a link or a submodule.
			if shared := min(len(name), len(dir)); bytes.EqualFold(name[:shared], dir[:shared]) {
				isCommitted = isCommitted || shared == len(name) || name[shared] != '.'
			}
		})
	}
	return isCommitted
}

// Repository returns the top of the git checkout around the project, or else the project's root.
func (t *Tree) Repository() string {
	if top := nearest(t.Path, isCheckout); top != "" {
		if real, err := filepath.EvalSymlinks(top); err == nil {
			return real
		}
	}
	return t.Path
}

// IsInside reports whether a path is a folder or lies below it. Both are absolute and clean.
func IsInside(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
