package query

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// open makes sure of an index: a fresh one, unless healing is off.
func (s *Session) open() error {
	if s.opened != nil {
		return nil
	}
	canHeal, err := s.find()
	switch {
	case canHeal && (s.opened == nil || s.foreign || s.drift.Stale() || s.drift.Worn):
		return s.heal()
	case s.opened != nil:
		s.frozen = !canHeal
	}
	return err
}

// answerAhead answers a quick question while the files are still being compared, which takes about as long.
// It returns nil, with no index open, unless that went well and the index proved fresh.
func (s *Session) answerAhead(command *Command, request *Request) (result Result) {
	if !command.isQuick || s.opened != nil || s.options.NoHeal || s.options.IndexPath != "" || s.openTree() != nil {
		return nil
	}
	location := index.Locations(s.tree.Path)[0]
	reader := location.OpenOwn()
	if reader == nil {
		return nil
	}
	s.use(reader)
	var drift workspace.Drift
	var err error
	s.isAhead = true
	parallel.Both(func() { result, err = s.attempt(command, request) }, func() { drift = s.tree.Compare(reader.Snapshot) })
	s.isAhead = false
	if err != nil || drift.Stale() || drift.Worn || s.sawNewerSource() {
		s.use(nil)
		return nil
	}
	location.Sweep()
	return result
}

// find opens the best index there is, as it is, and compares it with the project.
func (s *Session) find() (canHeal bool, err error) {
	if err := s.openTree(); err != nil {
		return false, err
	}
	locations := index.Locations(s.tree.Path)
	if named := s.options.IndexPath; named != "" && !isAmong(named, locations) {
		reader, err := index.Open(named)
		if err != nil {
			failure := unusable(named, err)
			if failure.Fix = "leave --index out to use the project's own index"; failure.Detail != "" && !index.IsIndex(named) {
				failure.Detail = "it is not an index"
			}
			return false, failure
		}
		s.use(reader)
		s.drift = s.tree.Compare(reader.Snapshot)
		return false, nil
	}
	err = unusable(locations[0].IndexPath(), fs.ErrNotExist)
	for _, location := range locations {
		reader, openErr := location.Open()
		if openErr != nil {
			if !errors.Is(openErr, fs.ErrNotExist) {
				err = unusable(location.IndexPath(), openErr)
			}
			continue
		}
		if s.consider(reader, location.Owns(reader)); !s.foreign && !s.drift.Stale() {
			if !s.options.NoHeal {
				location.Sweep() // since no scan will
			}
			break
		}
	}
	if s.opened != nil {
		err = nil
	}
	return !s.options.NoHeal, err
}

// consider takes an index if it is better than the one found so far.
func (s *Session) consider(reader *index.Reader, isOwn bool) {
	if s.opened != nil && (!isOwn || !s.foreign && s.index.Snapshot.Started > reader.Snapshot.Started) {
		reader.Close()
		return
	}
	s.use(reader)
	if s.foreign = !isOwn; isOwn {
		s.drift = s.tree.Compare(reader.Snapshot)
	}
}

func (s *Session) openTree() error {
	if s.tree != nil {
		return nil
	}
	named := s.options.Root
	if named == "" && s.options.IndexPath != "" {
		// An index in its usual place says which project is meant.
		path, _ := filepath.Abs(s.options.IndexPath)
		if dir, usual := strings.CutSuffix(filepath.Dir(path), filepath.FromSlash("/"+workspace.CacheDir)); usual && filepath.Base(path) == workspace.Name(dir)+".json" {
			named = dir
		}
	}
	root, err := workspace.FindRoot(named)
	if err != nil {
		return NewFailure(process.Usage, err.Error(), "")
	}
	s.tree, err = workspace.Open(root)
	return err
}

func isAmong(path string, locations []index.Location) bool {
	absolute, _ := filepath.Abs(path)
	info, err := os.Stat(path)
	for _, location := range locations {
		if other, _ := os.Stat(location.IndexPath()); absolute == location.IndexPath() || err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

func unusable(path string, err error) *Failure {
	failure := NewFailure(process.Failed, "index not found", "")
	if !errors.Is(err, fs.ErrNotExist) {
		failure = NewFailure(process.Failed, "index failed self-check", strings.TrimPrefix(workspace.Cause(err).Error(), index.ErrUnusable.Error()+": "))
	}
	failure.Path, failure.Fix = path, "run scan-index"
	return failure
}
