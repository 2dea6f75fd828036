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

// Each thing that a hook remembers is a file of its own, since a host may run several hooks at once.
// These are their kinds.
const (
	toldNote    = "told"
	answerNote  = "answer"
	earlierNote = "earlier"
	parsedNote  = "parsed"
)

func (p *place) notes() statedir.Folder { return statedir.Beside(p.root, "hook") }

func (p *place) notePrefix(kind string) string {
	return statedir.SafeName(p.Session) + "." + kind + "."
}

func (p *place) noteName(kind string, key ...string) string {
	hash := workspace.HashOf([]byte(strings.Join(key, "\x00")))
	return fmt.Sprintf("%s%x", p.notePrefix(kind), hash[:8])
}

// sweep removes the notes of sessions that have ended, and of edits that never happened.
func (p *place) sweep() {
	for _, entry := range p.notes().Entries() {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			p.notes().Remove(entry.Name())
		}
	}
}

// isWatched reports whether the hooks may leave logs and notes in this project. A plugin runs in every folder that its user opens.
func (p *place) isWatched() bool {
	const glance = 10
	return p.notes().IsSettled() || p.hasPython(glance)
}

// hasPython looks through some folders, the shallowest first.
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
