package integrate

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/journal"
	"codemap/pkg/internal/workspace"
)

const originalsFile = workspace.StateDir + "/originals.json"

// Originals records what uninstall cannot work out by removing codemap's entries: that a file existed but was empty, or
// had "hooks": {}. Without it, as in another clone, uninstall leaves equivalent settings but maybe not the same bytes.
type Originals struct {
	SchemaVersion int                 `json:"schema_version"`
	Files         map[string]Original `json:"files"`
	EmptyDirs     []string            `json:"empty_dirs,omitempty"`
}

// Original is a file before the first install.
type Original struct {
	Data []byte `json:"content_base64"`
	// Stripped is the text that removing codemap's entries leaves. Data is restored only if that is still the result,
	// since otherwise the user has edited the file.
	Stripped string `json:"rest"`
}

func readOriginals(tree *workspace.Tree) Originals {
	var kept Originals
	if stored, _ := journal.Read(tree, originalsFile); stored == nil || json.Unmarshal(stored.Data, &kept) != nil || kept.Files == nil {
		return Originals{SchemaVersion: process.SchemaVersion, Files: map[string]Original{}}
	}
	return kept
}

// restoreOriginals plans to restore the original bytes of each file that is losing its last codemap entry.
func (d *draft) restoreOriginals() {
	kept := readOriginals(d.tree)
	for _, f := range d.changed() {
		if original, ok := kept.Files[f.path]; ok && original.Stripped == f.text && f.before != nil {
			f.original = &journal.Content{Data: original.Data, Mode: f.before.Mode}
		}
	}
}

func (f *file) hasNoEntries(text string) bool {
	rest, err := f.strip(text)
	return err == nil && rest == text
}

// remember records the files that are about to get their first codemap entry, and the empty folders that are about to get a file.
func (o *Originals) remember(d *draft) {
	for _, f := range d.changed() {
		if !f.hasNoEntries(f.oldText) {
			continue
		}
		delete(o.Files, f.path)
		if rest, _ := f.strip(f.text); f.before != nil && (rest != f.oldText || rest == "") {
			o.Files[f.path] = Original{f.before.Data, rest}
		}
		for dir := path.Dir(f.path); dir != "."; dir = path.Dir(dir) {
			if entries, err := fs.ReadDir(d.tree.Root().FS(), dir); err == nil && len(entries) == 0 && !slices.Contains(o.EmptyDirs, dir) {
				o.EmptyDirs = append(o.EmptyDirs, dir)
			}
		}
	}
}

// forget drops the files that have lost their last codemap entry, and recreates the empty folders that were deleted with them.
func (o *Originals) forget(d *draft) {
	for _, f := range d.changed() {
		if !f.hasNoEntries(f.text) {
			continue
		}
		delete(o.Files, f.path)
		o.EmptyDirs = slices.DeleteFunc(o.EmptyDirs, func(dir string) bool {
			return strings.HasPrefix(f.path, dir+"/") && !d.exists(dir) && d.tree.Root().MkdirAll(dir, 0o777) == nil
		})
	}
}

func (o *Originals) save(editor *journal.Editor) error {
	if len(o.Files)+len(o.EmptyDirs) == 0 {
		editor.RemoveState(originalsFile)
		return nil
	}
	return editor.WriteState(originalsFile, o)
}
