package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/workspace"
)

// Editor applies transactions to a project. It holds the project's write lock until it is closed.
type Editor struct {
	tree *workspace.Tree
	lock *flock.Flock
	// interrupt is called before each write, so that tests can inject a failure there.
	interrupt func() error
}

// Conflict is the error for files whose content is not what a transaction expects.
type Conflict struct{ Paths []string }

func (c *Conflict) Error() string { return strings.Join(c.Paths, ", ") + " changed meanwhile" }

// Open takes the project's lock. If another process holds it, Open calls waiting and then blocks. The caller should
// call Recover next.
func Open(ctx context.Context, tree *workspace.Tree, waiting func()) (*Editor, error) {
	// Locking the root folder itself means that a refused change creates no file. Windows can lock only files.
	lock := flock.New(tree.Path, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		_ = tree.Root().Mkdir(workspace.StateDir, 0o777)
		lock = flock.New(tree.Abs(workspace.StateDir + "/lock"))
	}
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the project: %w", workspace.Cause(err))
	}
	return &Editor{tree, lock, func() error { return nil }}, nil
}

// Close releases the lock.
func (e *Editor) Close() { _ = e.lock.Close() }

// Recover rolls back a transaction whose process was killed, and returns its journal; nil if there was none.
func (e *Editor) Recover() (*Journal, error) {
	journal, err := e.load(PendingFile)
	if err != nil {
		return nil, err
	}
	atomicfile.RemoveLeftovers(e.tree.Abs(PendingFile))
	if journal == nil {
		return nil, nil
	}
	if err := e.rollBack(journal); err != nil {
		return nil, fmt.Errorf("%q was interrupted, and cannot be taken back: %w; put that right and run this again, or delete %s to keep the files as they are",
			journal.Description, err, PendingFile)
	}
	return journal, nil
}

// check returns a Conflict that lists the files whose current content accepts rejects.
func (e *Editor) check(files []File, accepts func(file File, current *Content) bool) error {
	var conflict Conflict
	for _, file := range files {
		if current, err := e.Read(file.Path); err != nil {
			return err
		} else if !accepts(file, current) {
			conflict.Paths = append(conflict.Paths, file.Path)
		}
	}
	if conflict.Paths != nil {
		return &conflict
	}
	return nil
}

func (e *Editor) rollBack(journal *Journal) error {
	if err := e.check(journal.Files, func(file File, current *Content) bool {
		return sameData(current, file.Before) || sameData(current, file.After)
	}); err != nil {
		return err
	}
	return e.restore(journal, journal.Files)
}

func (e *Editor) restore(journal *Journal, files []File) error {
	for _, file := range slices.Backward(files) {
		atomicfile.RemoveLeftovers(e.tree.Abs(file.Path))
		if err := e.replace(file.Path, file.After, file.Before, journal.DirModes); err != nil {
			return err
		}
	}
	e.removeEmptied(journal.Dirs)
	return e.writeOrRemove(PendingFile, nil)
}

// Apply writes all of a journal's files, calls confirm, and commits the journal as the last one of owner.
// If any step fails, it restores the files.
func (e *Editor) Apply(owner string, journal *Journal, confirm func() error) error {
	for _, file := range journal.Files {
		if err := CheckTarget(file.Path); err != nil {
			return err
		}
	}
	if err := e.check(journal.Files, func(file File, current *Content) bool { return sameData(current, file.Before) }); err != nil {
		return err
	}
	// Removals go last, so that a file that moves always exists somewhere.
	isRemoval := func(file File) int { return map[bool]int{true: 1}[file.After == nil] }
	slices.SortStableFunc(journal.Files, func(a, b File) int { return isRemoval(a) - isRemoval(b) })
	journal.Dirs = e.missingDirs(journal.Files)
	if err := e.begin(journal); err != nil {
		return fmt.Errorf("cannot write the journal: %w", workspace.Cause(err))
	}
	written, err := e.write(journal)
	if err == nil {
		err = confirm()
	}
	if err == nil {
		err = e.commit(owner)
	}
	if err == nil {
		return nil
	}
	if failure := e.restore(journal, journal.Files[:written]); failure != nil {
		return fmt.Errorf("%w; restoring the files failed too (%w), and the next run tries again from %s", err, failure, PendingFile)
	}
	return fmt.Errorf("%w; all files are as they were", err)
}

// write returns how many of the files it has changed.
func (e *Editor) write(journal *Journal) (written int, err error) {
	var vacated []string
	for i, file := range journal.Files {
		if err := e.replace(file.Path, file.Before, file.After, journal.DirModes); err != nil {
			return i, err
		}
		for dir := path.Dir(file.Path); dir != "." && file.After == nil; dir = path.Dir(dir) {
			vacated = append(vacated, dir)
		}
	}
	slices.Sort(vacated)
	e.removeEmptied(slices.Compact(vacated))
	return len(journal.Files), nil
}

// Undo reverts the last transaction of owner, and returns the journal of that transaction.
func (e *Editor) Undo(owner string) (*Journal, error) {
	last, err := e.load(LastFile(owner))
	if err != nil {
		return nil, err
	}
	if last == nil || last.Undoes {
		return nil, errors.New("there is nothing to undo")
	}
	reverse := &Journal{Description: "undo " + last.Description, Undoes: true, DirModes: last.DirModes}
	for _, file := range last.Files {
		reverse.Files = append(reverse.Files, File{file.Path, file.After, file.Before})
	}
	return last, e.Apply(owner, reverse, func() error { return nil })
}

// IgnoreInterrupts ignores interrupts and closed pipes from now on, so that they cannot stop a transaction part-way.
func IgnoreInterrupts() {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
}
