package view

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
)

// Read calls work with a fresh index. If the index turns out to be damaged, or a file changes meanwhile,
// it is rebuilt and work is called again. The methods that read the index panic on damage, so they belong inside work.
func (v *View) Read(work func() error) error {
	if err := v.Open(); err != nil {
		return err
	}
	return v.ReadOnDemand(work)
}

// ReadOnDemand is Read for work that may need no index, and calls Open itself if it does.
func (v *View) ReadOnDemand(work func() error) error {
	err := v.Attempt(work)
	// Damage deep in the index, or a file edited this very moment, shows only now.
	if v.opened != nil && !v.frozen && (errors.Is(err, index.ErrUnusable) || v.sawNewerSource()) {
		v.mustRebuildLanguages = v.Languages != nil
		if err = v.heal(); err == nil {
			err = v.Attempt(work)
		}
	}
	if errors.Is(err, index.ErrUnusable) && v.isDraft() {
		return unusable(index.Locations(v.Tree.Path)[0].IndexPath(), fs.ErrNotExist)
	}
	if errors.Is(err, index.ErrUnusable) && v.opened != nil {
		return unusable(v.Index.Path, err)
	}
	return err
}

// ReadQuickly is Read for work that takes about as long as the freshness check. It runs the two side by side,
// and starts over if the index was stale.
func (v *View) ReadQuickly(work func() error) error {
	isDone, isStale := v.readDuringCheck(work)
	if isDone {
		return nil
	}
	if isStale {
		if err := v.heal(deltaFlag); err != nil {
			return err
		}
		v.dropSuperseded() // it may have been closed
	}
	return v.Read(work)
}

// readDuringCheck reports whether work succeeded on an index that proved fresh. If not, it leaves no index open, unless isStale is set.
func (v *View) readDuringCheck(work func() error) (isDone, isStale bool) {
	if v.opened != nil || v.options.NoHeal || v.options.IndexPath != "" || v.OpenTree() != nil {
		return false, false
	}
	location := index.Locations(v.Tree.Path)[0]
	reader := location.OpenOwn()
	if reader == nil {
		return false, false
	}
	v.use(reader)
	var err error
	if isStale = v.Tree.IsLatestResized(reader.Snapshot); !isStale {
		v.isUnchecked = true
		parallel.Both(func() { err = v.Attempt(work) }, func() {
			if isStale = v.Tree.NeedsScan(reader.Snapshot); isStale {
				reader.Close() // ends work at its next read
			}
		})
		v.isUnchecked = false
	}
	// Where the index cannot be written, another location may have a fresh one.
	if isStale && location.IsWritable() {
		return false, true
	}
	if err != nil || isStale || v.sawNewerSource() {
		v.use(nil)
		return false, false
	}
	location.RemoveLeftovers()
	return true, false
}

// Attempt calls work once, on whatever index is open. A damaged index gives index.ErrUnusable.
func (v *View) Attempt(work func() error) error {
	err := v.guard(work)
	return cmp.Or(v.Ctx.Err(), err) // work that was cut short may have found only a part
}

// guard turns the panic of a damaged index into ErrUnusable.
func (v *View) guard(read func() error) (err error) {
	defer index.Recover(&err)
	defer index.RecoverInconsistent(func() bool { return v.opened != nil && (v.foreign || v.options.IndexPath != "") }) // read may open it
	return read()
}

// Print runs what prints a result, which may read more of the index. Damage that shows only then is mended for the next question.
func (v *View) Print(write func() error) error {
	err := v.guard(write)
	if errors.Is(err, index.ErrUnusable) && v.opened != nil && !v.frozen && v.heal() == nil {
		return fmt.Errorf("%w; it has been built again, so ask once more", err)
	}
	return err
}
