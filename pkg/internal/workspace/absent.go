package workspace

import (
	"bytes"
	"context"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// absent returns what git tracks and has left off the disk on purpose: the files and folders outside a sparse checkout, and
// the submodules that are not checked out. Their paths start at the project's root, which is prefix in the checkout.
func (t *Tree) absent(index *gitIndex, prefix string, config Config, overlay Overlay) (absent []gitEntry) {
	missingDir := "" // spares a stat for each of its files
	for _, entry := range index.special {
		var inProject bool
		if entry.path, inProject = strings.CutPrefix(strings.TrimSuffix(entry.path, "/"), prefix); !inProject || !filepath.IsLocal(entry.path) {
			continue
		}
		if dir := parentOf(entry.path); dir != "" && dir != missingDir && !t.exists(dir) {
			missingDir = dir
		}
		if t.isAbsent(entry, config, overlay, missingDir) {
			absent = append(absent, entry)
		}
	}
	return absent
}

func (t *Tree) exists(name string) bool {
	_, err := os.Lstat(t.Abs(name))
	return err == nil
}

// isAbsent reports whether an entry that git need not check out is missing, and could matter.
func (t *Tree) isAbsent(entry gitEntry, config Config, overlay Overlay, missingDir string) bool {
	isThirdParty := slices.ContainsFunc(strings.Split(entry.path, "/"), func(name string) bool { return name == "node_modules" || name == "site-packages" })
	if _, isOverlaid := overlay[entry.path]; isOverlaid || isThirdParty || matchesAbove(config.unrelated, entry.path) {
		return false
	}
	switch entry.kind {
	case gitFolder:
		return true // its files are judged one by one
	case gitSubmodule:
		inside, _ := os.ReadDir(t.Abs(entry.path))
		return len(inside) == 0 && !matchesAbove(config.exclude, entry.path)
	case gitFile:
		counts := mayUsePython(entry.path) || t.scope.lists(entry.path) && (t.scope == AnyScope || !IsDoc(entry.path)) && !matchesAbove(config.exclude, entry.path)
		return counts && (missingDir != "" && strings.HasPrefix(entry.path, missingDir) || !t.exists(entry.path))
	}
	return false
}

// absentReader reads absent files from git's objects.
type absentReader struct {
	*Tree
	ctx         context.Context
	config      Config
	overlay     Overlay
	isWanted    func(name string) bool
	visit       func(Unseen, []byte)
	bytesLeft   int64
	entriesLeft int
	checkout    checkout
	prefix      string
	hashSize    int
	lastUnread  Unseen
}

func (r *absentReader) read(settings GitSettings) {
	r.checkout, _ = findCheckout(r.Path)
	if below, _ := filepath.Rel(r.checkout.top, r.Path); below != "." {
		r.prefix = filepath.ToSlash(below) + "/"
	}
	r.hashSize = settings.hashSize()
	objects := r.openObjects(r.ctx, r.checkout.gitDir)
	defer objects.close()
	for _, entry := range r.absent(r.checkout.readIndex(r.hashSize, r.scope), r.prefix, r.config, r.overlay) {
		r.readEntry(objects, entry, "")
	}
}

// readEntry reads a file, or all below a folder. submodule is the one that it lies in, if any.
func (r *absentReader) readEntry(objects *gitObjects, entry gitEntry, submodule string) {
	if !r.isWanted(entry.path) || r.ctx.Err() != nil {
		return
	}
	if entry.kind == gitSubmodule {
		// One that was checked out before has left its objects here, unless it has a name other than its path.
		objects = r.openObjects(r.ctx, filepath.Join(r.checkout.gitDir, "modules", filepath.FromSlash(r.prefix+entry.path)))
		defer objects.close()
		if entry.object += "^{tree}"; submodule == "" {
			submodule = entry.path
		}
	}
	file := Unseen{Path: entry.path, Reason: OutsideCheckout, Place: entry.path}
	if submodule != "" {
		file.Reason, file.Place = AbsentSubmodule, submodule
	} else if entry.kind == gitFile && strings.Contains(entry.path, "/") {
		file.Place = path.Dir(entry.path)
	}
	if r.entriesLeft--; r.entriesLeft < 0 {
		r.unread(file, beyondLimit)
		return
	}
	content, err := objects.read(entry.object, r.bytesLeft)
	if r.bytesLeft -= int64(len(content)); err != nil {
		r.unread(file, err.Error())
	} else if entry.kind != gitFile {
		r.readFolder(objects, parseGitTree(content, entry.path, r.hashSize), submodule)
	} else if int64(len(content)) <= r.maxUnseenSize(entry.path) {
		r.visit(file, content)
	}
}

func (r *absentReader) readFolder(objects *gitObjects, entries []gitEntry, submodule string) {
	if slices.ContainsFunc(entries, func(entry gitEntry) bool { return MarksEnvironment(path.Base(entry.path)) }) {
		return
	}
	for _, entry := range entries {
		// A submodule's files count as they would on disk.
		isOther := submodule != "" && entry.kind == gitFile && r.scope != AnyScope && !mayUsePython(entry.path)
		if !isOther && r.isAbsent(entry, r.config, r.overlay, "") {
			r.readEntry(objects, entry, submodule)
		}
	}
}

// unread reports a file's whole place, and only once for a run of files, since a partial clone may lack very many.
func (r *absentReader) unread(file Unseen, why string) {
	if file.Path, file.Error = file.Place, why; file != r.lastUnread {
		r.lastUnread = file
		r.visit(file, nil)
	}
}

// parseGitTree reads a tree object, in which each entry is an octal mode, a space, a name, a NUL and a hash.
func parseGitTree(data []byte, dir string, hashSize int) (entries []gitEntry) {
	for {
		head, rest, _ := bytes.Cut(data, []byte{0})
		digits, name, _ := strings.Cut(string(head), " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || len(rest) < hashSize {
			return entries
		}
		if data = rest[hashSize:]; filepath.IsLocal(name) {
			entries = append(entries, gitEntry{path: dir + "/" + name, object: hex.EncodeToString(rest[:hashSize]), kind: gitKind(mode >> 12)})
		}
	}
}
