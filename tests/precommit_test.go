package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestPreCommitEntry(t *testing.T) {
	root := shop(t)
	manifest, err := os.ReadFile("../.pre-commit-hooks.yaml")
	require.NoError(t, err)
	entry := regexp.MustCompile(`(?m)^  entry: (.*)$`).FindSubmatch(manifest)
	require.NotNil(t, entry)
	hook := filepath.Join(root, ".git/hooks/pre-commit")
	require.NoError(t, os.MkdirAll(filepath.Dir(hook), 0o755))
	require.NoError(t, os.WriteFile(hook, append([]byte("#!/bin/sh\n"), entry[1]...), 0o755))

	const commit = "git -c user.name=Test -c user.email=test@example.invalid commit --all --message change 2>&1; echo exit $?"
	assert.Contains(t, shell(t, root, "echo 'LIMIT = 1' >> shop/money.py; "+commit), "exit 0")
	refusal := shell(t, root, "rm shop/money.py; "+commit)
	assert.Contains(t, refusal, "shop/cart.py:3")
	assert.Contains(t, refusal, "exit 1")
}

// git gives a hook in a linked worktree a GIT_DIR, and no GIT_WORK_TREE.
func TestAHookInAWorktreeFindsAProjectInASubfolder(t *testing.T) {
	worktree := filepath.Join(t.TempDir(), "worktree")
	testenv.Git(t, shop(t), "worktree", "add", worktree)
	assert.Equal(t, "money.py\n", shell(t, worktree, `echo 'LIMIT = 1' >> shop/money.py && git add --all &&
		GIT_DIR=$(git rev-parse --absolute-git-dir) scan-query --root shop diff-impact --staged --jq '.changed_modules[].path, .unmapped_files[]?'`))
}
