package tests

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"codemap/tests/testenv"

	"github.com/stretchr/testify/assert"
)

var filler = bytes.Repeat([]byte{'x'}, 64<<10)

// endless is a stream that has no line break and no end.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return copy(buffer, filler), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	root := manyImporters(t, 1)
	for _, c := range []struct {
		*exec.Cmd
		code    int
		message string
	}{
		{scanQuery(root, "batch"), 2, "limit of 256 MB"},
		{scanQuery(root, "rdeps", "-"), 2, "limit of 256 MB"},
		{scanQuery(root, "diff-impact", "--diff-file", "-"), 2, "limit of 256 MB"},
		{command(root, "scan-index", "--overlay", "-", "--out", "-"), 2, "limit of 256 MB"},
		{command(root, "codemap-mcp"), 1, "limit of 16 MB"},
		{command(root, "codemap-hook", "pre-tool"), 0, ""},
	} {
		c.Stdin = endless{}
		out, _ := c.CombinedOutput()
		assert.Equal(t, c.code, c.ProcessState.ExitCode(), "%v: %s", c.Args, out)
		assert.Contains(t, string(out), c.message, c.Args)
	}
}

func TestARunawayRegexEndsAtTheTimeout(t *testing.T) {
	root := manyImporters(t, 1)
	testenv.Write(t, root, map[string]string{"notes.txt": strings.Repeat(strings.Repeat("a", 200)+"\n", 5000)})
	out, err := scanQuery(root, "search", "--regex", strings.Repeat(`(\w?){1000}`, 20)+`\d`, "--timeout", "0.3").CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Equal(t, "scan-query: timed out after 0.3 s\n", string(out))
}
