package libraries

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
)

// Functions returns the defs that a binding may be, or nil if it may be anything else.
func (f *File) Functions(id facts.ID) (functions []*facts.FunctionDef) {
	hasOther := false
	isWhole := f.alternatives(id, func(e facts.Expr) {
		if e.Op == facts.OpFunction {
			functions = append(functions, &f.Code.Functions[e.A])
		} else {
			hasOther = true
		}
	})
	if hasOther || !isWhole {
		return nil
	}
	return functions
}

// Declarations returns the defs that say best what a function returns: those in the stub if they are annotated, or else its own.
func (d Definition) Declarations() (*File, []*facts.FunctionDef) {
	own := d.File.Functions(d.Value)
	if d.File.IsStub || d.File.Module.Stub == "" || d.Name == "" {
		return d.File, own
	}
	stub := d.File.Module.StubFile()
	var declared []*facts.FunctionDef
	for i := range stub.Code.Functions {
		if f := &stub.Code.Functions[i]; stub.nameOf(f.Symbol) == d.Name {
			declared = append(declared, f)
		}
	}
	if declared == nil || slices.ContainsFunc(declared, func(f *facts.FunctionDef) bool { return f.Annotation == facts.Nothing }) {
		return d.File, own
	}
	return stub, declared
}

// TypeVariableOf returns the T of a parameter's annotation T or type[T], or facts.Nothing. isClass is set for the second.
func (f *File) TypeVariableOf(annotation facts.ID) (variable facts.ID, isClass bool) {
	if annotation == facts.Nothing {
		return facts.Nothing, false
	}
	variable = facts.ID(f.Code.Exprs[annotation].A)
	if e := f.Code.Exprs[variable]; e.Op == facts.OpSubscript {
		if form := f.Named(facts.ID(e.A))[0]; form.Kind == Standard && (form.Name == "builtins.type" || pyname.Last(form.Name) == "Type") {
			variable, isClass = facts.ID(e.B), true
		}
	}
	if d := f.Named(variable)[0]; d.Kind == IsVariable && d.File.Code.Exprs[d.Value].Op == facts.OpCall {
		if pyname.Last(d.File.Named(facts.ID(d.File.Code.Exprs[d.Value].A))[0].Name) == "TypeVar" {
			return variable, isClass
		}
	}
	return facts.Nothing, false
}

// onlyAllocates reports whether a __new__ returns nothing but what another __new__ makes of its own cls.
func (f *File) onlyAllocates(method facts.ID) bool {
	functions := f.Functions(method)
	allocates := len(functions) == 1
	return allocates && f.alternatives(functions[0].Returns, func(e facts.Expr) {
		allocates = allocates && e.Op == facts.OpCall && f.lastName(facts.ID(e.A)) == "__new__" && f.methodOfSelf(f.Code.Argument(facts.ID(e.B), 0, 0)) != nil
	}) && allocates
}
