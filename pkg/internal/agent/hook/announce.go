package hook

import (
	"encoding/json"
	"fmt"
	"strings"

	"codemap/pkg/internal/base/process"
)

const commandGuide = `Ask it before you grep or read whole files. Run SCAN_QUERY COMMAND --format grouped:
change a signature: context NAME | trace a call: fn-path A B | find a route: routes URL | check an edit: diff-impact | pick tests: tests NAME
also: callers NAME, uses NAME, importers MODULE, find NAME, show NAME, outline FILE, guide
Answers are never stale. One that ends in (complete) needs no grep; any other says what is left to read.`

// announceIndex tells the agent about the index once per session. It speaks again only if the index goes stale, or the
// agent's context is cleared or compacted.
func (c *invocation) announceIndex() (Reply, error) {
	const search = 500
	if !c.notes().NeedsNoNewCache() && !c.hasPython(search) {
		return Reply{}, nil
	}
	c.logTypedSkill()
	answer, _, err := c.runSibling(c.root, nil, "scan-query", "status")
	var status struct {
		State    string
		Modules  int               `json:"total_modules"`
		Degraded []json.RawMessage `json:"degraded_files"`
	}
	if err == nil {
		err = json.Unmarshal(answer, &status)
	}
	if err != nil || status.Modules == 0 && !c.hasPython(search) {
		return Reply{}, err
	}
	line := fmt.Sprintf("%d Python modules indexed, current", status.Modules)
	switch {
	case status.State == "current" && len(status.Degraded) > 0:
		line += fmt.Sprintf("; %d did not parse", len(status.Degraded))
	case status.State == "current":
	case process.IsAutoBuildOff():
		line = "the index is " + status.State + ", and SCAN_NO_AUTOBUILD keeps it so; run scan-index"
	case status.State == "missing":
		line = "no index yet; the first query builds it"
	default:
		line, err = "the index was stale; refresh started", c.refreshLater()
	}
	if err != nil {
		return Reply{}, err
	}
	note := c.noteName(announcedNote, c.Agent)
	told, _ := c.notes().Read(note)
	if c.Source == "clear" || c.Source == "compact" {
		told = nil
		c.forgetAnswers()
	}
	_ = c.notes().Write(note, []byte(status.State)) // if this fails, the hint is given only at session start
	switch {
	case told == nil && (c.Event != "UserPromptSubmit" || c.notes().Check() == nil):
		c.removeOldNotes()
		return Reply{Context: "[codemap] " + line + ". " + strings.Replace(commandGuide, "SCAN_QUERY", scanQuery(), 1)}, nil
	case told != nil && status.State != "current" && status.State != string(told):
		return Reply{Context: "[codemap] " + line + "."}, nil
	}
	return Reply{}, nil
}
