package reach

import (
	"codemap/pkg/internal/python/facts"
)

// Edge says that when From runs or is in use, To may be too.
type Edge struct {
	From, To Node
	// Gate, unless it is NoNode, must also be reached for the edge to hold.
	Gate Node
	Line int32 // in the file of From, or 0
	Kind EdgeKind
}

// EdgeKind is why one node leads to another.
type EdgeKind uint8

// The kinds of edges. Those from MayUse on stand for something that may or may not happen.
const (
	Uses     EdgeKind = iota // from a user to a hub
	Resolves                 // from a hub to a resolved target
	Imports
	Inherits
	RequestsFixture
	SetUpBy
	Spawns
	Overrides
	DefinedIn
	Requests
	RendersTemplate

	MayUse
	MayImport
	HasSpecialMember
	CalledByLibrary
	Registers
	HasField
	ByConvention
	MaySpawn
	UsedByFile
	MayRequest
	MayRequestAny // a test computes its URL
	Escapes       // as MayUse, through a line that does not name the target
)

// IsSure reports whether the edge stands for something that the code is known to do.
func (k EdgeKind) IsSure() bool { return k < MayUse }

// KindOf returns the kind of the edge from a hub to a target that was found in some way.
func KindOf(how facts.How) EdgeKind {
	if how.IsResolved() {
		return Resolves
	} else if how == facts.Escaping {
		return Escapes
	}
	return MayUse
}

// reasons are how a chain shows each kind to users.
var reasons = [...]string{
	Uses: "uses", Resolves: "uses", Imports: "imports", Inherits: "derives from", RequestsFixture: "asks for the fixture", SetUpBy: "is set up by",
	Spawns: "runs in a subprocess", Overrides: "overrides or is overridden by", DefinedIn: "is defined in",
	Requests: "requests", MayRequest: "may request", MayRequestAny: "may request", RendersTemplate: "renders a template with",
	MayUse: "may use", MayImport: "may import", HasSpecialMember: "has the special member", CalledByLibrary: "may have a library call",
	Registers: "may register", HasField: "has the field", ByConvention: "has a framework use", MaySpawn: "may run in a subprocess",
	UsedByFile: "may have a template, configuration or Cython use", Escapes: "may use",
}
