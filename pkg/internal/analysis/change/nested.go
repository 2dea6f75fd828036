package change

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/workspace"
)

// EditedInside returns the code that has uncommitted changes in a nested repository, which the project's diff does not show.
// If git cannot tell, it returns the folder itself.
func EditedInside(ctx context.Context, tree *workspace.Tree, dir string) (files []string) {
	top := tree.Abs(dir)
	command := tree.Git(ctx, "-C", top, "--git-dir", filepath.Join(top, ".git"), "--work-tree", top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	// A git hook gets the index of the outer repository.
	command.Env = slices.DeleteFunc(command.Env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_INDEX_FILE=") })
	out, err := command.Output()
	if err != nil {
		return []string{dir}
	}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if file := record[min(len(record), len("XY ")):]; file != "" && feedsCode(file) {
			files = append(files, dir+"/"+file)
		}
	}
	return files
}
