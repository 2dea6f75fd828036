package facts

// Web is kept for a file that may take part in building a web application's routes. Their order, their prefixes and the
// calls that join them are not in Code, so package routing steps through the file's statements.
type Web struct {
	// Source is the file's text with the bodies of its tests left out. Lines keep their numbers.
	Source string
	// Declarations are the lines, in order, on which a call that declares a route starts.
	Declarations []int
	// Factories are the lines of the top-level functions that make an app or a router.
	Factories []int
	// HasRouter is set if it makes an app or a router, or adds to one.
	HasRouter bool
	// Registers is set if importing it calls something with "register" in its name.
	Registers bool
}
