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

// Originals holds what taking our entries out cannot bring back: that a file was there but empty, or had "hooks": {}.
// Without it, as in another clone, a removal still leaves settings that mean the same.
type Originals struct {
	SchemaVersion int                 `json:"schema_version"`
	Files         map[string]Original `json:"files"`
	EmptyDirs     []string            `json:"empty_dirs,omitempty"`
}

// Original is a file before the first install.
type Original struct {
	Data []byte `json:"content_base64"`
	// Rest is what a removal leaves, unless the user has changed the file since.
	Rest string `json:"rest"`
}

func readOriginals(tree *workspace.Tree) Originals {
	var kept Originals
	if stored, _ := journal.Read(tree, originalsFile); stored == nil || json.Unmarshal(stored.Data, &kept) != nil || kept.Files == nil {
		return Originals{SchemaVersion: process.SchemaVersion, Files: map[string]Original{}}
	}
	return kept
}

// restoreOriginals puts back the files from which the last of ours is going.
func (d *draft) restoreOriginals() {
	kept := readOriginals(d.tree)
	for _, f := range d.changed() {
		if original, ok := kept.Files[f.path]; ok && original.Rest == f.text && f.before != nil {
			f.original = &journal.Content{Data: original.Data, Mode: f.before.Mode}
		}
	}
}

func (f *file) isBare(text string) bool {
	rest, err := f.strip(text)
	return err == nil && rest == text
}

// remember notes the files that are about to get their first entries.
func (o *Originals) remember(d *draft) {
	for _, f := range d.changed() {
		if !f.isBare(f.was) {
			continue
		}
		delete(o.Files, f.path)
		if rest, _ := f.strip(f.text); f.before != nil && (rest != f.was || rest == "") {
			o.Files[f.path] = Original{f.before.Data, rest}
		}
		for dir := path.Dir(f.path); dir != "."; dir = path.Dir(dir) {
			if entries, err := fs.ReadDir(d.tree.Root().FS(), dir); err == nil && len(entries) == 0 && !slices.Contains(o.EmptyDirs, dir) {
				o.EmptyDirs = append(o.EmptyDirs, dir)
			}
		}
	}
}

// release forgets the files that have lost their last entries, and brings back the empty folders that went with them.
func (o *Originals) release(d *draft) {
	for _, f := range d.changed() {
		if !f.isBare(f.text) {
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
		editor.Forget(originalsFile)
		return nil
	}
	return editor.Keep(originalsFile, o)
}
