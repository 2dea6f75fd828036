// Package scan runs the pipeline that builds the index.
//
// It lists the project's files and extracts the facts of each, on all cores. Facts are cached by the hash of the
// file's content, so a later scan parses only what changed. It then binds the imports, infers the targets of every
// use, and writes the records.
//
// An incremental scan gives inference the state of its last run, and gets back only the modules whose results may differ.
// It then revises the earlier index, which gives the same records as a cold scan. [Overlaid] does so with some files replaced.
//
// The package also builds the index of the other languages, and loads coverage.py's data.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"codemap/pkg/internal/base/atomicfile"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/packaging"
	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
)

// Options say what to scan and how.
type Options struct {
	Tree *workspace.Tree
	// Incremental builds on the earlier scan.
	Incremental bool
	// Delta allows writing only the changes to the project's index file.
	Delta bool
	// Progress, if set, is called from several goroutines after each file.
	Progress func(total int)
}

// scanner is the state of one scan.
type scanner struct {
	Options
	ctx     context.Context
	overlay workspace.Overlay

	// These are what earlier scans left. Each may be missing.
	earlier  *index.Reader
	previous *workspace.Snapshot // of earlier
	drift    workspace.Drift
	cachedIn *index.Location
	cache    factsCache
	state    *state
	observed []workspace.Entry

	config   workspace.Config
	problems []workspace.Problem
	snapshot *workspace.Snapshot
	projects []*packaging.Project
	files    []loaded // one for each of snapshot.Files

	environment     *environment.Environment
	lastEnvironment workspace.Environment // of the project's own index
	// environmentProblems are reported and not stored, since the next process may have other variables.
	environmentProblems []workspace.Problem

	program *imports.Program
	header  index.Header
	tables  *moduleTables
	found   *inferred
}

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
	stateErr, err := s.write(location)
	cacheErr := group.Wait()
	if err != nil {
		return nil, err
	}
	report := s.report(location.IndexPath())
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

// openEarlier takes what earlier scans left in a location, and compares it with the project.
func (s *scanner) openEarlier(location index.Location) {
	if s.Incremental {
		s.cachedIn = &location
	}
	if s.earlier = location.OpenOwn(); s.earlier == nil {
		return
	}
	if s.lastEnvironment = s.earlier.Snapshot.Environment; !s.Incremental {
		s.closeEarlier()
		return
	}
	s.previous, s.drift = s.earlier.Snapshot, s.Tree.Compare(s.earlier.Snapshot)
}

func (s *scanner) closeEarlier() {
	if s.earlier != nil {
		s.earlier.Close()
		s.earlier = nil
	}
}

// keepEarlier checks an index that is current, and folds its delta unless that may stay.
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

// replaceIndex writes the index file, and removes the delta. A delta that a kill leaves behind names another index, and is ignored.
func (s *scanner) replaceIndex(location index.Location, content func(io.Writer) error) error {
	err := WriteFile(location.IndexPath(), func(out io.Writer) error {
		defer s.closeEarlier() // Windows cannot replace an open file
		return content(out)
	})
	if err == nil {
		_ = os.Remove(location.DeltaPath())
	}
	return err
}

// WriteFile replaces an index with what content writes.
func WriteFile(path string, content func(io.Writer) error) error {
	if err := atomicfile.WriteCache(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, workspace.Cause(err))
	}
	return nil
}

// Overlaid writes to out the index that the project would have with some files replaced.
// It builds on the project's index and caches, and changes none of them.
func Overlaid(ctx context.Context, options Options, overlay workspace.Overlay, out io.Writer) (*index.Report, error) {
	s := &scanner{Options: options, ctx: ctx, overlay: overlay}
	s.Incremental = true
	defer s.closeEarlier()
	for _, location := range index.Locations(options.Tree.Path) {
		if s.openEarlier(location); s.earlier != nil {
			break
		}
		s.cachedIn = nil
	}
	// What has been written cannot be taken back, so a fold must not meet damage.
	if s.earlier != nil && !s.Delta && s.earlier.Verify() != nil {
		s.closeEarlier()
	}
	err := s.read()
	if err != nil {
		return nil, err
	}
	s.link("")
	switch revision := s.revise(); {
	case revision == nil:
		err = s.writeWhole(out, func() {})
	case s.Delta:
		err = revision.WriteDelta(out, s.header, s.snapshot)
	default:
		err = revision.Fold(out, s.header, s.snapshot)
	}
	return s.report(""), errors.Join(err, ctx.Err())
}

func (s *scanner) report(path string) *index.Report {
	report := newReport(path, s.header, s.countNew())
	report.Problems = append(report.Problems, s.environmentProblems...)
	return report
}

// countNew counts the files whose content the previous index did not have.
func (s *scanner) countNew() (count int) {
	for _, entry := range s.snapshot.Files {
		if s.previous == nil || s.previous.Find(entry.Path) == nil || s.previous.Find(entry.Path).Hash != entry.Hash {
			count++
		}
	}
	return count
}

func newReport(path string, header index.Header, reread int) *index.Report {
	report := &index.Report{
		SchemaVersion: process.SchemaVersion, Path: path, Modules: header.Modules, Reread: reread,
		Degraded: []index.DegradedFile{}, Problems: header.Problems,
	}
	for _, file := range header.Degraded {
		report.Degraded = append(report.Degraded, file.Public())
	}
	return report
}
