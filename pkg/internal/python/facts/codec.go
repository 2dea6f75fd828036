package facts

import (
	"encoding/binary"
	"errors"
)

// Encode returns f in the format of the facts cache, reusing buffer. Its length is a multiple of four.
func (f *File) Encode(buffer []byte) []byte {
	c := codec{out: buffer[:0]}
	c.file(f)
	return c.out
}

// ErrMalformed is returned for data that Encode did not write.
var ErrMalformed = errors.New("malformed facts")

// Decode reads what Encode wrote. The strings and tables of the result point into data.
func Decode(data string) (*File, error) {
	c, f := codec{in: data, size: len(data), reading: true}, new(File)
	if c.file(f); c.failed || c.in != "" {
		return nil, ErrMalformed
	}
	return f, nil
}

// codec either reads or writes. One function for each type serves both directions, so they cannot disagree.
type codec struct {
	out             []byte
	in              string
	size            int // of the whole input
	reading, failed bool
}

func (c *codec) file(f *File) {
	optional(c, &f.Problem, func(p *Problem) {
		c.ints(&p.Line)
		c.strings(&p.Reason)
		c.bools(&p.Opaque)
	})
	c.ints(&f.Lines, &f.NonBlankLines)
	c.bools(&f.MainGuard, &f.HasTopLevelCall, &f.ReplacesItself, &f.ChangesPath, &f.ExtendsPath)
	c.symbols(&f.Symbols)
	c.imports(&f.Imports)
	list(c, &f.DynamicImports, func(i *DynamicImport) {
		c.strings(&i.Module, &i.Via)
		c.ints(&i.Line)
		c.bools(&i.IfPresent)
	})
	c.words(&f.DottedStrings)
	list(c, &f.PathFolders, c.string)
	list(c, &f.FrontFolders, c.string)
	list(c, &f.LoadedAs, c.string)
	list(c, &f.LazyNames, func(l *LazyName) { c.strings(&l.Name, &l.Target.Module, &l.Target.Path) })
	optional(c, &f.Exports, func(e *Exports) {
		list(c, &e.Names, c.string)
		list(c, &e.Included, func(r *Ref) { c.strings(&r.Module, &r.Path) })
		c.bools(&e.Open)
	})
	optional(c, &f.Setup, c.setup)
	optional(c, &f.Web, func(w *Web) {
		c.strings(&w.Source)
		list(c, &w.Declarations, func(line *int) { c.ints(line) })
		list(c, &w.Factories, func(line *int) { c.ints(line) })
		c.bools(&w.HasRouter, &w.Registers)
	})
	c.runtime(f)
	c.code(&f.Code)
}

// Every refresh decodes the facts of all files, and most of that time goes into these three lists. So each stores its
// numbers as a table, and its strings one after another.

func (c *codec) words(words *[]string) {
	sizes := make([]uint32, 0, len(*words))
	for _, word := range *words {
		sizes = append(sizes, uint32(len(word)))
	}
	if table(c, &sizes); c.reading && len(sizes) > 0 {
		*words = make([]string, len(sizes))
	}
	for i, size := range sizes {
		c.sized(&(*words)[i], size)
	}
}

func (c *codec) symbols(symbols *[]Symbol) {
	type row struct {
		name, start, end, decorator uint32
		kind, documented            uint16
	}
	rows := make([]row, 0, len(*symbols))
	for _, s := range *symbols {
		rows = append(rows, row{uint32(len(s.QualifiedName)), uint32(s.StartLine), uint32(s.EndLine), uint32(s.DecoratorLine), uint16(len(s.Type)), bit(s.Documented)})
	}
	if table(c, &rows); c.reading && len(rows) > 0 {
		*symbols = make([]Symbol, len(rows))
	}
	for i, r := range rows {
		s := &(*symbols)[i]
		s.StartLine, s.EndLine, s.DecoratorLine, s.Documented = int(r.start), int(r.end), int(r.decorator), r.documented == 1
		c.sized(&s.QualifiedName, r.name)
		c.sized((*string)(&s.Type), uint32(r.kind))
	}
}

func (c *codec) imports(imports *[]Import) {
	type row struct {
		module, name, as, line, end uint32
		kind, flags                 uint16
	}
	rows := make([]row, 0, len(*imports))
	for _, i := range *imports {
		rows = append(rows, row{uint32(len(i.Module)), uint32(len(i.Name)), uint32(len(i.As)), uint32(i.Line), uint32(i.EndLine), uint16(len(i.Kind)), bit(i.Global)<<1 | bit(i.AsScript)})
	}
	if table(c, &rows); c.reading && len(rows) > 0 {
		*imports = make([]Import, len(rows))
	}
	for at, r := range rows {
		i := &(*imports)[at]
		i.Line, i.EndLine, i.Global, i.AsScript = int(r.line), int(r.end), r.flags&2 != 0, r.flags&1 != 0
		c.sized(&i.Module, r.module)
		c.sized(&i.Name, r.name)
		c.sized(&i.As, r.as)
		c.sized((*string)(&i.Kind), uint32(r.kind))
	}
}

