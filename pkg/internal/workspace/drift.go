package workspace

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"codemap/pkg/internal/base/parallel"
)

// Drift is how a project differs from a snapshot.
type Drift struct {
	Changed, Added, Removed []string
	// NeedsNewStamps is set if the comparison had to hash many files because their stamps had changed. A new scan would store the
	// new stamps and avoid that.
	NeedsNewStamps bool

	// These are for Listing.
	compared  *Snapshot
	listed    *Snapshot // set if the project had to be listed again
	started   int64
	suspects  []*Entry
	restamped map[*Entry]Stamp
}

// Stale reports whether an index of the snapshot would be out of date.
func (d Drift) Stale() bool { return len(d.Changed)+len(d.Added)+len(d.Removed) > 0 }

// Compare finds how the project differs from a snapshot. It opens no file unless a stamp has changed.
func (t *Tree) Compare(s *Snapshot) Drift {
	started := time.Now().UnixNano()
	return t.compare(s, started, t.possiblyChanged(s, s.Files))
}

// NeedsScan reports whether Compare would find the snapshot stale, or in need of new stamps. It stops at the first sure sign.
func (t *Tree) NeedsScan(s *Snapshot) bool {
	started := time.Now().UnixNano()
	var isResized atomic.Bool
	suspects := t.possiblyChangedUntil(s, s.Files, &isResized)
	if isResized.Load() {
		return true
	}
	drift := t.compare(s, started, suspects)
	return drift.Stale() || drift.NeedsNewStamps
}

// IsLatestResized reports whether the file that was written last has another size now. An edit is often to the same file as the one before.
func (t *Tree) IsLatestResized(s *Snapshot) bool {
	if len(s.Files) == 0 {
		return false
	}
	latest := &s.Files[0]
	for i := range s.Files {
		if s.Files[i].Stamp.ModTime > latest.Stamp.ModTime {
			latest = &s.Files[i]
		}
	}
	return latest.isResized(StampOf(t.Abs(latest.Path)))
}

func (e *Entry) isResized(now Stamp) bool { return now.Size != e.Stamp.Size && e.Hash != Hash{} }

// compare does the rest of Compare. suspects are the listed files that may have changed.
func (t *Tree) compare(s *Snapshot, started int64, suspects []*Entry) (drift Drift) {
	listed := len(suspects)
	suspects = append(suspects, t.possiblyChanged(s, s.Unseen)...)
	var bytesRead atomic.Int64
	changed := make([]bool, len(suspects))
	parallel.For(len(suspects), func(buffer *[]byte, i int) {
		var hash Hash
		limit := MaxSizeOf(suspects[i].Path)
		if i >= listed {
			limit = t.maxUnseenSize(suspects[i].Path)
		}
		if content, err := t.Read(suspects[i].Path, limit, *buffer); err == nil {
			hash, *buffer = HashOf(content), content
			bytesRead.Add(int64(len(content)) + 4096) // opening a file costs about as much as a page
		}
		changed[i] = hash != suspects[i].Hash
	})
	restamped := map[*Entry]Stamp{}
	watches := slices.DeleteFunc(t.possiblyChanged(s, s.Watches), func(watch *Entry) bool {
		restamped[watch] = StampOf(t.Abs(watch.Path)) // stat before reading, so that a change in between is noticed next time
		return t.isUnchangedWatch(s, watch)
	})
	if len(watches) > 0 {
		drift = t.compareListing(s, watches)
	}
	known := len(drift.Changed)
	for i, entry := range suspects {
		if _, removed := slices.BinarySearch(drift.Removed, entry.Path); changed[i] && !removed && !slices.Contains(drift.Changed[:known], entry.Path) {
			drift.Changed = append(drift.Changed, entry.Path)
		}
	}
	for _, paths := range []*[]string{&drift.Changed, &drift.Added, &drift.Removed} {
		*paths = slices.DeleteFunc(*paths, func(path string) bool { return slices.Contains(s.Overlaid, path) })
	}
	if t.scope == PythonScope {
		changed, size := t.environmentDrift(s)
		drift.Changed = append(drift.Changed, changed...)
		bytesRead.Add(size)
	}
	drift.compared, drift.started, drift.suspects, drift.restamped = s, started, suspects[:listed], restamped
	const worthAScan = 2 << 20
	drift.NeedsNewStamps = bytesRead.Load() > worthAScan && time.Since(time.Unix(0, s.Started)) > 3*time.Second
	return drift
}

