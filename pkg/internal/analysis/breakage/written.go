package breakage

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/view"
)

// Mistakes returns what is wrong in the lines that a change wrote. found is what Broken returned, certain or not.
//
// The rules ask whether the change explains a dangling use, and so doubt or pass over a name that never existed.
// On a line that was just written, that is the usual mistake.
func (c *Comparison) Mistakes(found []Site, isWritten func(Site) bool) (certain, possible []Site) {
	if c.Before == c.After {
		return nil, nil
	}
	b := finder{Comparison: c, sites: slices.Clone(found)}
	for _, d := range c.newDanglings() {
		if isWritten(Site{Path: c.After.Path(d.module), Text: c.After.LineText(d.module, d.Line)}) {
			b.judgeWritten(d)
		}
	}
	b.sites = slices.DeleteFunc(b.sites, func(site Site) bool {
		// What follows from a syntax error is noise beside it.
		return !isWritten(site) || site.Kind != "syntax" && !c.Parses(site.Path)
	})
	for i, site := range b.sites {
		b.sites[i].IsPossible = site.IsPossible && site.Kind != "syntax"
	}
	return b.sorted()
}

// Parses reports whether a file of the new side is free of syntax errors, or is no module.
func (c *Comparison) Parses(path string) bool {
	module := c.After.ModuleAt(path)
	return module < 0 || c.After.Summary(module).Status == index.StatusOK
}

func (b *finder) judgeWritten(d placedDangling) {
	danglesElsewhere := b.dangledBefore(d)
	switch {
	case strings.HasPrefix(d.Name, "__"):
	case d.Kind == index.MissingName:
		// If other code works with the name, something puts it among the builtins.
		if !danglesElsewhere && (!source.IsNotebook(b.After.Path(d.module)) || !frameworks.IsNotebookBuiltin(d.Name)) {
			d.Unsure = d.Unsure || b.mayBeAddedToBuiltins(d.Name)
			b.add(d, d.Name+" is not defined")
		}
	case d.Kind == index.MissingPatch, d.Kind == index.MissingImport, d.Kind == index.MissingAttribute && (!danglesElsewhere || !d.Unsure && !b.lackedBefore(d)):
		// judgeMember has reported those that are certain, and sorted keeps that report.
		d.Unsure = true
		b.add(d, holderName(b.After, d.Holder)+" has no "+d.Name)
	}
}

// lackedBefore reports whether code already used a class's missing attribute, as that of a mixin does.
func (b *finder) lackedBefore(d placedDangling) bool {
	return d.Holder.Position != index.ModuleCode && slices.ContainsFunc(b.earlier(), func(e placedDangling) bool {
		return e.Kind == d.Kind && e.Name == d.Name && holderName(b.Before, e.Holder) == holderName(b.After, d.Holder)
	})
}

// mayBeAddedToBuiltins reports whether a name is the one that gettext installs, or is in a module that imports builtins.
func (b *finder) mayBeAddedToBuiltins(name string) bool {
	mentions := view.Mentioning(name)
	for module, edges := range index.All(b.After.Index, index.Imports) {
		for _, edge := range edges {
			if edge.Module != "builtins" || b.After.File(module).Lines == nil {
				continue
			}
			for lines, number := b.After.File(module).Lines, 1; number <= lines.Count(); number++ {
				if mentions(nil, lines.Text(number)) {
					return true
				}
			}
		}
	}
	return name == "_"
}
