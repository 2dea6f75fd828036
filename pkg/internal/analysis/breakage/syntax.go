package breakage

import (
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/compile"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
)

// addSyntaxError reports a file that parsed before the change, or is new, and does not parse now.
func (b *finder) addSyntaxError(file *File) {
	if file.NewModule < 0 || file.OldModule >= 0 && b.Before.Summary(file.OldModule).Status != index.StatusOK {
		return
	}
	if module := b.After.Module(file.NewModule); module.Status != index.StatusOK {
		b.report(view.ModuleCode(file.NewModule), module.Line, "syntax", "it does not parse: "+module.Reason, b.isSample(file))
	}
}

// addCompileErrors reports what Python refuses only after parsing, unless the file was refused for the same reason before.
func (b *finder) addCompileErrors(file *File) {
	now, isNotebook := b.codeOf(b.After, file.NewModule), source.IsNotebook(file.Path)
	if now == nil || strings.HasSuffix(file.Path, ".pyi") {
		return
	}
	errors, had := compile.Check(now.Tree, isNotebook), map[string]int{}
	if errors == nil {
		return
	}
	if earlier := b.codeOf(b.Before, file.OldModule); earlier != nil {
		for _, e := range compile.Check(earlier.Tree, isNotebook) {
			had[e.Message]++
		}
	}
	// A file that never compiled is run in some other way, if at all.
	isUnsure := len(had) > 0 || b.isSample(file)
	for _, e := range errors {
		if had[e.Message]--; had[e.Message] < 0 {
			b.report(view.ModuleCode(file.NewModule), now.Lines.Line(e.Offset), "syntax", "it does not compile: "+e.Message, isUnsure)
		}
	}
}

// isSample reports whether a file is new among tests, docs or examples, where it may be broken on purpose.
func (b *finder) isSample(file *File) bool {
	return file.OldModule < 0 && b.After.Summary(file.NewModule).Entity != "pkg" && !b.After.Runtimes()[file.NewModule].IsTestFile()
}
