// Package constant works out the values of simple Python expressions without running a project's code.
//
// Package extract needs it where a name is computed, as in __all__ or here:
//
//	for name in ["csv", "json"]:
//	    import_module("formats." + name)    # formats.csv, formats.json
//	import_module("plugins." + choose())    # plugins.*
//
// An [Interpreter] steps through assignments, branches and loops over literals,
// and leaves the meaning of each allowed operation to gpython. Nothing else is
// available to an expression: no imports, no files, no calls of the project's
// functions. The caller may hook some calls, such as import_module above, and is
// called back with their arguments each time the interpreter reaches one.
//
// Whatever cannot be worked out is unknown, and an unknown part of a string
// becomes a wildcard. After a branch whose condition is unknown, a variable holds
// a choice between its values. A budget bounds time and memory.
package constant
