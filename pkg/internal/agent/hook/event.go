package hook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"codemap/pkg/internal/telemetry"
)

// Event is one of the moments at which a host runs the hook.
type Event struct {
	Name     string // as the command line has it
	HostName string
	handle   func(*call) (Reply, error)
}

// The events.
var Events = []Event{
	{"session-start", "SessionStart", (*call).orient},
	{"prompt", "UserPromptSubmit", (*call).orient},
	{"pre-tool", "PreToolUse", (*call).beforeTool},
	{"post-tool", "PostToolUse", (*call).afterTool},
}

// Payload is what a host says of an event.
type Payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Agent      string `json:"agent_id"` // of a subagent, whose context is its own
	Turn       string `json:"turn_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Source     string `json:"source"`
	Prompt     string `json:"prompt"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	IsRemote bool            `json:"tool_target_is_remote"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// runtime tells the hosts apart where the registration does not.
func (p *Payload) runtime() string {
	if p.Turn != "" || strings.Contains(p.Transcript, "rollout-") {
		return telemetry.Codex
	}
	return telemetry.Claude
}

// input is a tool's input. Any tool may use any key, with any type.
type input map[string]any

func (in input) text(keys ...string) (text string) {
	for _, key := range keys {
		value, _ := in[key].(string)
		text = cmp.Or(text, value)
	}
	return text
}

// hasOnly reports whether every key that is set is one of some.
func (in input) hasOnly(keys ...string) bool {
	for key, value := range in {
		if value != nil && value != false && !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}

// Reply is what a hook has to say. The zero value is silence, which leaves the host's decision alone.
type Reply struct {
	Context string `json:"additionalContext,omitempty"`
	// Decision is never "allow", which would skip the user's permission prompt.
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

func deny(reason string) Reply { return Reply{Decision: "deny", Reason: reason} }

// Output is the hook's stdout. It has no schema_version, since Codex drops a reply with a key that it does not know.
type Output struct {
	Specific struct {
		Event string `json:"hookEventName"`
		Reply
	} `json:"hookSpecificOutput"`
}

// longestReply is in bytes. Both hosts cut a text at about 10,000.
const longestReply = 9000
