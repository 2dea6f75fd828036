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

// Editor holds a project's lock for writing.
type Editor struct {
	tree *workspace.Tree
	lock *flock.Flock
	// interrupt is asked before each write, so that tests can fail or stop there.
	interrupt func() error
}

// Conflict says that files are not as a transaction expects.
type Conflict struct{ Paths []string }

func (c *Conflict) Error() string { return strings.Join(c.Paths, ", ") + " changed meanwhile" }

// Open takes the lock, and calls waiting if it has to wait for that. The caller should Recover next.
func Open(ctx context.Context, tree *workspace.Tree, waiting func()) (*Editor, error) {
	// Locking the folder itself leaves nothing behind after a refusal. Windows can lock only files.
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

// Recover takes back a transaction that was killed, and returns it; nil if there was none.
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

// check returns a conflict with the files whose content is not accepted.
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
	if err := e.check(journal.Files, func(file File, current *Content) bool { return same(current, file.Before) || same(current, file.After) }); err != nil {
		return err
	}
	return e.restore(journal, journal.Files)
}

func (e *Editor) restore(journal *Journal, files []File) error {
	for _, file := range slices.Backward(files) {
		atomicfile.RemoveLeftovers(e.tree.Abs(file.Path))
		if err := e.swap(file.Path, file.After, file.Before, journal.DirModes); err != nil {
			return err
		}
	}
	e.removeEmptied(journal.Dirs)
	return e.put(PendingFile, nil)
}

// Apply writes all of a journal's files, then asks confirm. If anything fails, it restores them.
func (e *Editor) Apply(tool string, journal *Journal, confirm func() error) error {
	for _, file := range journal.Files {
		if err := CheckTarget(file.Path); err != nil {
			return err
		}
	}
	if err := e.check(journal.Files, func(file File, current *Content) bool { return same(current, file.Before) }); err != nil {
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
		err = e.commit(tool)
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
		if err := e.swap(file.Path, file.Before, file.After, journal.DirModes); err != nil {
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

// Undo takes back a tool's last transaction, and returns that.
func (e *Editor) Undo(tool string) (*Journal, error) {
	last, err := e.load(LastFile(tool))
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
	return last, e.Apply(tool, reverse, func() error { return nil })
}

// FinishWriting keeps an interrupt or a closed pipe from stopping the few writes that remain.
func FinishWriting() { signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE) }
