package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/agent/shell"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/telemetry"
)

// Skills lists the names of codemap's skills.
var Skills = []string{"scan-codebase", "query-code", "test-impact", "rename-refs", "integration", "debrief-coding"}

// The most characters that a record keeps.
const (
	longestIntent = 300
	longestTarget = 200
)

func (c *invocation) log(record telemetry.Record) {
	if c.mayWriteFiles() {
		c.Write(c.root, record)
	}
}

// logSkill logs the start of a codemap skill, which the plugin names "codemap:NAME". It keeps only the request's first
// line, since code may be pasted below.
func (c *invocation) logSkill(skill, request string) {
	if !slices.Contains(Skills, strings.TrimPrefix(skill, "codemap:")) {
		return
	}
	first, _, _ := strings.Cut(strings.TrimSpace(request), "\n")
	intent := strings.Join(c.redactPaths(strings.Fields(first), c.dir, nil), " ")
	c.log(telemetry.Record{Layer: telemetry.Skill, Skill: skill, Event: "start", Intent: telemetry.Shorten(intent, longestIntent), HookSession: c.Session})
}

// redactPaths replaces the words that are paths outside the project. It skips search patterns, which may only look like paths.
func (c *invocation) redactPaths(words []string, dir string, patterns []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if !slices.Contains(patterns, word) {
			words[i] = telemetry.Relative(c.root, dir, word)
		}
	}
	return words
}

// logTypedSkill logs a skill that the user starts, for which a host calls no tool: "/NAME" in Claude Code, "$NAME" anywhere in Codex.
func (c *invocation) logTypedSkill() {
	for i, word := range strings.Fields(c.Prompt) {
		if word[0] == '$' || word[0] == '/' && i == 0 {
			_, rest, _ := strings.Cut(c.Prompt, word)
			c.logSkill(word[1:], rest)
		}
	}
}

// logUse logs a read or a search.
func (c *invocation) logUse() {
	record := telemetry.Record{Layer: telemetry.Tool, Tool: c.Tool}
	switch c.Tool {
	case "Read":
		record.Target = c.loggedPath(c.dir, c.input.text("file_path"))
	case "Grep", "Glob":
		record.Target = c.input.text("pattern")
		record.SearchScope, record.SearchPath = c.scopeOf(shell.Search{Paths: []string{c.input.text("path")}, Recursive: true}, c.dir)
		if inside := telemetry.Relative(c.root, c.dir, record.Target); c.Tool == "Glob" && inside != record.Target {
			record.Target, record.SearchPath = inside, ""
		}
	case "Bash":
		c.describeCommands(&record)
	}
	if record.Target = telemetry.Shorten(record.Target, longestTarget); record.Target != "" {
		c.log(record)
	}
}

func (c *invocation) loggedPath(dir, given string) string {
	if strings.HasPrefix(given, "~") {
		return telemetry.ExternalPath
	}
	return telemetry.Relative(c.root, dir, shell.Resolve(dir, given))
}

// describeCommands records only a command line's first search, or else its read, since the rest of the line may hold source text.
func (c *invocation) describeCommands(record *telemetry.Record) {
	for _, command := range c.commands {
		dir := shell.Resolve(c.dir, command.Dir)
		if search, ok := command.Search(); ok {
			record.Tool, record.Target = c.Tool, textfile.ShellLine(c.redactPaths(command.Words, dir, search.Patterns))
			if record.SearchScope = shell.UnknownScope; command.Alone && !search.Wrapped {
				record.SearchScope, record.SearchPath = c.scopeOf(search, dir)
			}
			return
		}
		if file, _, ok := command.Read(); ok && filepath.Base(file) == "SKILL.md" { // Codex has no Skill tool: its model reads the file
			c.logSkill(filepath.Base(filepath.Dir(file)), "")
		} else if ok && command.Alone {
			record.Tool, record.Target = "Read", c.loggedPath(dir, file)
		}
	}
}

func (c *invocation) scopeOf(search shell.Search, dir string) (scope, path string) {
	scope, paths := search.Scope(dir)
	if len(paths) == 1 {
		path = c.loggedPath(dir, paths[0])
	}
	return scope, path
}
