package breakage

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/view"
)

// addSyntaxError reports a file that parsed before the change, or is new, and does not parse now.
func (b *finder) addSyntaxError(file *File) {
	if file.NewModule < 0 || file.OldModule >= 0 && b.Before.Summary(file.OldModule).Status != index.StatusOK {
		return
	}
	// A new file among tests, docs or examples may be broken on purpose.
	if module := b.After.Module(file.NewModule); module.Status != index.StatusOK {
		isSample := file.OldModule < 0 && module.Entity != "pkg" && b.After.Runtimes()[file.NewModule].Collected == nil
		b.report(view.ModuleCode(file.NewModule), module.Line, "syntax", "it does not parse: "+module.Reason, isSample)
	}
}
