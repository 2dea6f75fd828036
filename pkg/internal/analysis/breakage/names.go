package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
)

// judgeName reports a bare name that is not defined.
func (b *finder) judgeName(d placedDangling) {
	if source.IsNotebook(b.After.Path(d.module)) && frameworks.IsNotebookBuiltin(d.Name) {
		return
	}
	// If the name dangled before the change too, something probably puts it among the builtins.
	isInjected := slices.ContainsFunc(b.earlier, func(e placedDangling) bool { return e.Kind == d.Kind && e.Name == d.Name })
	d.Unsure = !b.hadName(d) && (isInjected || !b.removedNames[d.Name] && !b.oldText(d.module, view.Mentioning(d.Name)))
	if !d.Unsure || !isInjected {
		b.add(d, d.Name+" is not defined")
	}
}

// judgeMember reports an import, attribute or patch of a name that its module or class does not have.
func (b *finder) judgeMember(d placedDangling) {
	holder := holderName(b.After, d.Holder)
	isProven := d.Holder.Position == index.ModuleCode && d.Kind != index.MissingAttribute && !strings.HasPrefix(d.Name, "__") && !b.mayBeGenerated(holder+"."+d.Name)
	if b.removedNames[d.Name] || b.hadName(d) || isProven {
		b.add(d, holder+" has no "+d.Name)
	}
}

// hadName reports whether the module or class that lacks a name had it before the change.
func (b *finder) hadName(d placedDangling) bool {
	module := b.Before.ModuleAt(b.After.Path(d.Holder.Module))
	if module < 0 {
		return false
	}
	if d.Holder.Position != index.ModuleCode {
		return b.Before.Lookup(module, b.After.QualifiedName(d.Holder)+"."+d.Name) != nil
	}
	_, isReexported := index.Get(b.Before.Index, index.Reexports, module)[d.Name]
	submodule := b.Before.FindModule(b.Before.Summary(module).Name+"."+d.Name, false)
	return isReexported || b.Before.Lookup(module, d.Name) != nil || d.Kind != index.MissingName && submodule != nil
}

// holderName names a module, or a symbol in it.
func holderName(v *view.View, id index.SymbolID) string {
	if id.Position == index.ModuleCode {
		return v.Summary(id.Module).Name
	}
	return v.QName(id)
}
