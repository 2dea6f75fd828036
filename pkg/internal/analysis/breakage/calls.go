package breakage

import (
	"slices"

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
		// If the callee is a function that the index has, addReshaped judges all its calls.
		at := slices.IndexFunc(b.Files, func(file *File) bool { return file.NewModule == d.Holder.Module })
		if at < 0 || b.shapeAfter(d.Holder) != nil {
			return
		}
		sameSignature, sameDecorators := change.CompareHeaders(b.Files[at].OldText, b.Files[at].NewText, b.After.QualifiedName(d.Holder))
		if sameSignature && sameDecorators || !b.isOldLine(d.module, d.Line) {
			return
		}
		d.Unsure = d.Unsure || !sameDecorators
	}
	b.add(d, callee+" "+d.Mismatch)
}
