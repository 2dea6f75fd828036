package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMayEdit(t *testing.T) {
	for _, line := range []string{
		"sed -i s/a/b/ a.py", "sed -n 'w b.py' a.py", "cat > a.py <<E\nx\nE", "echo x >> a.py", "(echo x) &> $F", "ls | xargs rm", "echo $(./fix)",
		"git mv a.py b.py", "git apply x.diff", "git commit -am x", "git checkout -b topic && ./fix", "if then",
	} {
		assert.True(t, MayEdit(line, Calls(line)), line)
	}
	for _, line := range []string{
		"ls -l", "cd a && grep -rn x . 2>/dev/null | head", "sed -n 1,20p a.py", "git -C a diff 2>&1", "grep 'a > b' a.py",
		"git checkout main", "git pull && pytest", "git stash; pytest; git stash pop",
	} {
		assert.False(t, MayEdit(line, Calls(line)), line)
	}
}