func (c *codec) runtime(f *File) {
	list(c, &f.MainGuards, func(r *LineRange) { c.ints(&r[0], &r[1]) })
	list(c, &f.Plugins, c.string)
	optional(c, &f.Pytest, c.pytest)
	list(c, &f.Patches, func(p *Patch) {
		p.Owner = ID(c.number(int(p.Owner)))
		c.strings(&p.Path, (*string)(&p.Form))
		c.ints(&p.Line, &p.NameLine, &p.NameColumn, &p.Symbol)
		c.bools(&p.Computed, &p.Creates)
	})
	list(c, &f.Triggers, func(t *Trigger) {
		c.strings((*string)(&t.Kind), &t.Text)
		c.ints(&t.Line)
	})
	list(c, &f.Spawns, func(s *Spawn) {
		c.strings((*string)(&s.Kind), &s.Target)
		c.ints(&s.Line)
		c.bools(&s.AsText)
	})
	list(c, &f.Templates, func(t *Template) {
		c.strings(&t.Text)
		c.ints(&t.Line, &t.Column)
	})
	list(c, &f.TemplateNames, func(t *TemplateName) {
		c.strings((*string)(&t.Kind), &t.Name, &t.Target)
		c.bools(&t.IsDerived)
	})
	list(c, &f.DocRefs, func(d *DocRef) {
		c.strings(&d.Role, &d.Target, &d.Module, &d.Class)
		c.ints(&d.Line, &d.Column)
		c.bools(&d.Fuzzy, &d.Declares)
	})
}

func (c *codec) code(code *Code) {
	c.words(&code.Words)
	list(c, &code.Texts, func(t *Text) {
		c.strings(&t.Value)
		c.ints(&t.Line, &t.Column)
	})
	table(c, &code.Exprs)
	table(c, &code.Uses)
	table(c, &code.Runs)
	table(c, &code.Globals)
	table(c, &code.Classes)
	table(c, &code.Members)
	table(c, &code.Functions)
	table(c, &code.Params)
	table(c, &code.Stores)
	table(c, &code.Updates)
	table(c, &code.Aliases)
}

func (c *codec) setup(s *Setup) {
	c.strings(&s.Name)
	list(c, &s.PackageDirs, func(d *PackageDir) { c.strings(&d.Package, &d.Dir) })
	list(c, &s.Packages, c.string)
	list(c, &s.Requires, c.string)
	list(c, &s.Scripts, c.string)
	list(c, &s.Extensions, c.string)
	list(c, &s.EntryPoints, func(e *EntryPoint) {
		c.strings(&e.Group, &e.Name, &e.Target)
		c.ints(&e.Line)
	})
}

// number writes n, or reads a number and returns it.
func (c *codec) number(n int) int {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(n))
		return n
	}
	n = 0
	for i := 0; i < len(c.in) && i < binary.MaxVarintLen32; i++ {
		n |= int(c.in[i]&0x7f) << (7 * i)
		if c.in[i] < 0x80 {
			c.in = c.in[i+1:]
			return n
		}
	}
	c.failed = true
	return 0
}

// length writes or reads a count of items. Each item takes at least a byte, so a count larger than the remaining input is malformed.
func (c *codec) length(n int) int {
	if n = c.number(n); c.reading && (n < 0 || n > len(c.in)) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) ints(fields ...*int) {
	for _, field := range fields {
		*field = c.number(*field)
	}
}

func (c *codec) bools(fields ...*bool) {
	for _, field := range fields {
		*field = c.number(int(bit(*field))) == 1
	}
}

func bit(condition bool) uint16 {
	if condition {
		return 1
	}
	return 0
}

func (c *codec) string(field *string) { c.sized(field, uint32(c.length(len(*field)))) }

// sized writes or reads a string whose size is stored elsewhere.
func (c *codec) sized(field *string, size uint32) {
	switch {
	case !c.reading:
		c.out = append(c.out, *field...)
	case uint(size) <= uint(len(c.in)):
		*field, c.in = c.in[:size], c.in[size:]
	default:
		c.failed = true
	}
}

func (c *codec) strings(fields ...*string) {
	for _, field := range fields {
		c.string(field)
	}
}

func list[T any](c *codec, items *[]T, item func(*T)) {
	if count := c.length(len(*items)); c.reading && count > 0 {
		*items = make([]T, count)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

func optional[T any](c *codec, field **T, content func(*T)) {
	present := *field != nil
	if c.bools(&present); !present {
		return
	}
	if c.reading {
		*field = new(T)
	}
	content(*field)
}
