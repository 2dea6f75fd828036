package index

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// Reach is a group, or a list of namesakes, that has a symbol among its targets.
type Reach struct {
	Number int32
	How    facts.How
}

func (p *packer) reaches(reaches []Reach) {
	last := int32(0)
	packList(p, reaches, func(reach Reach) {
		p.number(int(reach.Number-last)<<4 | int(reach.How))
		last = reach.Number
	})
}

func (u *unpacker) reaches(buffer []Reach) []Reach {
	last := 0
	return unpackInto(u, buffer, func() Reach {
		packed := u.number()
		last += packed >> 4
		return Reach{int32(last), facts.How(packed & 15)}
	})
}

// OutsideUse says how a library may use a member of one of its subclasses.
type OutsideUse struct {
	Kind   OutsideUseKind
	Reason string
}

// OutsideUseKind orders those uses, the surest last.
type OutsideUseKind uint8

// The kinds.
const (
	NotUsedOutside   OutsideUseKind = iota
	BaseNotRead                     // nothing is known
	UsedByLibrary                   // code other than the bases uses the name, or a metaclass collects the member
	QuotedByBase                    // a module of a base has the name in a string, and a computed getattr
	UsedByBase                      // a base's own code uses the name
	OverridesOutside                // a base defines it
)

// SymbolUsage says how a symbol is used, and what it uses.
type SymbolUsage struct {
	Kind TargetKind
	Line int // of its definition
	// These are the groups and the namesake lists that have the symbol as a target, in order. Reader.Reaches merges them.
	OwnReaches, Namesakes []Reach
	Uses                  []int // the groups with a site in its code
	// Parents holds a class's bases, or the members that a member overrides. Children holds the subclasses or the overrides.
	Parents, Children []SymbolID
	MRO               []SymbolID // all of a class's bases, in the order that Python searches them
	// Outside names base classes from outside the project: a class's own, or those in which a member may override something.
	Outside     []string
	UnknownBase bool
	// OutsideUse says how those bases may use a member. HasReadBases is set for a class if the source of them all was read.
	OutsideUse   OutsideUse
	HasReadBases bool
	// SubclassesListed is set if code asks the class for its subclasses. HasCreationHook is set if a metaclass or a base's
	// hook runs when the class is created.
	SubclassesListed, HasCreationHook bool
	CalledBy                          string // what calls a method of this name on objects of any class
	Decorator                         int    // the line of a decorator that receives the symbol, or 0
}

// Sort puts the lists that are filled from other modules in order.
func (s *SymbolUsage) Sort() {
	byNumber := func(a, b Reach) int { return int(a.Number - b.Number) }
	slices.SortFunc(s.OwnReaches, byNumber)
	slices.SortFunc(s.Namesakes, byNumber)
	slices.SortFunc(s.Children, SymbolID.compare)
}

// references packs the fields that hold the numbers of other things.
func (p *packer) references(s *SymbolUsage) {
	p.reaches(s.OwnReaches)
	p.reaches(s.Namesakes)
	packList(p, s.Uses, p.number)
	for _, ids := range [...][]SymbolID{s.Parents, s.Children, s.MRO} {
		packList(p, ids, func(id SymbolID) {
			p.number(id.Module)
			p.number(id.Position)
		})
	}
}

// references reuses the memory of the lists in s.
func (u *unpacker) references(s *SymbolUsage) {
	id := func() SymbolID { return SymbolID{u.number(), u.number()} }
	s.OwnReaches, s.Namesakes, s.Uses = u.reaches(s.OwnReaches), u.reaches(s.Namesakes), unpackInto(u, s.Uses, u.number)
	s.Parents, s.Children, s.MRO = unpackInto(u, s.Parents, id), unpackInto(u, s.Children, id), unpackInto(u, s.MRO, id)
}

// PackUsage returns a module's record of Usage.
func PackUsage(symbols []SymbolUsage) []byte {
	var p, entry packer
	for i := range symbols {
		s := &symbols[i]
		entry = entry[:0]
		entry.number(s.Decorator<<6 | bit(s.HasReadBases)<<5 | bit(s.SubclassesListed)<<4 | bit(s.HasCreationHook)<<3 | int(s.Kind)<<1 | bit(s.UnknownBase))
		entry.number(s.Line)
		entry.references(s)
		packList(&entry, s.Outside, entry.text)
		entry.text(s.CalledBy)
		entry.number(int(s.OutsideUse.Kind))
		entry.text(s.OutsideUse.Reason)
		p.number(len(entry))
		p = append(p, entry...)
	}
	return p
}

// ModuleUsage is a record of Usage, split into its entries.
type ModuleUsage struct {
	entries [][]byte
	// delta is set if the entries still have stored numbers. Each is renumbered when it is unpacked, to avoid packing it again.
	delta *delta
}

// SplitUsage reads a record of Usage.
func SplitUsage(record []byte) *ModuleUsage {
	m := new(ModuleUsage)
	for u := unpacker(record); len(u) > 0; {
		m.entries = append(m.entries, u.bytes())
	}
	return m
}

// UsageOf reads a module's record of Usage.
func (r *Reader) UsageOf(module int) *ModuleUsage {
	source := r.sourceOf(Usage.Name)
	return source.usage(module)
}

// UsageIn is UsageOf for a section that has been read.
func UsageIn(lines *Lines[[]byte], module int) *ModuleUsage { return lines.usage(module) }

func (s *source) usage(module int) *ModuleUsage {
	m := SplitUsage(decode[[]byte](s.text(s.rowAt(module))))
	if s.needsRenumbering() {
		m.entries, m.delta = renumberer{delta: s.delta}.usageEntries(module, m.entries), s.delta
	}
	return m
}

// At unpacks the entry of a symbol, or of ModuleCode.
func (m *ModuleUsage) At(position int) SymbolUsage {
	if position == ModuleCode {
		position = len(m.entries) - 1
	}
	if position < 0 || position >= len(m.entries) {
		corrupt("there is no symbol %d", position)
	}
	u := unpacker(m.entries[position])
	head := u.number()
	s := SymbolUsage{
		Kind: TargetKind(head >> 1 & 3), UnknownBase: head&1 == 1, HasCreationHook: head>>3&1 == 1, SubclassesListed: head>>4&1 == 1, HasReadBases: head>>5&1 == 1, Decorator: head >> 6, Line: u.number(),
	}
	if u.references(&s); m.delta != nil {
		renumberer{delta: m.delta}.usage(&s)
	}
	s.Outside, s.CalledBy, s.OutsideUse = unpackList(&u, u.text), u.text(), OutsideUse{OutsideUseKind(u.number()), u.text()}
	return s
}

// All unpacks every entry. The last is that of ModuleCode.
func (m *ModuleUsage) All() []SymbolUsage {
	all := make([]SymbolUsage, len(m.entries))
	for position := range all {
		all[position] = m.At(position)
	}
	return all
}

// KindAt returns the kind of a symbol, and unpacks nothing else.
func (m *ModuleUsage) KindAt(position int) TargetKind {
	u := unpacker(m.entries[position])
	return TargetKind(u.number() >> 1 & 3)
}
