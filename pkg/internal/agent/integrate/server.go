package integrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/settings"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// server returns codemap's entry in .mcp.json. Its CODEMAP_RUNTIME variable distinguishes it from an entry that the user wrote.
func server(command any) map[string]any {
	return map[string]any{"command": command, "env": map[string]any{"CODEMAP_RUNTIME": telemetry.Claude}}
}

var serverPath = []string{"mcpServers", productName}

func isServerProgram(command any) bool {
	text, _ := command.(string)
	return strings.TrimSuffix(filepath.Base(text), ".exe") == "codemap-mcp"
}

// hasServer reports whether any entry in a table of MCP servers runs codemap-mcp or is named "codemap".
func hasServer(servers map[string]any) bool {
	for name, value := range servers {
		entry, _ := value.(map[string]any)
		args, _ := entry["args"].([]any)
		if name == productName && (entry["command"] != nil || entry["url"] != nil) || slices.ContainsFunc(append(args, entry["command"]), isServerProgram) {
			return true
		}
	}
	return false
}

func findServer(text string) (servers, ours map[string]any, err error) {
	var config struct {
		Servers map[string]any `json:"mcpServers"`
	}
	err = settings.DecodeJSON(text, &config)
	if entry, _ := config.Servers[productName].(map[string]any); isServerProgram(entry["command"]) && reflect.DeepEqual(entry, server(entry["command"])) {
		ours = entry
	}
	return config.Servers, ours, err
}

func stripServer(text string) (string, error) {
	if _, ours, err := findServer(text); err != nil || ours == nil {
		return text, err
	}
	return settings.RemoveJSON(text, serverPath)
}

func wireServer(d *draft, h *host, wanted bool) error {
	if path.Ext(h.servers) == ".toml" {
		return wireTOMLServer(d, h, wanted)
	}
	f, err := d.open(h.servers, "mcp", stripServer)
	if err != nil {
		return err
	}
	text, err := stripServer(f.text)
	if others, _, _ := findServer(text); others[productName] != nil || hasServer(others) {
		d.noteUserEntry(f.path, "server")
	} else if wanted && err == nil {
		command := d.program("codemap-mcp")
		if _, current, _ := findServer(f.text); current["command"] == command {
			return nil
		}
		text, err = settings.PutJSON(f.text, serverPath, server(command))
	}
	return f.set(h, text, err)
}

// wireTOMLServer adds or removes the managed block in Codex's config.toml. It checks that no other setting changes,
// since a TOML key belongs to whichever table header is above it.
func wireTOMLServer(d *draft, h *host, wanted bool) error {
	f, err := d.manage(h.servers, h, "mcp", settings.TOMLBlock, "", false)
	if err != nil {
		return err
	}
	rest, servers, err := withoutServer(f.text)
	switch {
	case hasServer(servers):
		d.noteUserEntry(f.path, "server")
	case !wanted && servers[productName] != nil && f.text != f.oldText:
		err = errors.New("it has settings of yours for codemap's server, which Codex would refuse without the server; delete them first")
	case wanted && err == nil:
		command, _ := json.Marshal(d.program("codemap-mcp")) // a JSON string is also a TOML string
		f.text = f.oldText
		if _, err := d.manage(h.servers, h, "mcp", settings.TOMLBlock, fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\n", productName, command), true); err != nil {
			return err
		}
	}
	for _, text := range []string{f.oldText, f.text} {
		if others, _, failed := withoutServer(text); err == nil && failed != nil {
			err = fmt.Errorf("a table for codemap's server does not fit it: %w", failed)
		} else if err == nil && others != rest {
			err = errors.New("the keys below codemap's block belong to its table; move or delete them")
		}
	}
	return f.set(h, f.text, err)
}

// withoutServer parses a TOML text. It returns everything but codemap's server, in a form that can be compared, and
// the table of all servers.
func withoutServer(text string) (rest string, all map[string]any, err error) {
	config := map[string]any{}
	err = workspace.DecodeTOML([]byte(text), &config)
	servers, _ := config["mcp_servers"].(map[string]any)
	all = maps.Clone(servers)
	if delete(servers, productName); len(servers) == 0 {
		delete(config, "mcp_servers")
	}
	return fmt.Sprint(config), all, err
}
