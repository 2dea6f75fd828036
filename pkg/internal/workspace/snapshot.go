package workspace

import (
	"slices"
	"strings"
)

// Entry is a listed file or a watch, as it was at the time of a scan. A watch's
// path is absolute if it is one of git's files outside the project.
type Entry struct {
	Path  string
	Stamp Stamp
	Hash  Hash
}

// Snapshot is the state of a project when it was scanned.
type Snapshot struct {
	Started int64   // Unix nanoseconds, before the first stamp was taken
	Files   []Entry // sorted by path
	Watches []Entry
	Unseen  []Entry // the unseen files that are on disk, sorted by path
	// Observed holds the files and folders of the environment that the index depends on, by their absolute paths.
	Observed []Entry
	ListingInfo
}

// ListingInfo is the part of a snapshot other than its stamps and hashes.
type ListingInfo struct {
	Git      GitSettings `json:"git"`
	Links    []Link      `json:"links,omitempty"` // sorted by path
	Problems []Problem   `json:"problems,omitempty"`
	// Overlaid lists the paths that an overlay replaced. Their differences from the disk are not drift.
	Overlaid []string `json:"overlaid,omitempty"`
	// Environment is the one that was used, and EnvironmentSetting what [tool.codemap] said.
	Environment        Environment `json:"environment,omitzero"`
	EnvironmentSetting string      `json:"environment_setting,omitempty"`
	UnseenInfo
}

// Link is a symbolic link to a folder or Python file of the project.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// Problem is something that kept the listing or the configuration from being read in full.
type Problem struct {
	Path   string `json:"path"`
	Reason string `json:"error"`
	// Harmless is set if answers do not depend on it.
	Harmless bool `json:"harmless,omitempty"`
}

// Position returns where a path is, or would be, in Files.
func (s *Snapshot) Position(path string) (int, bool) { return positionIn(s.Files, path) }

func positionIn(entries []Entry, path string) (int, bool) {
	return slices.BinarySearchFunc(entries, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}

// Find returns the entry of a listed file, or nil.
func (s *Snapshot) Find(path string) *Entry {
	i, found := s.Position(path)
	if !found {
		return nil
	}
	return &s.Files[i]
}

// IsUnchanged reports whether a file's current stamp proves that it still has the content that entry recorded.
func (s *Snapshot) IsUnchanged(entry *Entry, now Stamp) bool {
	return now == entry.Stamp && now.isReliableAt(s.Started)
}
