package scan

import (
	"context"
	"errors"
	"io"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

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
	origin := ""
	if s.cachedIn != nil {
		origin = s.cachedIn.Origin()
	}
	s.link(origin)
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
