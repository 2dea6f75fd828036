// Package scan runs the pipeline that builds the index.
//
// It lists the project's files and extracts the facts of each, on all cores. Facts are cached by the hash of the
// file's content, so a later scan parses only what changed. It then binds the imports, infers the targets of every
// use, and writes the records. These later stages always run in full, so an incremental scan gives the same index
// as a cold one. [Overlaid] is the same scan with some files replaced.
//
// The package also builds the index of the other languages, and loads coverage.py's data.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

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
	// Incremental reuses the facts of files that have not changed.
	Incremental bool
	// Progress, if set, is called from several goroutines after each file.
	Progress func(total int)
}

// Update brings the project's own index up to date.
func Update(ctx context.Context, options Options) (*index.Report, error) {
	location, unlock, err := index.Lock(ctx, options.Tree.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	s := scanner{Options: options, ctx: ctx}
	if previous := location.OpenOwn(); previous != nil {
		var drift workspace.Drift
		current := false
		if s.lastEnvironment = previous.Snapshot.Environment; options.Incremental {
			// Whoever held the lock before us may have done the work.
			drift = options.Tree.Compare(previous.Snapshot)
			current = !drift.Stale() && !drift.NeedsNewStamps && previous.Verify() == nil
			s.previous, s.listing = previous.Snapshot, drift.Listing
		}
		previous.Close()
		if current {
			_, problems := options.Tree.ChooseEnvironment(previous.Snapshot.EnvironmentSetting, s.lastEnvironment)
			report := newReport(location.IndexPath(), previous.Header, 0)
			report.WasCurrent, report.Problems = true, append(report.Problems, problems...)
			return report, nil
		}
	}
	if options.Incremental {
		s.cachedIn = &location
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return s.cache.save(location, s.files) })
	var report *index.Report
	err = WriteFile(location.IndexPath(), func(out io.Writer) (err error) {
		report, err = s.resolveAndWrite(out, location.Origin())
		return err
	})
	cacheErr := group.Wait()
	if err != nil {
		return nil, err
	}
	if report.Path = location.IndexPath(); cacheErr != nil { // which costs the next scan time, and nothing else
		reason := "the cache was not saved: " + workspace.Cause(cacheErr).Error()
		report.Problems = append(report.Problems, workspace.Problem{Path: location.File(index.FactsExtension), Reason: reason, Harmless: true})
	}
	return report, nil
}

// WriteFile replaces an index with what content writes.
func WriteFile(path string, content func(io.Writer) error) error {
	if err := atomicfile.WriteCache(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, workspace.Cause(err))
	}
	return nil
}

// Overlaid writes to out the index that the project would have with some files
// replaced. It uses the project's index and cache, and changes neither.
func Overlaid(ctx context.Context, options Options, overlay workspace.Overlay, out io.Writer) (*index.Report, error) {
	s := scanner{Options: options, ctx: ctx, overlay: overlay}
	for _, location := range index.Locations(options.Tree.Path) {
		if previous := location.OpenOwn(); previous != nil {
			previous.Close()
			s.previous, s.cachedIn, s.lastEnvironment = previous.Snapshot, &location, previous.Snapshot.Environment
			break
		}
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	return s.resolveAndWrite(out, "")
}

// scanner is the state of one scan.
type scanner struct {
	Options
	ctx      context.Context
	overlay  workspace.Overlay
	previous *workspace.Snapshot
	// listing is the previous list of files, if no folder has changed since.
	listing  *workspace.Snapshot
	cachedIn *index.Location
	cache    factsCache

	config   workspace.Config
	problems []workspace.Problem
	snapshot *workspace.Snapshot
	projects []*packaging.Project
	files    []loaded // one for each of snapshot.Files

	environment     *environment.Environment
	lastEnvironment workspace.Environment // of the project's own index
	// environmentProblems are reported and not stored, since the next process may have other variables.
	environmentProblems []workspace.Problem
}

func (s *scanner) resolveAndWrite(out io.Writer, origin string) (*index.Report, error) {
	in := s.importsInput()
	program := imports.Resolve(in)
	header := newHeader(program)
	header.Project, header.Root = workspace.Name(s.Tree.Path), s.Tree.Path
	header.ScannedAt = time.Unix(0, s.snapshot.Started).UTC().Format(time.RFC3339)
	header.Origin, header.Overlay = origin, s.overlay != nil
	if s.environment != nil {
		header.Environment = &s.config.Chosen
	}
	header.Problems = append(header.Problems, s.problems...)
	w := index.NewWriter(out)
	// Resolving takes one core, which leaves another for the records that do not wait for it.
	var modules sync.WaitGroup
	modules.Go(func() { writeModules(w, program, s.snapshot) })
	uses := resolveUses(program, func(uses *useTables) {
		modules.Wait()
		uses.writeGroups(w)
	})
	uses.write(w)
	header.Unseen = s.writeUnseen(w, program)
	writeRuntimes(w, program, in.Projects, uses.graph)
	writeFileUses(w, program, uses.graph, s.snapshot)
	s.snapshot.Observed = s.environment.Observed() // last, since every stage may read libraries
	report := newReport("", header, s.countNew())
	report.Problems = append(report.Problems, s.environmentProblems...)
	return report, errors.Join(w.Finish(header, s.snapshot), s.ctx.Err())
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
