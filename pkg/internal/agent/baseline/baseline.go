// Package baseline keeps a project's Python as it was before a shell command, so that the hook can tell what the command changed.
//
// The index cannot serve, since it holds no text and the command itself may refresh it. A baseline is a listing of
// stamps and hashes. All listings share one pack of texts, which are found by their hash. While nothing changes,
// taking a baseline and comparing with it each cost a stat of every file, and write nothing.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/statedir"
	"codemap/pkg/internal/workspace"
)

const (
	listingPrefix = "listing."
	lockFile      = "lock"
	// unfinishedFile exists while a listing is made.
	unfinishedFile = "unfinished"
	// mostListings lets a command keep its baseline while others, which run beside it, take newer ones.
	mostListings = 8
)

// Store holds the baselines of one project.
type Store struct {
	tree   *workspace.Tree
	folder statedir.Folder
}

// Of returns a project's store, which lies beside its index.
func Of(tree *workspace.Tree) Store {
	return Store{tree.With(workspace.CodeScope), statedir.Beside(tree.Path, "baseline")}
}

// Take returns the name of a baseline that equals the project as it is now; "" if the project is too large for one.
func (s Store) Take(ctx context.Context) (string, error) {
	// Folders whose stamps have changed are read at each comparison, until a new listing has their stamps.
	const longestUse = 5 * time.Minute
	name := s.newest()
	previous := s.open(name)
	var drift workspace.Drift
	if s.isResting() {
		return "", nil
	}
	if previous != nil {
		drift = s.tree.Compare(previous)
		if !drift.Stale() && !drift.NeedsNewStamps && time.Since(time.Unix(0, previous.Started)) < longestUse {
			return name, nil
		}
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := s.folder.Write(unfinishedFile, nil); err != nil {
		return "", err
	}
	defer s.folder.Remove(unfinishedFile)
	listing := drift.Listing(nil)
	if listing == nil {
		config, _ := s.tree.Config(nil)
		listing = s.tree.List(config, nil, nil)
	}
	if err := s.keepTexts(listing, previous); err != nil {
		return "", err
	}
	return s.save(listing)
}

// isResting reports whether the last listing was cut short within the hour. A project that takes longer to list than
// the hook may run would otherwise delay every command.
func (s Store) isResting() bool {
	info, err := os.Lstat(s.folder.Path(unfinishedFile))
	if err != nil || time.Since(info.ModTime()) > time.Hour || s.folder.Check() != nil {
		return false
	}
	lock := flock.New(s.folder.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	isAbandoned, _ := lock.TryLock()
	return isAbandoned
}

func (s Store) lock(ctx context.Context) (unlock func(), _ error) {
	file, err := s.folder.Open(lockFile, os.O_CREATE|os.O_RDWR)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	lock := flock.New(file.Name())
	_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }, err
}

// origin identifies the store on this machine, so that a listing which came with a clone or an archive is not trusted.
func (s Store) origin() string {
	stamp := workspace.StampOf(s.folder.Path(lockFile))
	return fmt.Sprintf("%x", workspace.HashOf(fmt.Append(nil, s.tree.Path, stamp.Inode, stamp.ModTime)))
}

// listings returns the names of the listings, oldest first.
func (s Store) listings() (names []string) {
	for _, entry := range s.folder.Entries() {
		if strings.HasPrefix(entry.Name(), listingPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s Store) newest() string {
	if names := s.listings(); names != nil {
		return names[len(names)-1]
	}
	return ""
}

// open returns nil for a listing that is missing, damaged or foreign.
func (s Store) open(name string) *workspace.Snapshot {
	if !slices.Contains(s.listings(), name) {
		return nil
	}
	file, err := s.folder.Open(name, os.O_RDONLY)
	if err != nil {
		return nil
	}
	reader, err := index.OpenFile(file)
	if err != nil {
		return nil
	}
	defer reader.Close()
	if reader.Header.Origin != s.origin() {
		return nil
	}
	return reader.Snapshot
}

// save stores a listing, and removes the oldest ones and what killed writers left.
func (s Store) save(listing *workspace.Snapshot) (string, error) {
	name := fmt.Sprintf("%s%020d", listingPrefix, time.Now().UnixNano())
	err := atomicfile.WriteCache(s.folder.Path(name), func(out io.Writer) error {
		return index.NewWriter(out).Finish(index.Header{Origin: s.origin()}, listing)
	})
	names := s.listings()
	for i, other := range names {
		if other > name || other < name && i < len(names)-mostListings { // a later name would always count as the newest
			s.folder.Remove(other)
		}
	}
	for _, entry := range s.folder.Entries() {
		if strings.HasPrefix(entry.Name(), "."+listingPrefix) || atomicfile.IsUnfinished(entry.Name(), packFile) {
			s.folder.Remove(entry.Name())
		}
	}
	return name, err
}

// Earlier returns the Python files that differ from a baseline, as they were then. It returns nothing if more than
// limit files differ or the baseline is gone, and leaves out a file whose text was not kept.
func (s Store) Earlier(name string, limit int) workspace.Overlay {
	listing := s.open(name)
	if listing == nil {
		return nil
	}
	drift := s.tree.Compare(listing)
	paths := slices.Concat(drift.Changed, drift.Added, drift.Removed)
	if len(paths) == 0 || len(paths) > limit {
		return nil
	}
	texts := s.openPack(os.O_RDONLY)
	defer texts.close()
	earlier := workspace.Overlay{}
	for _, path := range paths {
		entry := listing.Find(path)
		if entry == nil {
			if content, err := s.tree.Read(path, workspace.MaxSizeOf(path), nil); err == nil && slices.Contains(drift.Added, path) && workspace.HoldsPython(path, content) {
				earlier[path] = nil
			}
		} else if content := texts.read(entry.Hash); content != nil && workspace.HoldsPython(path, content) {
			// A file that is only ignored now has not changed.
			if now, err := s.tree.Read(path, workspace.MaxSizeOf(path), nil); errors.Is(err, fs.ErrNotExist) || err == nil && !slices.Equal(now, content) {
				earlier[path] = content
			}
		}
	}
	return earlier
}
