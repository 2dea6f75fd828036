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

// server is our entry in .mcp.json. Its variable tells it from one that the user wrote.
func server(command any) map[string]any {
	return map[string]any{"command": command, "env": map[string]any{"CODEMAP_RUNTIME": telemetry.Claude}}
}

var serverPath = []string{"mcpServers", productName}

func isServerProgram(command any) bool {
	text, _ := command.(string)
	return strings.TrimSuffix(filepath.Base(text), ".exe") == "codemap-mcp"
}

// hasServer reports whether some entry of a table of servers starts ours, or has its name.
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
		d.noteOwn(f.path, "server")
	} else if wanted && err == nil {
		command := d.program("codemap-mcp")
		if _, current, _ := findServer(f.text); current["command"] == command {
			return nil
		}
		text, err = settings.PutJSON(f.text, serverPath, server(command))
	}
	return f.set(h, text, err)
}

// wireTOMLServer checks that the block changes nothing else, since a key below it would change tables with it.
func wireTOMLServer(d *draft, h *host, wanted bool) error {
	f, err := d.manage(h.servers, h, "mcp", settings.TOMLBlock, "", false)
	if err != nil {
		return err
	}
	rest, servers, err := besideServer(f.text)
	switch {
	case hasServer(servers):
		d.noteOwn(f.path, "server")
	case !wanted && servers[productName] != nil && f.text != f.was:
		err = errors.New("it has settings of yours for codemap's server, which Codex would refuse without the server; delete them first")
	case wanted && err == nil:
		command, _ := json.Marshal(d.program("codemap-mcp")) // which is a TOML string too
		f.text = f.was
		if _, err := d.manage(h.servers, h, "mcp", settings.TOMLBlock, fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\n", productName, command), true); err != nil {
			return err
		}
	}
	for _, text := range []string{f.was, f.text} {
		if others, _, failed := besideServer(text); err == nil && failed != nil {
			err = fmt.Errorf("a table for codemap's server does not fit it: %w", failed)
		} else if err == nil && others != rest {
			err = errors.New("the keys below codemap's block belong to its table; move or delete them")
		}
	}
	return f.set(h, f.text, err)
}

// besideServer returns what a TOML text holds other than our server, and all of its servers.
func besideServer(text string) (rest string, all map[string]any, err error) {
	config := map[string]any{}
	err = workspace.DecodeTOML([]byte(text), &config)
	servers, _ := config["mcp_servers"].(map[string]any)
	all = maps.Clone(servers)
	if delete(servers, productName); len(servers) == 0 {
		delete(config, "mcp_servers")
	}
	return fmt.Sprint(config), all, err
}