// Listing returns what List would, from what the comparison has seen. A file that was found unchanged has its stamp.
// It returns nil if there was no comparison, or if the overlay could change which files are listed.
func (d Drift) Listing(overlay Overlay) *Snapshot {
	if d.compared == nil {
		return nil
	}
	listing := d.listed
	if listing == nil {
		listing = d.relisted()
	}
	if !overlay.keepsListing(listing) {
		return nil
	}
	listing.Overlaid = slices.Sorted(maps.Keys(overlay))
	return listing
}

// relisted returns the snapshot's listing as if it had been made when the comparison started.
func (d Drift) relisted() *Snapshot {
	s := d.compared
	listing := &Snapshot{d.started, slices.Clone(s.Files), slices.Clone(s.Watches), make([]Entry, len(s.Unseen)), nil, s.ListingInfo}
	for _, suspect := range d.suspects {
		listing.Find(suspect.Path).Stamp = Stamp{}
	}
	for i := range s.Unseen {
		listing.Unseen[i].Path = s.Unseen[i].Path
	}
	for i := range s.Watches {
		if stamp, ok := d.restamped[&s.Watches[i]]; ok {
			listing.Watches[i].Stamp = stamp
		}
	}
	return listing
}

// possiblyChanged returns the entries whose stamps do not prove that they are unchanged.
func (t *Tree) possiblyChanged(s *Snapshot, entries []Entry) []*Entry {
	return t.possiblyChangedUntil(s, entries, nil)
}

// possiblyChangedUntil is possiblyChanged with an early exit. If isResized is not nil, it sets that and stops at the first file whose size has changed.
func (t *Tree) possiblyChangedUntil(s *Snapshot, entries []Entry, isResized *atomic.Bool) (possiblyChanged []*Entry) {
	dirOf := func(i int) string { return parentOf(entries[i].Path) }
	var starts []int // where each run of entries in one folder begins
	for i := range entries {
		if i == 0 || dirOf(i) != dirOf(i-1) {
			starts = append(starts, i)
		}
	}
	starts, moved := append(starts, len(entries)), make([]bool, len(entries))
	parallel.Each(len(starts)-1, func(run int) {
		if isResized != nil && isResized.Load() {
			return
		}
		first := starts[run]
		t.stampsIn(dirOf(first), entries[first:starts[run+1]], func(i int, now Stamp) {
			if moved[first+i] = !s.IsUnchanged(&entries[first+i], now); isResized != nil && entries[first+i].isResized(now) {
				isResized.Store(true)
			}
		})
	})
	for i := range entries {
		if moved[i] {
			possiblyChanged = append(possiblyChanged, &entries[i])
		}
	}
	return possiblyChanged
}

// compareListing lists the project again and compares the result, since a new folder or ignore rule need not add or
// remove any file.
func (t *Tree) compareListing(s *Snapshot, suspects []*Entry) (drift Drift) {
	known := &s.Git
	for _, watch := range suspects {
		// If git had no configuration files, the project was not in a checkout.
		if s.Git.ConfigFiles == nil || slices.Contains(s.Git.ConfigFiles, watch.Path) && StampOf(watch.Path) != watch.Stamp {
			known = nil
		}
	}
	config, _ := t.Config(nil)
	config.Chosen = s.Environment
	now := t.List(config, known, nil)
	drift.listed = now
	for _, entry := range now.Files {
		if s.Find(entry.Path) == nil {
			drift.Added = append(drift.Added, entry.Path)
		}
	}
	for _, entry := range s.Files {
		if now.Find(entry.Path) == nil {
			drift.Removed = append(drift.Removed, entry.Path)
		}
	}
	for _, problem := range inOneOnly(s.Problems, now.Problems) {
		drift.Changed = append(drift.Changed, problem.Path)
	}
	for _, link := range inOneOnly(s.Links, now.Links) {
		drift.Changed = append(drift.Changed, link.Path)
	}
	if now.Digest != s.Digest && !drift.Stale() {
		drift.Changed = []string{firstUnseenChange(s, now)}
	}
	return drift
}

// firstUnseenChange names a path by which the unseen files of two snapshots differ.
func firstUnseenChange(a, b *Snapshot) string {
	if len(a.Unseen) < len(b.Unseen) {
		a, b = b, a
	}
	for i, entry := range a.Unseen {
		if i == len(b.Unseen) {
			return entry.Path
		} else if entry.Path != b.Unseen[i].Path {
			return min(entry.Path, b.Unseen[i].Path)
		}
	}
	return append(inOneOnly(a.Repositories, b.Repositories), ".git/index")[0]
}

func inOneOnly[T comparable](a, b []T) []T {
	if slices.Equal(a, b) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(a, b), func(item T) bool { return slices.Contains(a, item) && slices.Contains(b, item) })
}
