package workspace

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// GitSettings is what git's configuration says about which files there are.
type GitSettings struct {
	ExcludesFile string `json:"excludes_file,omitempty"`
	IgnoreCase   bool   `json:"ignore_case,omitempty"`
	SHA256       bool   `json:"sha256,omitempty"`
	Sparse       bool   `json:"sparse,omitempty"`
	// ConfigFiles are the files that these settings came from or could come from.
	ConfigFiles []string `json:"config_files,omitempty"`
}

func (s GitSettings) hashSize() int {
	if s.SHA256 {
		return 32
	}
	return 20
}

// checkout is the git work tree that holds the project.
type checkout struct {
	top       string
	gitDir    string
	commonDir string // differs from gitDir in a linked worktree
}

func findCheckout(root string) (found checkout, ok bool) {
	if found.top = nearest(root, isCheckout); found.top == "" {
		return found, false
	}
	follow := func(from, file, prefix string) string {
		target, isLink := strings.CutPrefix(strings.TrimSpace(string(readGitFile(file))), prefix)
		if !isLink || target == "" {
			return ""
		}
		if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(from, target)
	}
	dotGit := filepath.Join(found.top, ".git")
	found.gitDir = cmp.Or(follow(found.top, dotGit, "gitdir: "), dotGit)
	found.commonDir = cmp.Or(follow(found.gitDir, filepath.Join(found.gitDir, "commondir"), ""), found.gitDir)
	return found, true
}

// sharesObjectsWith reports whether two checkouts are worktrees of one repository.
func (c checkout) sharesObjectsWith(other checkout) bool {
	own, ownErr := os.Stat(c.commonDir)
	others, otherErr := os.Stat(other.commonDir)
	return ownErr == nil && otherErr == nil && os.SameFile(own, others)
}

// Git returns a git command that runs in the project. It starts no file system monitor, takes no optional lock and
// fetches nothing.
func (t *Tree) Git(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	command.Dir, command.Env = t.Path, append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	// A git hook in a linked worktree gets GIT_DIR without GIT_WORK_TREE. git would then treat the working folder as the
	// top of the checkout.
	if found, ok := findCheckout(t.Path); ok && os.Getenv("GIT_DIR") != "" && os.Getenv("GIT_WORK_TREE") == "" {
		command.Env = append(command.Env, "GIT_DIR="+found.gitDir, "GIT_WORK_TREE="+found.top)
	}
	return command
}

// settings reads git's configuration by running git, since its files can include one another.
// If git is not installed, it returns the defaults.
func (c checkout) settings() GitSettings {
	home, _ := os.UserHomeDir()
	userDir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	settings := GitSettings{
		ExcludesFile: filepath.Join(userDir, "ignore"),
		ConfigFiles: []string{
			filepath.Join(c.commonDir, "config"), filepath.Join(c.gitDir, "config.worktree"), filepath.Join(userDir, "config"),
			cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		},
	}
	command := exec.Command("git", "config", "--list", "--show-origin", "-z")
	command.Dir = c.top
	out, _ := command.Output()
	resolve := func(dir, path string) string {
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			return filepath.Join(home, rest)
		}
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(dir, path)
	}
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 2; fields = fields[2:] {
		origin, isFile := strings.CutPrefix(fields[0], "file:")
		if origin = resolve(c.top, origin); isFile {
			settings.ConfigFiles = append(settings.ConfigFiles, origin)
		}
		key, value, _ := strings.Cut(fields[1], "\n")
		// An included file that is missing or empty is the origin of no setting, and may become one.
		if key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path") {
			settings.ConfigFiles = append(settings.ConfigFiles, resolve(filepath.Dir(origin), value))
		}
		if strings.HasPrefix(key, "includeif.onbranch:") {
			settings.ConfigFiles = append(settings.ConfigFiles, filepath.Join(c.gitDir, "HEAD"))
		}
		isTrue := slices.Contains([]string{"", "true", "yes", "on", "1"}, strings.ToLower(value))
		switch key {
		case "core.excludesfile":
			settings.ExcludesFile = resolve(c.top, value)
		case "core.ignorecase":
			settings.IgnoreCase = isTrue
		case "core.sparsecheckout":
			settings.Sparse = isTrue
		case "extensions.objectformat":
			settings.SHA256 = value == "sha256"
		}
	}
	settings.ConfigFiles = slices.DeleteFunc(settings.ConfigFiles, func(path string) bool { return !filepath.IsAbs(path) || path == os.DevNull })
	slices.Sort(settings.ConfigFiles)
	settings.ConfigFiles = slices.Compact(settings.ConfigFiles)
	return settings
}
