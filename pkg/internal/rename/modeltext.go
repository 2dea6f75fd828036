package rename

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// listComputedLookups takes a name as possible where it is a part of a lookup that is put together at run time:
//
//	filter(**{f"price__{test}": 0})
//	order_by(prefix + "__price")
func (p *symbolPlanner) listComputedLookups(name, newName string) {
	const separator = frameworks.LookupSeparator
	explained := p.sitesNamed(name)
	for _, d := range p.filesWith(name) {
		module := p.view.ModuleAt(d.path)
		if module < 0 || frameworks.IsMigration(d.path) {
			continue
		}
		d.eachPiece(func(piece *syntax.Node, isFormatted bool) {
			text := d.syntax().Text(piece)
			isOpen := isFormatted || strings.ContainsAny(text, "%{") || strings.HasPrefix(text, separator) || strings.HasSuffix(text, separator)
			if !isOpen || !strings.Contains(text, separator) || strings.ContainsAny(text, " \n") || pyname.IsDunder(text) && !isFormatted {
				return
			}
			for _, offset := range partOffsets(text, name) {
				at := int(piece.Start) + offset
				if site := d.site("", at); !explained[callPlace{module, site.Line, site.Column}] && !d.isEdited(at) {
					p.addPossible("string", d, at, at+len(name), newName)
				}
			}
		})
	}
}

// eachPiece visits the constant text of every string. isFormatted is set in an f-string.
func (d *document) eachPiece(visit func(piece *syntax.Node, isFormatted bool)) {
	var formattedUntil uint32
	d.syntax().Root.Walk(func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.JoinedStr:
			formattedUntil = max(formattedUntil, n.End)
		case syntax.Text:
			visit(n, n.Start < formattedUntil)
		}
		return true
	})
}

// partOffsets returns where a name stands in a text as a word, or as a part of a lookup. A relation's key counts too.
func partOffsets(text, name string) (offsets []int) {
	spaced := strings.NewReplacer(frameworks.LookupSeparator, "  ", "%s", "  ").Replace(text)
	for at := 0; at < len(spaced); {
		part := spaced[at : len(spaced)-len(strings.TrimLeftFunc(spaced[at:], pyname.IsNameRune))]
		isPlaceholder := strings.HasSuffix(spaced[:at], "{") || strings.HasSuffix(spaced[:at], "%(")
		if (part == name || part == frameworks.KeyAffix.Around(name)) && !isPlaceholder {
			offsets = append(offsets, at)
		}
		at += max(len(part), 1)
	}
	return offsets
}

// checkTableSQL refuses, until forced, to rename a column that SQL in its own class names, as CheckConstraint("score > 0") does.
func (p *symbolPlanner) checkTableSQL() {
	if p.textArgument(p.target, 0, frameworks.MapperColumnKeyword) != "" {
		return // the column keeps its name
	}
	p.eachRelatedClass(p.target, p.checkSQLIn)
}

// eachRelatedClass visits the statements of the classes that have a member, and of their bases.
func (p *symbolPlanner) eachRelatedClass(member index.SymbolID, visit func(d *document, class *syntax.Node)) {
	holders := p.withSubclasses(p.holderOf(member))
	classes := slices.Clone(holders)
	for _, class := range holders {
		for _, base := range p.view.Usage(class).MRO {
			if !slices.Contains(classes, base) {
				classes = append(classes, base)
			}
		}
	}
	for _, class := range classes {
		d := p.module(class.Module)
		for _, o := range d.occurrences(lastPart(p.view.QualifiedName(class))) {
			if o.Kind == syntax.ClassDef {
				visit(d, o.Node)
			}
		}
	}
}

func (p *symbolPlanner) checkSQLIn(d *document, class *syntax.Node) {
	class.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Call && frameworks.TakesSQL(d.syntax().Name(n.First)) || n.Kind == syntax.Keyword && frameworks.IsSQLKeyword(d.syntax().Name(n)) {
			for _, at := range d.stringOffsets(n, p.oldName, func(text string) bool { return text != p.oldName }) {
				p.stop("used_outside_python", "SQL in its table's definition names the column, and is not edited", p.remark(d.path, d.lineOf(uint32(at)), "has the name"))
			}
		}
		return true
	})
}

// checkUnknownBase refuses, until forced, to rename a member that a base which could not be worked out is likely to find by name.
func (p *symbolPlanner) checkUnknownBase(id index.SymbolID, isWritten bool) {
	if !isWritten {
		p.stop("overrides_outside", foundByOldName, p.definedAt(id, "no code writes the name, and its class has a base that could not be worked out"))
	}
	for _, d := range p.filesWith(p.oldName) {
		if p.view.ModuleAt(d.path) < 0 || frameworks.IsMigration(d.path) {
			continue
		}
		d.eachPiece(func(piece *syntax.Node, _ bool) {
			text, number := d.syntax().Text(piece), d.lineOf(piece.Start)
			isLeft := func(offset int) bool { return !d.isEdited(int(piece.Start) + offset) }
			if !strings.ContainsAny(text, " \n/") && !p.exempt[line{d.path, number}] && slices.ContainsFunc(partOffsets(text, p.oldName), isLeft) {
				p.stop("overrides_outside", foundByOldName, p.remark(d.path, number, "a string has the name, and its class has a base that could not be worked out"))
			}
		})
	}
}
