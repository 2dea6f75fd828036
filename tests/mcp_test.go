package tests

import (
	"maps"
	"net/url"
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

// connect starts a server in a folder, with a client that declares some folders as its roots.
func connect(t *testing.T, dir string, roots ...string) mcpClient {
	server := exec.Command(filepath.Join(binDir, "codemap-mcp"))
	server.Dir = dir
	client := mcp.NewClient(&mcp.Implementation{Name: "codex-mcp-client"}, nil)
	for _, root := range roots {
		client.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: filepath.ToSlash(root)}).String()}) //nolint:staticcheck // hosts still use roots
	}
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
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
	assert.Contains(t, client.InitializeResult().Instructions, "Trace a call: fn_path")
	assert.Less(t, len(client.InitializeResult().Instructions), 2048, "Claude Code cuts the rest")
	assert.Equal(t, "no importers\n(complete)", client.call("rdeps", object{"module": "tests/test_cart.py"}))

	testenv.Write(t, root, map[string]string{"shop/money.py": "def rounded(amount, places):\n    return amount\n", "shop/new.py": "from . import cli\n"})
	calls := map[string]struct {
		arguments object
		want      string
	}{
		"find":        {object{"names": []string{"Rounded"}, "limit": 1}, "shop/money.py\n 1: function rounded, to line 2"},
		"show":        {object{"targets": []string{"Cart.add", "shop/money.py:2"}}, "2\t    return amount"},
		"context":     {object{"symbol": "Cart.total", "budget": 1000000}, "tests/test_cart.py"},
		"fn_rdeps":    {object{"symbol": "Cart.add", "exclude_tests": true}, "shop/cli.py\n 9: cart.add(float(price))  [main]\n(complete)"},
		"rdeps":       {object{"module": "shop.cli"}, "shop/new.py\n 1: from . import cli"},
		"fn_path":     {object{"from": "main", "to": "rounded"}, " 14: Cart.total: "},
		"routes":      {object{}, "no route\n(complete)"},
		"test_impact": {object{"targets": []string{"rounded"}}, "pytest tests/test_cart.py"},
		"diff_impact": {object{}, "broken:\nshop/cart.py\n 14:"},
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
	assert.Regexp(t, `^error: unknown flag: --root[^\n]*$`, client.call("query", object{"command": "deps", "args": []string{"shop", "--root", "/"}}))
	assert.Contains(t, client.call("query", object{"command": "usages"}), "did you mean uses?")
	assert.Contains(t, client.call("query", object{"command": "imports", "args": []string{"shop.cli", "--json"}}), `"direct_imports"`)
	assert.Contains(t, client.call("query", object{"command": "deps", "args": []string{"--help"}}), "--internal")
	assert.Regexp(t, `(?s)possible:\nunsure.py\n 2:.*\(incomplete: only 1 possible line is in doubt\)$`, client.call("fn_rdeps", object{"symbol": "Cart.save"}))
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
	assert.Contains(t, printed, "6: function rounded, to line 7")
}

func TestMCPSurvivesInvalidRequests(t *testing.T) {
	invalid := []string{
		`{"id": 2, "method": "ping"}`, `{"jsonrpc": "2.0", "id": 3}`, `{"jsonrpc": "2.0", "id": {}, "method": "ping"}`, `{"jsonrpc": "2.0", "id": 4, "method": 7}`,
		`{}`, `[]`, `[{"jsonrpc": "2.0", "id": 5, "method": "ping"}]`, `7`, `"ping"`, `null`, strings.Repeat(" ", 17<<20) + "{}",
	}
	server := exec.Command(filepath.Join(binDir, "codemap-mcp"), "--root", shop(t))
	server.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}}}` + "\n" +
		strings.Join(invalid, "\n") + "\n" + `{"jsonrpc": "2.0", "id": 9, "method": "ping"}`)
	printed := output(t, server)
	assert.Equal(t, len(invalid), strings.Count(printed, "-32600"))
	assert.Regexp(t, `-32600.*"id":2`, printed)
	assert.Contains(t, printed, `"id":9,"result"`)
}

func TestMCPCallNamesItsRoot(t *testing.T) {
	root := shop(t)
	beside := func(name string) string { return filepath.Join(filepath.Dir(root), name) }
	shell(t, root, "git worktree add -q ../branch")
	testenv.Write(t, filepath.Dir(root), map[string]string{
		"branch/shop/money.py": "def in_branch(): pass\n", "open folder/lib.py": "def in_open(): pass\n", "private/lib.py": "def in_private(): pass\n",
	})
	require.NoError(t, os.Symlink(beside("private"), beside("open folder/link")))
	client := connect(t, root, beside("open folder"))
	show := func(dir, target string) string {
		return client.call("show", object{"targets": []string{target}, "root": dir})
	}

	for _, dir := range []string{beside("branch"), beside("branch/tests"), "../branch"} {
		assert.Contains(t, show(dir, "shop/money.py"), "in_branch")
	}
	assert.Contains(t, show(root, "shop/money.py"), "rounded")
	assert.Contains(t, show(beside("open folder"), "lib.py"), "in_open")
	assert.Contains(t, show(beside("branch"), "../shop/shop/money.py"), "outside the project")
	for _, dir := range []string{beside("private"), beside("open folder/link"), beside("missing"), "..", "/"} {
		assert.Regexp(t, "^error: .*neither a worktree", show(dir, "lib.py"), dir)
	}
	assert.NoDirExists(t, beside("private/.cache"))
	assert.Contains(t, connect(t, os.Getenv("HOME"), root).call("find", object{"names": []string{"rounded"}, "root": root}), "shop/money.py")
}
