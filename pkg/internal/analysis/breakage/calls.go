package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/index"
)

// judgeCall reports a call whose arguments do not fit the signature.
func (b *finder) judgeCall(d placedDangling) {
	callee := holderName(b.After, d.Holder)
	if d.Holder.Position == index.ModuleCode {
		callee = d.Name
	}
	if d.Wrapped || d.Unsure {
		// The call may run something else. It is reported only if it was there before the change, and the header of its callee changed.
		at := slices.IndexFunc(b.Files, func(file *File) bool { return file.NewModule == d.Holder.Module })
		if at < 0 {
			return
		}
		text := b.After.LineText(d.module, d.Line)
		sameSignature, sameDecorators := change.CompareHeaders(b.Files[at].OldText, b.Files[at].NewText, b.After.QualifiedName(d.Holder))
		wasMisread := slices.ContainsFunc(b.earlier, func(e placedDangling) bool { return e.Name == d.Name && e.Mismatch != "" && e.Unsure && d.Unsure })
		if sameSignature && sameDecorators || wasMisread || !b.oldText(d.module, func(_ *index.Degraded, line string) bool { return strings.TrimSpace(line) == text }) {
			return
		}
		d.Unsure = d.Unsure || !sameDecorators
	}
	b.add(d, callee+" "+d.Mismatch)
}
