package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The things that can name an environment, other than a folder of the project.
const (
	EnvironmentVariable = "CODEMAP_ENVIRONMENT"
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
	if name == "" || strings.EqualFold(name, "none") {
		return Environment{}, nil
	}
	path, err := t.findPrefix(name, source)
	if err == nil && len(SitePackages(path, nil)) == 0 {
		err = errors.New("it has no site-packages folder")
	}
	if err != nil {
		reason := fmt.Sprintf("the environment %s is not used: %v", name, err)
		return Environment{}, []Problem{{Path: source, Reason: reason, Harmless: true}}
	}
	return Environment{path, source}, nil
}

// nameEnvironment returns the first name that anything gives, and what gave it.
func (t *Tree) nameEnvironment(setting string, previous Environment) (name, source string) {
	if name := os.Getenv(EnvironmentVariable); name != "" {
		return name, EnvironmentVariable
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
	isFromVariable := slices.Contains([]string{EnvironmentVariable, venvVariable, condaVariable}, previous.Source)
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
	outside := fmt.Errorf("it lies outside the repository; name it in %s instead", EnvironmentVariable)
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
