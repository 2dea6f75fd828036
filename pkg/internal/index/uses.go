package index

import "codemap/pkg/internal/python/facts"

// The sections about uses. A group is the set of sites that use the same name and have the same
// targets. So a thousand calls of a method with many overrides store those targets only once.
// Groups are sorted by their keys, so their order is the same in every scan.
var (
	Groups = Section[[]byte]{"groups"}
	// Usage has a record for each module, with an entry for each symbol and a last one for the module's own code.
	Usage = Section[[]byte]{"usage"}
	// ModuleUses has, for each module, a group without targets: the names and strings that mean the module itself.
	ModuleUses = Section[[]byte]{"module_uses"}
	// OutsideNames is sorted by name.
	OutsideNames = Section[OutsideName]{"outside_names"}
)

// SymbolID identifies a symbol by its module and its position there. Definitions with the same qualified name share
// the id of the first.
type SymbolID struct{ Module, Position int }

// ModuleCode is the position that stands for a module's code outside any symbol.
const ModuleCode = facts.NoSymbol

// TargetKind is a coarse symbol type, enough to decide which uses count as calls.
type TargetKind uint8

// The kinds of targets.
const (
	FunctionTarget TargetKind = iota
	ClassTarget
	PropertyTarget
	VariableTarget
)

// Target is a symbol and the way that a group reaches it.
type Target struct {
	SymbolID
	Kind TargetKind
	How  facts.How
}

// Use is one site of a group.
type Use struct {
	// Owner is the symbol that contains the use.
	Owner        SymbolID
	InBody       bool // in a function's body, rather than in code that runs on import
	Line, Column int
	Role         facts.Role
}

// UseList packs uses, which must be added in order of module.
type UseList struct {
	data  packer
	owner SymbolID
	line  int
}

const (
	inBodyBit = 1 << iota
	newOwnerBit
	roleShift = iota
)

// Add appends a use, and reports whether its owner differs from the previous use's.
func (l *UseList) Add(use Use) (isNewOwner bool) {
	isNewOwner = use.Owner != l.owner || len(l.data) == 0
	l.data.number(int(use.Role)<<roleShift | bit(isNewOwner)*newOwnerBit | bit(use.InBody)*inBodyBit)
	if isNewOwner {
		l.data.number(use.Owner.Module - l.owner.Module)
		l.data.signed(use.Owner.Position - l.owner.Position)
	}
	l.data.signed(use.Line - l.line)
	l.data.number(use.Column)
	l.owner, l.line = use.Owner, use.Line
	return isNewOwner
}

// All yields the uses in the order in which they were added.
func (l *UseList) All(yield func(Use) bool) { (&Group{uses: l.data}).Uses(yield) }

// Group is a group without its sites and targets, which are unpacked on demand.
type Group struct {
	Name    string // as written; "" for an implicit call, such as an operator's
	Outside []string
	// Unknown is set for calls of a value that could be any function.
	Unknown bool
	// MayLoad is set if a target may lie in a module that nothing imports by name.
	MayLoad bool
	// HasKnownReceiver is set if the receiver has known types, and only a hint, a test's mock or a bound leaves room for the namesakes.
	HasKnownReceiver bool
	// Namesakes is the number of a list with more targets, or 0. Reader.Targets yields them all.
	Namesakes int

	targets, uses []byte
}

// Pack returns the record of a group. targets must be sorted.
func (g Group) Pack(targets []Target, uses *UseList) []byte {
	packedTargets := make(packer, 0, 4*len(targets))
	packedTargets.targets(targets)
	p := make(packer, 0, len(g.Name)+len(packedTargets)+len(uses.data)+16)
	p.text(g.Name)
	p.number(bit(g.HasKnownReceiver)<<2 | bit(g.MayLoad)<<1 | bit(g.Unknown))
	p.number(g.Namesakes)
	packList(&p, g.Outside, p.text)
	p.number(len(packedTargets))
	return append(append(p, packedTargets...), uses.data...)
}

func bit(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// UnpackGroup reads a record of Groups.
func UnpackGroup(record []byte) *Group {
	u := unpacker(record)
	name, flags := u.text(), u.number()
	g := &Group{Name: name, Unknown: flags&1 != 0, MayLoad: flags&2 != 0, HasKnownReceiver: flags&4 != 0, Namesakes: u.number()}
	g.Outside = unpackList(&u, u.text)
	g.targets = u.bytes()
	g.uses = u
	return g
}

// OwnTargets yields the targets stored in the group itself, in order, without its namesakes. They include all resolved targets.
func (g *Group) OwnTargets(yield func(Target) bool) { unpacker(g.targets).targets(yield) }

// CountOwnTargets returns how many targets OwnTargets yields. Each is three numbers, and a number ends with a byte below 0x80.
func (g *Group) CountOwnTargets() (count int) {
	for _, b := range g.targets {
		count += bit(b < 0x80)
	}
	return count / 3
}

func (p *packer) targets(targets []Target) {
	var last SymbolID
	for _, target := range targets {
		p.number(target.Module - last.Module)
		p.signed(target.Position - last.Position)
		p.number(int(target.How)<<2 | int(target.Kind))
		last = target.SymbolID
	}
}

func (u unpacker) targets(yield func(Target) bool) {
	var target Target
	for len(u) > 0 {
		target.Module += u.number()
		target.Position += u.signed()
		packed := u.number()
		if target.How, target.Kind = facts.How(packed>>2), TargetKind(packed&3); !yield(target) {
			return
		}
	}
}

// Uses yields the group's sites in order of module.
func (g *Group) Uses(yield func(Use) bool) {
	var use Use
	for u := unpacker(g.uses); len(u) > 0; {
		if u.nextUse(&use); !yield(use) {
			return
		}
	}
}

// nextUse turns a use into the one that follows it.
func (u *unpacker) nextUse(use *Use) {
	head := u.number()
	if head&newOwnerBit != 0 {
		use.Owner.Module += u.number()
		use.Owner.Position += u.signed()
	}
	use.Line += u.signed()
	use.Column, use.Role, use.InBody = u.number(), facts.Role(head>>roleShift), head&inBodyBit != 0
}

// OutsideName is a dotted name from outside the project, and the groups that refer to it.
type OutsideName struct {
	Name   string `json:"name"`
	Groups []int  `json:"groups"`
}
