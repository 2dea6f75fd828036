package view

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Open makes sure that an index is open. It is fresh, unless healing is off.
func (v *View) Open() error {
	if v.opened != nil {
		return nil
	}
	canHeal, err := v.find()
	needsScan := canHeal && (v.opened == nil || v.foreign || v.drift.Stale() || v.drift.NeedsNewStamps)
	switch {
	case needsScan && v.allowsDraft && (v.opened == nil || v.isDraft()):
		return v.heal(deltaFlag, draftFlag)
	case needsScan:
		return v.heal(deltaFlag)
	case v.opened != nil:
		v.frozen = !canHeal
	}
	return err
}

// find opens the best index there is, as it is, and compares it with the project.
func (v *View) find() (canHeal bool, err error) {
	if err := v.OpenTree(); err != nil {
		return false, err
	}
	locations := index.Locations(v.Tree.Path)
	if named := v.options.IndexPath; named != "" && !isAmong(named, locations) {
		reader, err := index.Open(named)
		if err != nil {
			failure := unusable(named, err)
			if failure.Fix = "leave --index out to use the project's own index"; failure.Detail != "" && !index.IsIndex(named) {
				failure.Detail = "it is not an index"
			}
			return false, failure
		}
		v.use(reader)
		v.drift = v.Tree.Compare(reader.Snapshot)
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
		if v.consider(reader, location.Owns(reader)); !v.foreign && !v.drift.Stale() {
			if !v.options.NoHeal {
				location.RemoveLeftovers() // since no scan will
			}
			break
		}
	}
	if v.opened == nil && v.allowsDraft {
		v.findDraft(locations)
	}
	if v.opened != nil {
		err = nil
	}
	return !v.options.NoHeal, err
}

// consider takes an index if it is better than the one found so far.
func (v *View) consider(reader *index.Reader, isOwn bool) {
	if v.opened != nil && (!isOwn || !v.foreign && v.Index.Snapshot.Started > reader.Snapshot.Started) {
		reader.Close()
		return
	}
	v.use(reader)
	if v.foreign = !isOwn; isOwn {
		v.drift = v.Tree.Compare(reader.Snapshot)
	}
}

// OpenTree finds and opens the project's root, and reads no index.
func (v *View) OpenTree() error {
	if v.Tree != nil {
		return nil
	}
	named := v.options.Root
	if named == "" && v.options.IndexPath != "" {
		// An index in its usual place says which project is meant.
		path, _ := filepath.Abs(v.options.IndexPath)
		if dir, usual := strings.CutSuffix(filepath.Dir(path), filepath.FromSlash("/"+workspace.CacheDir)); usual && filepath.Base(path) == workspace.Name(dir)+".json" {
			named = dir
		}
	}
	root, err := workspace.FindRoot(named)
	if err != nil {
		return NewFailure(process.Usage, err.Error(), "")
	}
	v.Tree, err = workspace.Open(root)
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

// OpenAsIs opens the best index there is, and builds nothing. It does nothing if one is open.
func (v *View) OpenAsIs() error {
	if v.opened != nil {
		return nil
	}
	if _, err := v.find(); err != nil {
		return err
	}
	v.frozen = true
	return nil
}
