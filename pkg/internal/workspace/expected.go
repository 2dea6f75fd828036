package workspace

import (
	"reflect"
	"slices"
)

// Expect returns the snapshot that a scan with an overlay would take, given a current one of the project. It reads no listed file.
// It returns nil if the overlay brings in a file whose content is not known.
func (t *Tree) Expect(current *Snapshot, overlay Overlay) *Snapshot {
	expected := *current
	if overlay.keepsListing(current) {
		expected.Files, expected.Unseen = slices.Clone(current.Files), slices.Clone(current.Unseen)
	} else {
		config, _ := t.Config(overlay)
		config.Chosen = current.Environment
		expected = *t.List(config, &current.Git, overlay)
		expected.EnvironmentSetting = current.EnvironmentSetting
	}
	if !takeHashes(expected.Files, current.Files, overlay) || !takeHashes(expected.Unseen, current.Unseen, overlay) {
		return nil
	}
	return &expected
}

// takeHashes fills in each entry from the overlay or else from known, and reports whether every entry was found.
func takeHashes(entries, known []Entry, overlay Overlay) bool {
	for i := range entries {
		if content, isReplaced := overlay[entries[i].Path]; isReplaced {
			entries[i].Hash = HashOf(content)
		} else if at, isKnown := positionIn(known, entries[i].Path); isKnown {
			entries[i] = known[at]
		} else {
			return false
		}
	}
	return true
}

// Matches reports whether the index of a stored snapshot is the one that a scan of the expected snapshot would give.
func (t *Tree) Matches(stored, expected *Snapshot) bool {
	a, b := stored.ListingInfo, expected.ListingInfo
	a.Overlaid, b.Overlaid = nil, nil
	if !slices.EqualFunc(stored.Files, expected.Files, hasSameContent) || !slices.EqualFunc(stored.Unseen, expected.Unseen, hasSameContent) || !reflect.DeepEqual(a, b) {
		return false
	}
	_, areUnchanged := t.StillObserved(stored)
	return areUnchanged
}

// hasSameContent compares hashes. For a file that could not be read, it compares stamps.
func hasSameContent(a, b Entry) bool {
	return a.Path == b.Path && a.Hash == b.Hash && (a.Hash != Hash{} || a.Stamp == b.Stamp)
}
