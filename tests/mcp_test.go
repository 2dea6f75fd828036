package tests

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

type mcpClient struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, dir string) mcpClient {
	server := exec.Command(filepath.Join(binDir, "codemap-mcp"))
	server.Dir = dir
	session, err := mcp.NewClient(&mcp.Implementation{Name: "codex-mcp-client"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return mcpClient{session, t}
}

// call returns a tool's text, after "error: " if it failed.
func (c mcpClient) call(name string, arguments object) string {
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	require.NoError(c.t, err)
	return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*mcp.TextContent).Text
}

func TestEveryMCPTool(t *testing.T) {
	root := shop(t)
	client := connect(t, filepath.Join(root, "tests"))
	assert.Contains(t, client.InitializeResult().Instructions, "Who imports a module? -> rdeps MODULE")
	assert.Less(t, len(client.InitializeResult().Instructions), 2048, "Claude Code cuts the rest")
	assert.Equal(t, "(none)\n(complete)", client.call("rdeps", object{"module": "tests/test_cart.py"}))

	testenv.Write(t, root, map[string]string{"shop/money.py": "def rounded(amount, places):\n    return amount\n", "shop/new.py": "from . import cli\n"})
	calls := map[string]struct {
		arguments object
		want      string
	}{
		"find":        {object{"names": []string{"Rounded"}, "limit": 1}, "shop/money.py:1-2: function rounded"},
		"show":        {object{"targets": []string{"Cart.add", "shop/money.py:2"}}, "2\t    return amount"},
		"context":     {object{"symbol": "Cart.total", "budget": 1000000}, "tests/test_cart.py"},
		"fn_rdeps":    {object{"symbol": "Cart.add", "exclude_tests": true}, "shop/cli.py:9: cart.add(float(price))  [main]\n(complete)"},
		"rdeps":       {object{"module": "shop.cli"}, "shop/new.py:1: from . import cli"},
		"test_impact": {object{"targets": []string{"rounded"}}, "pytest tests/test_cart.py"},
		"diff_impact": {object{}, "broken:\nshop/cart.py:14:"},
		"query":       {object{"command": "outline", "args": []string{"shop/money.py", "--format", "text"}}, "1-2 rounded(amount, places)"},
	}
	var listed []string
	for tool, err := range client.Tools(t.Context(), nil) {
		require.NoError(t, err)
		listed = append(listed, tool.Name)
		assert.True(t, tool.Annotations.ReadOnlyHint)
		assert.Contains(t, client.call(tool.Name, calls[tool.Name].arguments), calls[tool.Name].want)
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(calls)), listed)
	shards, _ := filepath.Glob(filepath.Join(root, ".cache/codemap/logs/codex/cli_*"))
	assert.Len(t, shards, 1)
}

func TestMCPSaysWhatWentWrong(t *testing.T) {
	root := shop(t)
	outside := filepath.Join(filepath.Dir(root), "private.py")
	testenv.Write(t, root, map[string]string{
		"../private.py": "def hidden(): pass\n", "unsure.py": "def use(thing):\n    thing.save(1)\n", "long.py": functions(3000),
	})
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link.py")))
	client := connect(t, root)
	assert.Regexp(t, `^error: .*did you mean shop.cart`, client.call("rdeps", object{"module": "shop.carts"}))
	assert.Regexp(t, `^error: .*-`, client.call("rdeps", object{"module": "-"}))
	assert.Regexp(t, `^error: .*"symbol"`, client.call("fn_rdeps", object{}))
	assert.Regexp(t, `^error: .*batch`, client.call("query", object{"command": "batch"}))
	assert.Regexp(t, `(?s)^error: unknown flag: --root.*--internal`, client.call("query", object{"command": "deps", "args": []string{"shop", "--root", "/"}}))
	assert.Contains(t, client.call("query", object{"command": "deps", "args": []string{"--help"}}), "--internal")
	assert.Regexp(t, `(?s)possible:\nunsure.py:2.*incomplete \(possible_sites\)[^\n]*$`, client.call("fn_rdeps", object{"symbol": "Cart.save"}))
	assert.Regexp(t, `\n\[codemap\] truncated: \d+ more lines[^\n]*$`, client.call("show", object{"targets": []string{"long.py"}, "full": true}))
	for _, path := range []string{outside, "../private.py", "link.py"} {
		assert.Regexp(t, "^error: .*outside the project", client.call("show", object{"targets": []string{path}}))
		assert.Regexp(t, "^error: .*outside the project", client.call("query", object{"command": "outline", "args": []string{path}}))
		assert.False(t, strings.Contains(client.call("query", object{"command": "search", "args": []string{"hidden", path}}), "def hidden"))
	}
	assert.Contains(t, client.call("query", object{"command": "diff-impact", "args": []string{"--diff-file", outside}}), "only for the command line")
	assert.Contains(t, connect(t, os.Getenv("HOME")).call("find", object{"names": []string{"x"}}), "add --root")
}

func TestMCPAnswersAllOfAPipedInput(t *testing.T) {
	server := exec.Command(filepath.Join(binDir, "codemap-mcp"), "--root", shop(t))
	server.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}
not JSON

{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "find", "arguments": {"names": ["rounded"]}}}`)
	printed := output(t, server)
	assert.Equal(t, 3, strings.Count(printed, "\n"))
	assert.Contains(t, printed, "-32700")
	assert.Contains(t, printed, "shop/money.py:6-7")
}
