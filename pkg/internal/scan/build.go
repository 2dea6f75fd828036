package scan

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/program/infer"
	"codemap/pkg/internal/workspace"
)

// link binds the imports of the files that were read, and starts the header.
func (s *scanner) link(origin string) {
	parallel.Both(func() { s.program = imports.Resolve(s.importsInput()) }, func() { // linking starts on one core
		if s.earlier != nil {
			s.state = readState(*s.cachedIn, s.earlier.Header.State)
		}
	})
	s.header.Project, s.header.Root = workspace.Name(s.Tree.Path), s.Tree.Path
	s.header.ScannedAt = time.Unix(0, s.snapshot.Started).UTC().Format(time.RFC3339)
	s.header.Origin, s.header.Overlay, s.header.SourceRoots = origin, s.overlay != nil, s.config.SourceRoots
	if s.environment != nil {
		s.header.Environment = &s.config.Chosen
	}
	s.header.Problems = append([]workspace.Problem{}, s.problems...)
}

// whyNotRevise returns why inference cannot reuse its last run, or "".
func (s *scanner) whyNotRevise() string {
	switch {
	case !s.Incremental:
		return "a full scan was asked for"
	case s.earlier == nil:
		return "there was no usable index"
	case s.earlier.Snapshot.Environment.Path != asStored(s.config.Chosen.Path):
		return "the environment changed"
	case !slices.Equal(s.earlier.Header.SourceRoots, s.config.SourceRoots):
		return "src_roots changed"
	case s.state == nil:
		return "the state of inference was missing or damaged"
	}
	var areUnchanged bool
	if s.observed, areUnchanged = s.Tree.StillObserved(s.earlier.Snapshot); !areUnchanged {
		return "an installed library changed"
	}
	return ""
}

// revise resolves what the changes can affect, and returns the earlier index with that applied. It returns nil if the index
// must be written whole.
func (s *scanner) revise() *index.Revision {
	if why := s.whyNotRevise(); why != "" {
		s.startOver(why)
		return nil
	}
	revision, err := s.tryRevision()
	if err != nil {
		s.startOver(whyDamaged)
	}
	return revision
}

const whyDamaged = "the index was damaged"

// startOver forgets what was built on the earlier index, so that writeWhole resolves everything.
func (s *scanner) startOver(why string) {
	s.found, s.observed, s.header.Refresh = nil, nil, index.Refresh{Mode: index.Full, Reason: why, Resolved: len(s.program.Modules)}
}

func (s *scanner) tryRevision() (_ *index.Revision, err error) {
	defer index.Recover(&err)
	o := &output{earlier: s.earlier}
	parallel.Both(func() {
		s.found = runInference(s.program, &infer.Earlier{State: s.state.data, IsTrial: s.overlay != nil})
	}, func() {
		o.revision = index.Revise(s.earlier)
		s.writeUninferred(o)
		o.earlierGroups, o.earlierLists = s.earlier.GroupKeys(), s.earlier.NamesakeKeys()
	})
	if found := s.found; found.Resolved == nil {
		s.header.Refresh = index.Refresh{Mode: index.Full, Reason: cmp.Or(found.WhyAll, "the change could affect every module"), Resolved: len(found.modules)}
		return nil, nil
	}
	// A module's symbols are renumbered only together with its sites.
	for id, m := range s.program.Modules {
		if !s.found.isResolved[id] && s.tables.isChanged[id] && (o.isNew(id) || s.earlier.Snapshot.Find(m.Path).Hash != m.Hash) {
			s.startOver("inference left out " + m.Path)
			return nil, nil
		}
	}
	s.writeInferred(o)
	s.header.Refresh = index.Refresh{Mode: index.Incremental, Reason: s.describeChange(), Resolved: len(positionsOf(s.found.isResolved))}
	return o.revision, nil
}

func (s *scanner) describeChange() string {
	if paths := slices.Concat(s.drift.Changed, s.drift.Added, s.drift.Removed); len(paths) > 0 {
		return english.JoinSome(paths, 3) + " changed"
	}
	return "only timestamps changed"
}

// writeWhole writes a complete index. It calls inferred after inference ends, and before it writes the header.
func (s *scanner) writeWhole(out io.Writer, inferred func()) error {
	o := &output{whole: index.NewWriter(out)}
	parallel.Both(func() {
		if s.found == nil {
			s.found = runInference(s.program, nil)
		}
	}, func() { s.writeUninferred(o) })
	parallel.Both(func() { s.writeInferred(o) }, inferred)
	return errors.Join(o.whole.Finish(s.header, s.snapshot), s.ctx.Err())
}

// writeUninferred writes the records that need not wait for inference.
func (s *scanner) writeUninferred(o *output) {
	if s.tables == nil {
		describe(&s.header, s.program)
		s.tables = newModuleTables(s.program, s.projects, s.snapshot)
	}
	s.tables.write(o)
	putAll(o, index.Includes, findIncludes(s.program, s.snapshot))
	s.header.Unseen = s.writeUnseen(o, s.program)
}

func (s *scanner) writeInferred(o *output) {
	writeUses(o, s.found)
	writeInverted(o, s.found, s.snapshot)
	writeRuntimes(o, s.tables, s.found)
	if o.isWhole() || s.found.ResolvedFiles {
		putAll(o, index.FileNames, s.found.FileNames)
	}
	if o.isWhole() || s.found.ResolvedRoutes {
		putAll(o, index.Routes, s.found.Routes)
		putAll(o, index.RouteGaps, s.found.RouteGaps)
	}
	// This comes last, since every stage may read libraries. What was not resolved again still depends on what earlier scans read.
	observed := map[string]workspace.Entry{}
	for _, entry := range slices.Concat(s.environment.Observed(), s.observed) {
		observed[entry.Path] = entry
	}
	s.snapshot.Observed = slices.SortedFunc(maps.Values(observed), func(a, b workspace.Entry) int { return strings.Compare(a.Path, b.Path) })
}
