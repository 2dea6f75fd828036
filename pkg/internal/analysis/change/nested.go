package change

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/workspace"
)

// EditedInside returns the code that has uncommitted changes in a nested repository, which the project's diff does not show.
// If git cannot tell, it returns the folder itself.
func EditedInside(ctx context.Context, tree *workspace.Tree, dir string) (files []string) {
	top := tree.Abs(dir)
	git := func(args ...string) *exec.Cmd {
		command := tree.Git(ctx, append([]string{"-C", top, "--git-dir", filepath.Join(top, ".git"), "--work-tree", top}, args...)...)
		// A git hook gets the index of the outer repository.
		command.Env = slices.DeleteFunc(command.Env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_INDEX_FILE=") })
		return command
	}
	// git must not enter submodules by itself, since each may have filters of its own.
	status := git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	status.Env = append(status.Env, withoutFilters(git("config"))...)
	out, err := status.Output()
	if err != nil {
		return []string{dir}
	}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if file := record[min(len(record), len("XY ")):]; file != "" && feedsCode(file) {
			files = append(files, dir+"/"+file)
		}
	}
	staged, _ := git("ls-files", "-z", "--stage").Output()
	for record := range strings.SplitSeq(string(staged), "\x00") {
		if _, name, _ := strings.Cut(record, "\t"); strings.HasPrefix(record, "160000 ") && filepath.IsLocal(name) && name != "." {
			folder, _ := os.Lstat(filepath.Join(top, name))
			if _, err := os.Lstat(filepath.Join(top, name, ".git")); err == nil && folder != nil && folder.IsDir() {
				files = append(files, EditedInside(ctx, tree, dir+"/"+name)...)
			}
		}
	}
	return files
}
