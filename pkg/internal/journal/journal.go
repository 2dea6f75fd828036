// Package journal changes several files of a project, all or none, and can take the last such change back.
//
// A *journal* holds every file's content before and after. It is on disk as the *pending*
// one before the first write, and becomes a tool's *last* one by a single rename: that is the
// commit. Whoever takes the lock and finds a pending journal puts the old contents back.
package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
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

// journalVersion is that of the stored format. Every later release must read this one.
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
	// Origin ties it to the checkout that it was written in.
	Origin      string `json:"origin"`
	Description string `json:"description"`
	// Undoes is set if it took another back, and so is not to be taken back itself.
	Undoes bool   `json:"undoes,omitempty"`
	Files  []File `json:"files"`
	// Dirs are the folders that did not exist before, each after its parent.
	Dirs []string `json:"created_dirs,omitempty"`
	// DirModes gives the mode of some folders, should they have to be made.
	DirModes map[string]fs.FileMode `json:"dir_modes,omitempty"`
}

// File is what a transaction does to one path. A side is nil where the file does not exist.
type File struct {
	Path   string   `json:"path"`
	Before *Content `json:"before"`
	After  *Content `json:"after"`
}

// Content is a regular file.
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

// origin identifies the checkout by the inode and age of a file, which a clone or a copy cannot reproduce, and a move keeps.
func (e *Editor) origin() string {
	stamp := workspace.StampOf(e.tree.Abs(identityFile))
	if stamp == (workspace.Stamp{}) {
		return ""
	}
	return fmt.Sprintf("%x", workspace.HashOf(fmt.Append(nil, stamp.Inode, stamp.ModTime)))
}

// LastFile returns the path of a tool's last journal.
func LastFile(tool string) string { return workspace.StateDir + "/last-" + tool + ".json" }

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

// Keep writes a file of the state folder. Only the user can read it, since it may hold files that others may not.
func (e *Editor) Keep(name string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = e.prepare()
	}
	if err != nil {
		return err
	}
	return e.put(name, &Content{append(data, '\n'), 0o600})
}

// Forget removes files of the state folder, and the folder if it then holds nothing of use.
func (e *Editor) Forget(names ...string) {
	root := e.tree.Root()
	for _, name := range names {
		if stored, _ := e.Read(name); stored != nil {
			_ = root.Remove(name)
		}
	}
	identity, _ := e.Read(identityFile)
	if entries, _ := fs.ReadDir(root.FS(), workspace.StateDir); len(entries) == 2 && identity != nil && root.Remove(ignoreFile) == nil {
		_ = errors.Join(root.Remove(identityFile), root.Remove(workspace.StateDir))
	}
}

// prepare makes the state folder.
func (e *Editor) prepare() error {
	root := e.tree.Root()
	if err := root.Mkdir(workspace.StateDir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	for name, text := range map[string]string{ignoreFile: "# codemap's journals\n*\n", identityFile: "Journals belong to the checkout that has this very file.\n"} {
		if existing, err := e.Read(name); err != nil {
			return err
		} else if existing == nil {
			if err := e.put(name, &Content{[]byte(text), 0o644}); err != nil {
				return err
			}
		}
	}
	return nil
}

// begin puts a journal on disk as the pending one.
func (e *Editor) begin(journal *Journal) error {
	if err := e.prepare(); err != nil {
		return err
	}
	journal.SchemaVersion, journal.Origin = journalVersion, e.origin()
	return e.Keep(PendingFile, journal)
}

func (e *Editor) commit(tool string) error {
	if err := e.interrupt(); err != nil {
		return err
	}
	if err := e.tree.Root().Rename(PendingFile, LastFile(tool)); err != nil {
		return err
	}
	return e.inDir(workspace.StateDir, func(dir *os.Root) error {
		atomicfile.SyncDir(dir)
		return nil
	})
}
