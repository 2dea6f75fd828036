package breakage

import (
	"maps"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/stdlib"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// typeOnlyUse is a line that needs, at run time, a name which only type checkers see.
type typeOnlyUse struct {
	name     string
	line     int
	isUnsure bool
}

// addTypeOnlyUses reports the code that needs a name which a file binds only under TYPE_CHECKING.
func (b *finder) addTypeOnlyUses(file *File) {
	now := b.codeOf(b.After, file.NewModule)
	names, mayBeSupplied := now.typeOnlyNames()
	if len(names) == 0 || strings.HasSuffix(file.Path, ".pyi") {
		return
	}
	earlier, had := b.codeOf(b.Before, file.OldModule), map[string]bool{}
	earlierNames, _ := earlier.typeOnlyNames()
	// Other code may put the names into the module. That is likely if it needed some before, and cannot be ruled out in a new one.
	isInjected := map[string]bool{}
	for _, use := range typeOnlyUses(b.Before, file.OldModule, earlier, earlierNames) {
		had[use.name+" "+b.Before.LineText(file.OldModule, use.line)] = true
		isInjected[use.name] = isInjected[use.name] || !use.isUnsure
		mayBeSupplied = mayBeSupplied || !use.isUnsure
	}
	for _, use := range typeOnlyUses(b.After, file.NewModule, now, names) {
		if !had[use.name+" "+b.After.LineText(file.NewModule, use.line)] && !isInjected[use.name] {
			isUnsure := use.isUnsure || mayBeSupplied || earlier == nil || b.assignsAttribute(use.name)
			b.add(b.useAt(file.NewModule, use.line, index.MissingName, use.name, isUnsure), use.name+" exists only under TYPE_CHECKING")
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool {
		return earlierNames[name] || b.After.ModuleNamed(b.After.Summary(file.NewModule).Name+"."+name) >= 0
	})
	if len(names) > 0 && earlier != nil {
		b.addTypeOnlyImports(file.NewModule, names, mayBeSupplied || b.After.Lookup(file.NewModule, "__getattr__") != nil)
	}
}

// assignsAttribute reports whether a changed file assigns an attribute of some name to anything but self.
func (b *finder) assignsAttribute(name string) bool {
	return slices.ContainsFunc(b.Files, func(file *File) bool {
		c := b.codeOf(b.After, file.NewModule)
		return c != nil && strings.Count(c.Source, "."+name+" = ") > strings.Count(c.Source, "self."+name+" = ")
	})
}

// typeOnlyNames returns the names that a module binds only for type checkers, and whether it may get them in another way.
func (c *code) typeOnlyNames() (names map[string]bool, mayBeSupplied bool) {
	if c == nil || c.Err != nil || !strings.Contains(c.Source, "TYPE_CHECKING") {
		return nil, false
	}
	names = map[string]bool{}
	walkOwn(c.Root, func(path nodePath) {
		if name := c.boundBy(path.node()); name != "" && !stdlib.IsBuiltin(name) {
			names[name] = true
		}
	})
	c.walkRunning(nodePath{c.Root}, func(path nodePath) bool {
		n := path.node()
		if name := c.boundBy(n); name != "" && path.scope() == nil {
			delete(names, name)
		} else if path.up().node().Kind == syntax.Global {
			delete(names, c.Name(n))
		}
		mayBeSupplied = mayBeSupplied || c.boundBy(n) == "*" || c.IsName(n, "exec")
		return true
	})
	return names, mayBeSupplied || !c.onlyReadsGlobals()
}

func typeOnlyUses(v *view.View, module int, c *code, names map[string]bool) (uses []typeOnlyUse) {
	if len(names) == 0 {
		return nil
	}
	isPostponed, oldest := c.postponesAnnotations(), -1
	c.walkRunning(nodePath{c.Root}, func(path nodePath) bool {
		n, annotation := path.node(), path.annotation()
		isRead := len(annotation) > 0 && (n.IsString() || names[c.Name(n)]) && c.mayBeRead(v, module, annotation)
		if n.IsString() && isRead {
			for word := range view.Words(c.StringValue(n)) {
				if names[word] {
					uses = append(uses, typeOnlyUse{word, c.Lines.Line(n.Start), true})
				}
			}
		}
		if n.Kind != syntax.Name || n.Flags&syntax.Store != 0 || !names[c.Name(n)] || path.isDeferred() || !c.isGlobal(path) {
			return true
		}
		use := typeOnlyUse{name: c.Name(n), line: c.Lines.Line(n.Start)}
		if len(annotation) > 0 {
			if oldest < 0 {
				oldest = oldestPython(v, v.Path(module))
			}
			isOfLocal := annotation.up().node().Kind == syntax.AnnAssign && annotation.scope().IsFunction()
			isEvaluated := !isPostponed && !isOfLocal && oldest < lazyAnnotationsSince
			if use.isUnsure = !isEvaluated || oldest == 0; !isEvaluated && !isRead {
				return true
			}
		}
		uses = append(uses, use)
		return true
	})
	return uses
}

// mayBeRead reports whether a library may evaluate an annotation: that of a field of its models, or of a function with a decorator such as @app.get("/").
func (c *code) mayBeRead(v *view.View, module int, annotation nodePath) bool {
	scope := annotation.scope()
	if annotation.up().node().Kind != syntax.AnnAssign {
		decorator := annotation.function().Child(syntax.Decorators)
		return decorator.Child(syntax.Func).Is(syntax.Attribute) && !scope.Is(syntax.ClassDef) && importsFrom(v, module, frameworks.AnnotationReaders)
	}
	class, ok := v.SymbolNamed(module, c.Name(scope))
	return ok && scope.Is(syntax.ClassDef) && slices.ContainsFunc(append([]index.SymbolID{class}, v.Usage(class).MRO...), func(member index.SymbolID) bool {
		return slices.ContainsFunc(v.Usage(member).Outside, func(base string) bool {
			top, _, _ := strings.Cut(base, ".")
			return slices.Contains(frameworks.AnnotationReaders, top)
		})
	})
}

// addTypeOnlyImports reports the code of other modules that takes one of some names from a module at run time.
func (b *finder) addTypeOnlyImports(module int, names map[string]bool, isUnsure bool) {
	seen, holder := map[int]bool{}, b.After.Summary(module).Name
	for _, site := range b.After.Importers(module).Sites {
		lines := b.After.File(site.ID).Lines
		if site.Kind == facts.TypeOnly || seen[site.ID] || lines == nil || strings.HasSuffix(b.After.Path(site.ID), ".pyi") ||
			!slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return strings.Contains(lines.Source(), name) }) {
			continue
		}
		seen[site.ID] = true
		c := b.codeOf(b.After, site.ID)
		importer := newImporter(b.After, site.ID, c)
		report := func(n *syntax.Node, kind index.DanglingKind, name string) {
			b.add(b.useAt(site.ID, c.Lines.Line(n.Start), kind, name, isUnsure), holder+" has "+name+" only under TYPE_CHECKING")
		}
		c.walkRunning(nodePath{c.Root}, func(path nodePath) bool {
			n, parent := path.node(), path.up().node()
			if importer.note(path); n.Kind == syntax.Alias && names[c.Path(n)] && parent.Kind == syntax.ImportFrom && importer.source(parent, parent) == module {
				report(n, index.MissingImport, c.Path(n))
			} else if n.Kind == syntax.Attribute && n.Flags&syntax.Store == 0 && names[c.Name(n)] && len(path.annotation()) == 0 && importer.moduleAt(n.First) == module {
				report(n, index.MissingAttribute, c.Name(n))
			}
			return true
		})
	}
}
