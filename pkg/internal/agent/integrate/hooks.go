package integrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"codemap"
	"codemap/pkg/internal/agent/hook"
	"codemap/pkg/internal/agent/settings"
	"codemap/pkg/internal/base/textfile"
)

// hookFile is the format of hook settings, which is the same for both hosts.
type hookFile struct {
	Hooks map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Windows string `json:"commandWindows,omitempty"`
	Timeout any    `json:"timeout"`
}

// ourCommand matches the hook commands that install writes. They end in "|| true", so that they succeed for a teammate
// who does not have codemap.
var ourCommand = regexp.MustCompile(`^(?:(?:/[^\s'$]*/)?codemap-hook|'.*[/\\]codemap-hook(?:\.exe)?') [a-z-]+ --runtime [a-z]+(?: --min-lines (\d+))? \|\| true$`)

var anyHookCommand = regexp.MustCompile(`(^|[/\\\s"'])codemap-hook\b`)

// events returns the events for which a file runs codemap-hook in any way.
func (f *hookFile) events() (names []string) {
	for _, event := range hook.Events {
		if found, _, _ := findHandler(f, event.HostName, anyHookCommand.MatchString); found != nil {
			names = append(names, event.HostName)
		}
	}
	return names
}

// findHandler finds an event's first handler whose command fits. handlerPath is its JSON path. removalPath is the path
// to delete in order to remove it, which is that of its group if it is the only handler there.
func findHandler(registered *hookFile, event string, fits func(string) bool) (handlerPath, removalPath []string, command string) {
	for g, group := range registered.Hooks[event] {
		for i, found := range group.Hooks {
			if !fits(found.Command) {
				continue
			}
			handlerPath = []string{"hooks", event, strconv.Itoa(g), "hooks", strconv.Itoa(i)}
			if len(group.Hooks) == 1 {
				return handlerPath, handlerPath[:3], found.Command
			}
			return handlerPath, handlerPath, found.Command
		}
	}
	return nil, nil, ""
}

func stripHooks(text string) (string, error) {
	var registered hookFile
	if err := settings.DecodeJSON(text, &registered); err != nil {
		return "", err
	}
	for _, event := range hook.Events {
		if _, removalPath, _ := findHandler(&registered, event.HostName, ourCommand.MatchString); removalPath != nil {
			text, err := settings.RemoveJSON(text, removalPath)
			if err != nil {
				return "", err
			}
			return stripHooks(text)
		}
	}
	return text, nil
}

func wireHooks(d *draft, h *host, wanted bool) error {
	f, err := d.open(h.hooks, "hooks", stripHooks)
	if err != nil {
		return err
	}
	text, err := stripHooks(f.text)
	var theirs hookFile
	elsewhere := h.state(d.tree).otherHooks
	if settings.DecodeJSON(text, &theirs) == nil && theirs.events() != nil {
		d.noteUserEntry(f.path, "hooks")
	}
	for _, file := range slices.Sorted(maps.Values(elsewhere)) {
		d.noteUserEntry(file, "hooks")
	}
	const readEvent = "PreToolUse"
	if d.minLines > 0 && (elsewhere[readEvent] != "" || slices.Contains(theirs.events(), readEvent)) {
		d.note("the threshold was not set for %s: add --min-lines %d to your own pre-tool entry", h.name, d.minLines)
	}
	var current hookFile
	_ = settings.DecodeJSON(f.text, &current) // stripHooks has reported any error
	if _, _, command := findHandler(&current, readEvent, ourCommand.MatchString); command != "" && d.minLines == 0 {
		d.keptMinLines, _ = strconv.Atoi(ourCommand.FindStringSubmatch(command)[1])
	}
	if wanted && err == nil {
		text, err = d.withHooks(f.text, h, elsewhere)
	}
	return f.set(h, text, err)
}

// withHooks adds the hooks that the plugin would register. An existing entry keeps its matcher and timeout, which the
// user may have tuned.
func (d *draft) withHooks(text string, h *host, elsewhere map[string]string) (string, error) {
	var plugin, registered hookFile
	source, _ := codemap.Plugin.ReadFile(h.registration)
	err := errors.Join(settings.DecodeJSON(string(source), &plugin), settings.DecodeJSON(text, &registered))
	ownPostTool, _, _ := findHandler(&registered, "PostToolUse", func(command string) bool {
		return anyHookCommand.MatchString(command) && !ourCommand.MatchString(command)
	})
	hasOwnPostTool := ownPostTool != nil || elsewhere["PostToolUse"] != ""
	for _, event := range hook.Events {
		if err != nil {
			break
		}
		if plugin.Hooks[event.HostName] == nil { // the host has no such event
			continue
		}
		handlerPath, removalPath, current := findHandler(&registered, event.HostName, ourCommand.MatchString)
		theirs, _, _ := findHandler(&registered, event.HostName, anyHookCommand.MatchString)
		args := fmt.Sprintf(" %s --runtime %s", event.Name, h.name)
		if lines := cmp.Or(d.minLines, d.keptMinLines); event.Name == "pre-tool" && lines > 0 {
			args += fmt.Sprint(" --min-lines ", lines)
		}
		group := plugin.Hooks[event.HostName][0]
		ours := &group.Hooks[0]
		if ours.Command = textfile.ShellWord(d.program("codemap-hook")) + args + " || true"; ours.Windows != "" {
			ours.Windows = "codemap-hook" + args
		}
		switch {
		case elsewhere[event.HostName] != "" && handlerPath != nil: // the hook would run twice, once from each file
			text, err = settings.RemoveJSON(text, removalPath)
		case elsewhere[event.HostName] != "":
		case theirs == nil && event.HostName == hook.AfterFailure && hasOwnPostTool:
			d.note("to check the edits of commands that fail, add \"codemap-hook %s\" for %s beside your own post-tool entry", event.Name, event.HostName)
		case theirs == nil:
			text, err = settings.PutJSON(text, []string{"hooks", event.HostName, settings.End}, group)
		case handlerPath != nil && current != ours.Command:
			if text, err = settings.PutJSON(text, append(handlerPath, "command"), ours.Command); err == nil && ours.Windows != "" {
				text, err = settings.PutJSON(text, append(handlerPath, "commandWindows"), ours.Windows)
			}
		}
	}
	return text, err
}
