package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// judgeName reports a bare name that is not defined.
func (b *finder) judgeName(d placedDangling) {
	if source.IsNotebook(b.After.Path(d.module)) && frameworks.IsNotebookBuiltin(d.Name) {
		return
	}
	// If the name dangled before the change too, something probably puts it among the builtins.
	isInjected := b.dangledBefore(d)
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
	} else if d.Kind == index.MissingAttribute && !d.Unsure && !strings.HasPrefix(d.Name, "__") {
		b.judgeInvented(d, holder)
	}
}

// judgeInvented reports an attribute that its module or class did not have before either.
func (b *finder) judgeInvented(d placedDangling, holder string) {
	if d.IsSetElsewhere || b.isOldLine(d.module, d.Line) && !b.lostBase(d.Holder) || b.dangledBefore(d) {
		return
	}
	if d.Holder.Position == index.ModuleCode {
		d.Unsure = d.MayBeSet || b.mayBeGenerated(holder+"."+d.Name)
	} else {
		// A class that nothing here instantiates may be a mixin, whose users bring the attribute.
		family := append([]index.SymbolID{d.Holder}, b.After.Usage(d.Holder).Children...)
		d.Unsure = d.MayBeSet || !slices.ContainsFunc(family, func(class index.SymbolID) bool { return instantiations(b.After, class) != nil })
	}
	b.add(d, holder+" has no "+d.Name)
}

// addUnbound reports the uses of a name that a module no longer binds, where something else may still supply it.
func (b *finder) addUnbound() {
	if len(b.Files) == 0 {
		return
	}
	for module, uses := range index.All(b.After.Index, index.Unbound) {
		for _, use := range uses {
			d := placedDangling{use, module}
			if !b.removedNames[d.Name] && !b.isChanged(b.After.Path(d.Holder.Module)) || !b.wasBound(d) {
				continue
			}
			reason := holderName(b.After, d.Holder) + " has no " + d.Name
			if d.Kind == index.MissingName {
				reason = d.Name + " is not defined"
			}
			if d.Unsure = d.Supplier != index.ByGlobals || !b.codeOf(b.After, d.Holder.Module).onlyReadsGlobals(); d.Unsure {
				reason += ", unless " + d.Supplier + " supplies it"
			}
			b.add(d, reason)
		}
	}
}

// wasBound reports whether a statement gave a module the name before the change. The index does not list what it imported from libraries.
func (b *finder) wasBound(d placedDangling) bool {
	holder, ok := b.earlierSymbol(d.Holder)
	return b.hadName(d) || ok && b.removedNames[d.Name] && b.codeOf(b.Before, holder.Module).imports(d.Name)
}

// onlyReadsGlobals reports whether a module does no more with globals() than to look into it.
func (c *code) onlyReadsGlobals() bool {
	if c == nil {
		return false
	}
	isCall := func(n *syntax.Node) bool { return n.Is(syntax.Call) && c.IsName(n.First, "globals") }
	others := 0
	c.Root.Walk(func(n *syntax.Node) bool {
		switch {
		case c.IsName(n, "globals"):
			others++
		case n.Kind == syntax.Subscript && n.Flags&syntax.Store == 0 && isCall(n.First), isCall(n) && (n.Field == syntax.Comparators || n.Field == syntax.Iter),
			n.Kind == syntax.Attribute && isCall(n.First) && slices.Contains([]string{"get", "items", "keys", "values", "copy"}, c.Name(n)):
			others--
		}
		return true
	})
	return others == 0
}

// earlierSymbol returns a symbol, or a module's code, as the old side has it.
func (c *Comparison) earlierSymbol(id index.SymbolID) (index.SymbolID, bool) {
	module := c.Before.ModuleAt(c.After.Path(id.Module))
	if module < 0 || id.Position == index.ModuleCode {
		return view.ModuleCode(module), module >= 0
	}
	return c.Before.SymbolNamed(module, c.After.QualifiedName(id))
}

// lostBase reports whether a class no longer derives from all that it did.
func (b *finder) lostBase(class index.SymbolID) bool {
	earlier, ok := b.earlierSymbol(class)
	if !ok || class.Position == index.ModuleCode {
		return false
	}
	now := b.After.QNames(b.After.Usage(class).MRO)
	return slices.ContainsFunc(b.Before.QNames(b.Before.Usage(earlier).MRO), func(base string) bool { return !slices.Contains(now, base) })
}

// hadName reports whether the module or class that lacks a name had it before the change.
func (c *Comparison) hadName(d placedDangling) bool {
	module := c.Before.ModuleAt(c.After.Path(d.Holder.Module))
	if module < 0 {
		return false
	}
	if d.Holder.Position != index.ModuleCode {
		return c.Before.Lookup(module, c.After.QualifiedName(d.Holder)+"."+d.Name) != nil
	}
	isReexported := c.Before.Index.Reexported(module, d.Name) != nil
	submodule := c.Before.FindModule(c.Before.Summary(module).Name+"."+d.Name, false)
	return isReexported || c.Before.Lookup(module, d.Name) != nil || d.Kind != index.MissingName && submodule != nil
}

// holderName names a module, or a symbol in it.
func holderName(v *view.View, id index.SymbolID) string {
	if id.Position == index.ModuleCode {
		return v.Summary(id.Module).Name
	}
	return v.QName(id)
}
