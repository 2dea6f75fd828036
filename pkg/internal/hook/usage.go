package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/shell"
	"codemap/pkg/internal/telemetry"
	"codemap/pkg/internal/textfile"
	"codemap/pkg/internal/workspace"
)

// Skills names ours.
var Skills = []string{"scan-codebase", "query-code", "test-impact", "rename-refs", "integration", "debrief-coding"}

// The most characters that a record keeps.
const (
	longestIntent = 300
	longestTarget = 200
)

// logSkill logs the start of one of our skills, which a plugin names "codemap:NAME".
func (c *call) logSkill(skill, intent string) {
	if slices.Contains(Skills, strings.TrimPrefix(skill, "codemap:")) && c.isWatched() {
		c.Write(c.root, telemetry.Record{Layer: telemetry.Skill, Skill: skill, Event: "start", Intent: telemetry.Shorten(intent, longestIntent), HookSession: c.Payload.Session})
	}
}

// logTypedSkill logs a skill that the user starts, for which a host calls no tool: "/NAME" in Claude Code, "$NAME" in Codex.
func (c *call) logTypedSkill() {
	if first, rest, _ := strings.Cut(strings.TrimSpace(c.Prompt), " "); strings.HasPrefix(first, "/") || strings.HasPrefix(first, "$") {
		c.logSkill(first[1:], rest)
	}
}

// logUse logs a read or a search.
func (c *call) logUse() {
	record := telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool}
	switch c.Tool {
	case "Read":
		record.Target = telemetry.Relative(c.root, shell.Resolve(c.dir, c.input.text("file_path")))
	case "Grep", "Glob":
		record.Target = c.input.text("pattern")
		record.SearchScope, record.SearchPath = c.scopeOf(shell.Search{Paths: []string{c.input.text("path")}, Recursive: true}, c.dir)
	case "Bash":
		c.describeCommands(&record)
	}
	if record.Target = telemetry.Shorten(record.Target, longestTarget); record.Target != "" && c.isWatched() {
		c.Write(c.root, record)
	}
}

// describeCommands keeps only a line's first search or read, since the rest of it may hold source text.
func (c *call) describeCommands(record *telemetry.Record) {
	for _, command := range c.commands {
		search, isSearch := command.Search()
		if !isSearch && !slices.Contains([]string{"cat", "sed", "head", "tail", "nl"}, command.Program()) {
			continue
		}
		dir, last := shell.Resolve(c.dir, command.Dir), command.Words[len(command.Words)-1]
		if !isSearch {
			// Codex has no Skill tool: its model reads the skill's file.
			if filepath.Base(last) == "SKILL.md" {
				c.logSkill(filepath.Base(filepath.Dir(last)), "")
			} else if command.Alone && workspace.Language(last) != "" && !slices.ContainsFunc(command.Words, func(word string) bool { return strings.HasPrefix(word, "-i") }) {
				record.Tool, record.Target = "Read", telemetry.Relative(c.root, shell.Resolve(dir, last))
			}
			continue
		}
		words := make([]string, len(command.Words))
		for i, word := range command.Words {
			if words[i] = word; slices.Contains(search.Paths, word) {
				words[i] = telemetry.Relative(c.root, word)
			}
			words[i] = textfile.ShellWord(words[i])
		}
		if record.Target, record.SearchScope = strings.Join(words, " "), shell.UnknownScope; command.Alone {
			record.SearchScope, record.SearchPath = c.scopeOf(search, dir)
		}
		return
	}
}

func (c *call) scopeOf(search shell.Search, dir string) (scope, path string) {
	scope, paths := search.Scope(dir)
	if len(paths) == 1 {
		path = telemetry.Relative(c.root, paths[0])
	}
	return scope, path
}
