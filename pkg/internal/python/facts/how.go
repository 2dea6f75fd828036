package facts

// How is the way that a use reaches a definition. If it does so in several ways, the lowest one is reported.
type How uint8

// The ways.
const (
	ByName     How = iota // by Python's scopes and imports
	BySelf                // as an attribute of self, cls or super()
	ByType                // as an attribute of a receiver whose type is inferred
	ByString              // by a constant string
	ByOverride            // as what a subclass puts in the place of the attribute
	// In the next four ways, the use does not spell the definition's name.
	ByValue       // by calling a value that holds it
	ByConstructor // by calling its class
	ByFramework   // by having a framework run it, as sending a signal or queueing a task does
	ByPattern     // by a computed getattr whose constant part fits

	Possibly // the name fits, and the receiver is unknown
	Escaping // by a computed getattr, by a string that one may be given, or as the use's role says
)

// IsResolved reports whether the use is known to be able to reach the definition.
func (h How) IsResolved() bool { return h < Possibly }
