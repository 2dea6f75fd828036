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
	"fmt"
	"io"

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
	// Draft allows writing a draft if there is no index to build on.
	Draft bool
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

// openEarlier takes what earlier scans left in a location, and compares it with the project.
func (s *scanner) openEarlier(location index.Location) {
	if s.Incremental {
		s.cachedIn = &location
	}
	if s.earlier = location.OpenOwn(); s.earlier == nil {
		s.takeDraftEnvironment(location)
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

// WriteFile replaces an index with what content writes.
func WriteFile(path string, content func(io.Writer) error) error {
	if err := atomicfile.WriteCache(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, workspace.Cause(err))
	}
	return nil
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
