package rename

import (
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

// isSchemaField reports whether a symbol is a field of a Pydantic model that has no other library's base.
func (p *symbolPlanner) isSchemaField(id index.SymbolID) bool {
	bases := p.libraryBases(p.holderOf(id))
	if p.view.Usage(id).Kind != index.VariableTarget || bases == nil || slices.ContainsFunc(bases, func(base string) bool { return !frameworks.IsBareSchema(base) }) {
		return false
	}
	annotation := p.assignment(id).Child(syntax.Annotation)
	return annotation != nil && frameworks.IsSchemaField(p.oldName, p.module(id.Module).syntax().Text(annotation))
}

// checkSchemaKey refuses, until forced, to rename a Pydantic field whose name is its key in the data that the model reads and writes.
func (p *symbolPlanner) checkSchemaKey() {
	const message = "its name is its key in JSON or in settings, so that key would change"
	for _, id := range p.family {
		d, given := p.module(id.Module), map[string]bool{}
		p.assignment(id).Walk(func(n *syntax.Node) bool {
			if n.Kind == syntax.Keyword {
				given[d.syntax().Name(n)] = true
			}
			return true
		})
		if !frameworks.HidesFieldName(given) {
			p.stop("overrides_outside", message, p.definedAt(id, "has no alias"))
			continue
		}
		if id == p.target {
			p.listFieldStrings(p.assignment(id)) // model_dump gives the name unless it is asked for the alias
		}
		p.eachRelatedClass(id, func(file *document, class *syntax.Node) {
			for _, option := range frameworks.ByNameOptions {
				if strings.Contains(file.syntax().Text(class), option) {
					p.stop("overrides_outside", message, p.remark(file.path, file.lineOf(class.NameStart), "has "+option+", so it takes the name as well as the alias"))
				}
			}
		})
	}
}
