package scan

import (
	"errors"
	"io"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/index"
)

// leastForDraft is the number of uses below which inference is too quick to be worth putting off.
var leastForDraft = 50_000

// wantsDraft reports whether to leave inference to the first question that needs it.
func (s *scanner) wantsDraft() bool {
	if !s.Draft || s.previous != nil {
		return false
	}
	uses := 0
	for _, m := range s.program.Modules {
		uses += len(m.Facts.Code.Uses)
	}
	return uses >= leastForDraft
}

// writeDraft writes the records that need no inference.
func (s *scanner) writeDraft(location index.Location) error {
	return WriteFile(location.DraftPath(), func(out io.Writer) error {
		o, draft := &output{whole: index.NewWriter(out)}, new(index.Draft)
		parallel.Both(func() { s.writeUninferred(o) }, func() { draft.MayBeNamed = mayBeNamed(s.program) })
		s.header.Draft = draft
		return errors.Join(o.whole.Finish(s.header, s.snapshot), s.ctx.Err())
	})
}

// takeDraftEnvironment keeps the environment that a draft was written with, as a refresh keeps that of the index.
func (s *scanner) takeDraftEnvironment(location index.Location) {
	if draft := location.OpenDraft(); draft != nil {
		s.lastEnvironment = draft.Snapshot.Environment
		draft.Close()
	}
}
