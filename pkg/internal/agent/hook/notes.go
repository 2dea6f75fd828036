package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/index/statedir"
	"codemap/pkg/internal/workspace"
)

// The kinds of note. Each note is a separate file, since a host may run several hooks at once.
const (
	announcedNote     = "told"    // the state of the index that the agent was last told
	answerNote        = "answer"  // a query that got a complete answer
	beforeEditNote    = "earlier" // the text of files before an edit
	lastParsedNote    = "parsed"  // the last valid text of a file that now has a syntax error
	beforeCommandNote = "command" // the name of the baseline that was taken before a shell command
	saidNote          = "said"    // a broken line that the agent was told of
)

func (p *place) notes() statedir.Folder { return statedir.Beside(p.root, "hook") }

func (p *place) notePrefix(kind string) string {
	return statedir.SafeName(p.Session) + "." + kind + "."
}

func (p *place) noteName(kind string, key ...string) string {
	hash := workspace.HashOf([]byte(strings.Join(key, "\x00")))
	return fmt.Sprintf("%s%x", p.notePrefix(kind), hash[:8])
}

// noteTime returns when a note was written.
func (p *place) noteTime(name string) (time.Time, bool) {
	info, err := os.Lstat(p.notes().Path(name))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// takeNote reads a note and removes it. Of several hooks that try, one succeeds.
func (p *place) takeNote(name string) (content []byte, written time.Time, ok bool) {
	written, _ = p.noteTime(name)
	content, err := p.notes().Read(name)
	return content, written, err == nil && p.notes().Remove(name)
}

// removeOldNotes removes notes older than a day, which ended sessions and cancelled edits leave behind.
func (p *place) removeOldNotes() {
	for _, entry := range p.notes().Entries() {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			p.notes().Remove(entry.Name())
		}
	}
}

// mayWriteFiles reports whether the hook may write logs and notes here. The plugin runs in every folder that the user
// opens, so it writes only where there is a cache or Python code.
func (p *place) mayWriteFiles() bool {
	const glance = 10
	return p.notes().NeedsNoNewCache() || p.hasPython(glance)
}

// hasPython searches breadth-first for a Python file or project, in at most the given number of folders.
func (p *place) hasPython(folders int) bool {
	if workspace.IsHome(p.root) {
		return false
	}
	for queue := []string{p.root}; len(queue) > 0 && folders > 0; queue, folders = queue[1:], folders-1 {
		entries, _ := os.ReadDir(queue[0])
		isForeign := func(entry os.DirEntry) bool {
			return workspace.MarksEnvironment(entry.Name()) || entry.Name() == ".git"
		}
		if queue[0] != p.root && slices.ContainsFunc(entries, isForeign) {
			continue
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir() && (workspace.IsPython(name) || name == "pyproject.toml" || name == "setup.cfg"):
				return true
			case entry.IsDir() && name[0] != '.' && name != "node_modules":
				queue = append(queue, filepath.Join(queue[0], name))
			}
		}
	}
	return false
}
