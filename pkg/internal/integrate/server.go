package integrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"

	"codemap/pkg/internal/settings"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/workspace"
)

// server is our entry in .mcp.json. Its variable tells it from one that the user wrote.
func server(command any) map[string]any {
	return map[string]any{"command": command, "env": map[string]any{"CODEMAP_RUNTIME": telemetry.Claude}}
}

var serverPath = []string{"mcpServers", productName}

func findServer(text string) (entry map[string]any, isOurs bool, err error) {
	var config struct{ McpServers map[string]map[string]any }
	err = settings.DecodeJSON(text, &config)
	entry = config.McpServers[productName]
	return entry, reflect.DeepEqual(entry, server(entry["command"])), err
}

func stripServer(text string) (string, error) {
	if _, isOurs, err := findServer(text); err != nil || !isOurs {
		return text, err
	}
	return settings.RemoveJSON(text, serverPath)
}

const ownServer = "%s has an entry of your own for codemap's server, which is left as it is"

func wireServer(d *draft, h *host, wanted bool) error {
	if path.Ext(h.servers) == ".toml" {
		return wireTOMLServer(d, h, wanted)
	}
	f, err := d.open(h.servers, "mcp", stripServer)
	if err != nil {
		return err
	}
	text, err := stripServer(f.text)
	if theirs, _, _ := findServer(text); theirs != nil || strings.Contains(text, "codemap-mcp") {
		d.note(ownServer, f.path)
	} else if wanted && err == nil {
		command := d.program("codemap-mcp")
		if current, _, _ := findServer(f.text); current["command"] == command {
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
	rest, hasOwn, err := besideServer(f.text)
	if hasOwn || strings.Contains(f.text, "codemap-mcp") {
		d.note(ownServer, f.path)
	} else if wanted && err == nil {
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

// besideServer returns what a TOML text holds other than our server, and whether it has that.
func besideServer(text string) (rest string, hasServer bool, err error) {
	config := map[string]any{}
	err = workspace.DecodeTOML([]byte(text), &config)
	servers, _ := config["mcp_servers"].(map[string]any)
	_, hasServer = servers[productName]
	if delete(servers, productName); len(servers) == 0 {
		delete(config, "mcp_servers")
	}
	return fmt.Sprint(config), hasServer, err
}
