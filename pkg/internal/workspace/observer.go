package workspace

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// MaxObservedSize is the most that an Observer may be asked to read of one file.
const MaxObservedSize = 64 << 20

// Observer reads files and folders outside the listing, by their absolute paths, and remembers how they were.
// It is safe for concurrent use. A nil one only reads.
type Observer struct {
	mutex   sync.Mutex
	entries map[string]Entry
}

// Read returns the content of a regular file of at most limit bytes.
func (o *Observer) Read(path string, limit int64) ([]byte, error) {
	entry := Entry{Path: path, Stamp: StampOf(path)}
	content, err := readOutside(path, limit)
	if err == nil && o != nil {
		entry.Hash = HashOf(content)
	}
	o.add(entry)
	return content, err
}

// List returns the entries of a folder, sorted by name.
func (o *Observer) List(path string) []os.DirEntry {
	entry := Entry{Path: path, Stamp: StampOf(path)}
	found, err := os.ReadDir(path)
	if err == nil && o != nil {
		entry.Hash = hashOfNames(found)
	}
	o.add(entry)
	return found
}

// add keeps the first sight of a path, so that a change during the scan makes the index stale.
func (o *Observer) add(entry Entry) {
	if o == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.entries == nil {
		o.entries = map[string]Entry{}
	}
	if _, isKnown := o.entries[entry.Path]; !isKnown {
		o.entries[entry.Path] = entry
	}
}

// Entries returns all that was read so far, sorted by path.
func (o *Observer) Entries() []Entry {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.SortedFunc(maps.Values(o.entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}

// StillObserved returns a snapshot's observed entries with their current stamps, and reports whether all are unchanged.
func (t *Tree) StillObserved(s *Snapshot) (_ []Entry, areUnchanged bool) {
	now := &Snapshot{Started: s.Started, Observed: slices.Clone(s.Observed)}
	for _, entry := range t.possiblyChanged(now, now.Observed) {
		entry.Stamp = StampOf(entry.Path)
		if hash, _ := hashOfObserved(entry.Path); hash != entry.Hash {
			return nil, false
		}
	}
	return now.Observed, true
}

// hashOfObserved returns the hash that an Observer would record now, and about how many bytes that took to read.
func hashOfObserved(path string) (Hash, int64) {
	const forEachOpening = 4096
	if entries, err := os.ReadDir(path); err == nil {
		return hashOfNames(entries), forEachOpening
	}
	if content, err := readOutside(path, MaxObservedSize); err == nil {
		return HashOf(content), forEachOpening + int64(len(content))
	}
	return Hash{}, 0
}

// hashOfNames leaves out what running or editing a library leaves behind.
func hashOfNames(entries []os.DirEntry) Hash {
	var text []byte
	for _, entry := range entries {
		if name := entry.Name(); name != "__pycache__" && name[0] != '.' && !strings.HasSuffix(name, "~") {
			text = append(append(text, name...), 0)
		}
	}
	return HashOf(text)
}
