// Package journal changes several files of a project as one transaction: either all of them change or none does.
// The last transaction can be undone.
//
// A journal records the content of each file before and after the transaction. It is saved as .codemap/pending.json
// before the first file is written. Renaming it to .codemap/last-OWNER.json commits the transaction, where the owner
// is "rename" or "integrate". A process that takes the lock and finds a pending journal restores the old contents.
package journal

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/workspace"
)

// journalVersion is the version of the stored format. Every later release must still read it.
const journalVersion = 1

// PendingFile is the journal of a transaction that has not ended.
const PendingFile = workspace.StateDir + "/pending.json"

const (
	identityFile = workspace.StateDir + "/identity"
	ignoreFile   = workspace.StateDir + "/.gitignore"
)

// Journal is one transaction.
type Journal struct {
	SchemaVersion int `json:"schema_version"`
	// Origin identifies the checkout that wrote the journal. A journal from any other checkout is refused.
	Origin      string `json:"origin"`
	Description string `json:"description"`
	// Undoes is set if the transaction was an undo, which cannot be undone in turn.
	Undoes bool   `json:"undoes,omitempty"`
	Files  []File `json:"files"`
	// Dirs are the folders that did not exist before, each after its parent.
	Dirs []string `json:"created_dirs,omitempty"`
	// DirModes gives the modes of folders that the transaction or its undo may have to create.
	DirModes map[string]fs.FileMode `json:"dir_modes,omitempty"`
}

// File is what a transaction does to one path. Before is nil for a file that it creates, and After for one that it deletes.
type File struct {
	Path   string   `json:"path"`
	Before *Content `json:"before"`
	After  *Content `json:"after"`
}

// Content is the data and mode of a regular file.
type Content struct {
	Data []byte      `json:"content_base64"`
	Mode fs.FileMode `json:"mode"`
}

// SHA256 returns the hash of the content in hex, or "" for a file that does not exist.
func (c *Content) SHA256() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(c.Data))
}

// origin identifies the checkout by the inode and modification time of its identity file. Moving the checkout keeps
// those, but a clone or a copy does not.
func (e *Editor) origin() string {
	stamp := workspace.StampOf(e.tree.Abs(identityFile))
	if stamp == (workspace.Stamp{}) {
		return ""
	}
	return fmt.Sprintf("%x", workspace.HashOf(fmt.Append(nil, stamp.Inode, stamp.ModTime)))
}

// LastFile returns the path of the last committed journal of owner.
func LastFile(owner string) string { return workspace.StateDir + "/last-" + owner + ".json" }

// load reads a journal; nil if there is none.
func (e *Editor) load(name string) (*Journal, error) {
	stored, err := e.Read(name)
	if stored == nil || err != nil {
		return nil, err
	}
	journal := new(Journal)
	switch err := json.Unmarshal(stored.Data, journal); {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); check the project's files, then delete it", name, err)
	case journal.SchemaVersion != journalVersion:
		return nil, fmt.Errorf("%s has format %d, which needs a later release of codemap", name, journal.SchemaVersion)
	case journal.Origin == "" || journal.Origin != e.origin():
		return nil, fmt.Errorf("%s was written in another checkout, and is not applied here; delete it", name)
	}
	paths := slices.Clone(journal.Dirs)
	for _, file := range journal.Files {
		paths = append(paths, file.Path)
	}
	for _, target := range paths {
		if err := CheckTarget(target); err != nil {
			return nil, fmt.Errorf("%s is not applied: %w", name, err)
		}
	}
	return journal, nil
}

// CheckTarget refuses a path that no transaction may touch.
func CheckTarget(name string) error {
	first, _, _ := strings.Cut(strings.ToLower(name), "/")
	if !filepath.IsLocal(name) || path.Clean(name) != name || first == workspace.StateDir || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return fmt.Errorf("%s is not a file of the project", name)
	}
	return nil
}

// begin saves a journal as the pending one.
func (e *Editor) begin(journal *Journal) error {
	if err := e.makeStateDir(); err != nil {
		return err
	}
	journal.SchemaVersion, journal.Origin = journalVersion, e.origin()
	return e.WriteState(PendingFile, journal)
}

func (e *Editor) commit(owner string) error {
	if err := e.interrupt(); err != nil {
		return err
	}
	if err := e.tree.Root().Rename(PendingFile, LastFile(owner)); err != nil {
		return err
	}
	return e.inDir(workspace.StateDir, func(dir *os.Root) error {
		atomicfile.SyncDir(dir)
		return nil
	})
}
