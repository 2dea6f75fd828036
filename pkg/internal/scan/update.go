package scan

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Update brings the project's own index up to date.
func Update(ctx context.Context, options Options) (*index.Report, error) {
	location, unlock, err := index.Lock(ctx, options.Tree.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	s := &scanner{Options: options, ctx: ctx}
	defer s.closeEarlier()
	s.openEarlier(location)
	// Whoever held the lock before us may have done the work.
	if s.earlier != nil && !s.drift.Stale() && !s.drift.NeedsNewStamps {
		if report, err := s.keepEarlier(location); !errors.Is(err, index.ErrUnusable) {
			return report, err
		}
		s.closeEarlier()
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return s.cache.save(location, s.files) })
	s.link(location.Origin())
	path, stateErr := location.IndexPath(), error(nil)
	if s.wantsDraft() {
		path, err = location.DraftPath(), s.writeDraft(location)
	} else {
		stateErr, err = s.write(location)
	}
	cacheErr := group.Wait()
	if err != nil {
		return nil, err
	}
	report := s.report(path)
	noteUnsaved(report, location.File(index.FactsExtension), cacheErr)
	noteUnsaved(report, location.File(index.StateExtension), stateErr)
	return report, nil
}

// noteUnsaved reports a cache that could not be written, which costs the next scan time, and nothing else.
func noteUnsaved(report *index.Report, path string, err error) {
	if err != nil {
		report.Problems = append(report.Problems, workspace.Problem{Path: path, Reason: "the cache was not saved: " + workspace.Cause(err).Error(), Harmless: true})
	}
}

// keepEarlier checks an index that is current, and folds its delta into it unless Options.Delta is set.
func (s *scanner) keepEarlier(location index.Location) (_ *index.Report, err error) {
	defer index.Recover(&err)
	header := s.earlier.Header
	if err = s.earlier.Verify(); err == nil && s.earlier.HasDelta() && !s.Delta {
		revision := index.Revise(s.earlier)
		err = s.replaceIndex(location, func(out io.Writer) error { return errors.Join(revision.Fold(out, header, s.previous), s.ctx.Err()) })
	}
	if err != nil {
		return nil, err
	}
	_, problems := s.Tree.ChooseEnvironment(s.previous.EnvironmentSetting, s.lastEnvironment)
	report := newReport(location.IndexPath(), header, 0)
	report.WasCurrent, report.Problems = true, append(report.Problems, problems...)
	return report, nil
}

// write stores the state of inference, and then a delta or a whole index.
func (s *scanner) write(location index.Location) (stateErr, err error) {
	storeState := func() { s.header.State, stateErr = saveState(location, s.state, s.found.Graph) }
	if revision := s.revise(); revision != nil {
		storeState()
		if s.Delta && !revision.IsLarge() {
			s.closeEarlier()
			return stateErr, WriteFile(location.DeltaPath(), func(out io.Writer) error {
				return errors.Join(revision.WriteDelta(out, s.header, s.snapshot), s.ctx.Err())
			})
		}
		err = s.replaceIndex(location, func(out io.Writer) error { return errors.Join(revision.Fold(out, s.header, s.snapshot), s.ctx.Err()) })
		if !errors.Is(err, index.ErrUnusable) {
			return stateErr, err
		}
		s.startOver(whyDamaged)
	}
	err = s.replaceIndex(location, func(out io.Writer) error { return s.writeWhole(out, storeState) })
	return stateErr, err
}

// replaceIndex writes the index file, and removes the delta, the draft and the kept overlay.
// If the process is killed in between, the old delta does not match the new index, and is ignored.
func (s *scanner) replaceIndex(location index.Location, content func(io.Writer) error) error {
	err := WriteFile(location.IndexPath(), func(out io.Writer) error {
		defer s.closeEarlier() // Windows cannot replace an open file
		return content(out)
	})
	if err == nil {
		for _, path := range []string{location.DeltaPath(), location.DraftPath(), location.KeptOverlayPath()} {
			_ = os.Remove(path)
		}
	}
	return err
}
