package libraries

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// fileHabits says which members the code of one file looks for.
type fileHabits struct {
	classes []classHabits // by position
	// names and patterns are the strings that a getattr or the like may be given.
	names    map[string]bool
	patterns []pattern
}

// classHabits says what the methods of one class do with self.
type classHabits struct {
	// reads has the attributes that they read, each with one method that does.
	reads map[string]*facts.FunctionDef
	// dispatcher is a method that calls or returns a member by a wholly computed name, or lists all members.
	dispatcher *facts.FunctionDef
	// readsByName is set if they read a member by a wholly computed name, and setsByName if __init__ sets one.
	readsByName, setsByName bool
	// readsOfKept and dispatchesOnKept are the same for the objects that self holds, as in self.target.close().
	readsOfKept      map[string]bool
	dispatchesOnKept bool
}

// pattern is a computed name with a known start and end.
type pattern struct{ start, end string }

func (p pattern) matches(name string) bool {
	return len(name) > len(p.start)+len(p.end) && strings.HasPrefix(name, p.start) && strings.HasSuffix(name, p.end)
}

func (p pattern) String() string { return p.start + "*" + p.end }

func (c *Class) habits() *classHabits { return &c.File.allHabits().classes[c.position] }

// SetsByName reports whether the constructor sets attributes by computed names, as View(**options) does.
func (c *Class) SetsByName() bool {
	return slices.ContainsFunc(c.Ancestry().MRO, func(base *Class) bool { return base.habits().setsByName })
}

func (f *File) allHabits() *fileHabits {
	if f.habits != nil {
		return f.habits
	}
	code := f.Code
	f.habits = &fileHabits{classes: make([]classHabits, len(code.Classes)), names: map[string]bool{}}
	hasComputedName := false
	for _, e := range code.Exprs {
		switch e.Op {
		case facts.OpAttribute:
			if method := f.methodOfSelf(facts.ID(e.A)); method != nil {
				own := &f.habits.classes[method.Class]
				if own.reads == nil {
					own.reads = map[string]*facts.FunctionDef{}
				}
				own.reads[code.Words[e.B]] = cmp.Or(own.reads[code.Words[e.B]], method)
			}
			f.noteOtherRead(e)
		case facts.OpReflect:
			if code.Exprs[e.A].Op != facts.OpEnum && !f.traceName(facts.ID(e.B), f.habits.add) {
				hasComputedName = true
				if method := f.methodOfSelf(facts.ID(e.A)); method != nil {
					f.habits.classes[method.Class].readsByName = true
				}
			}
		case facts.OpCall:
			f.noteDispatch(facts.ID(e.A))
			f.noteListing(e)
		}
	}
	for i := range code.Functions {
		f.noteDispatch(code.Functions[i].Returns)
	}
	for _, store := range code.Stores {
		if method := f.methodOfSelf(store.Receiver); store.Word == 0 && method != nil && code.Words[method.Word] == "__init__" {
			f.habits.classes[method.Class].setsByName = true
		}
	}
	if hasComputedName {
		f.addAllStrings()
	}
	return f.habits
}

func (h *fileHabits) add(code *facts.Code, e facts.Expr) {
	if e.Op == facts.OpString {
		h.names[code.Words[e.A]] = true
	} else if p := (pattern{code.Words[e.A], code.Words[e.B]}); !slices.Contains(h.patterns, p) {
		h.patterns = append(h.patterns, p)
	}
}

// addAllStrings takes every string of a file for a name that its computed getattr may be given. One such as "test_" is a prefix.
func (f *File) addAllStrings() {
	for _, e := range f.Code.Exprs {
		if e.Op != facts.OpString && e.Op != facts.OpPattern {
			continue
		}
		text := f.Code.Words[e.A]
		if e.Op == facts.OpPattern {
			text += f.Code.Words[e.B]
		}
		if strings.Trim(text, "_") == "" || e.Op == facts.OpPattern && !strings.Contains(text, "_") {
			continue
		}
		if f.habits.add(f.Code, e); e.Op == facts.OpString && strings.HasSuffix(text, "_") && !strings.HasSuffix(text, "__") {
			f.habits.add(f.Code, facts.Expr{Op: facts.OpPattern, A: e.A})
		}
	}
}

// alternatives visits what an expression may be, through variables and branches. It reports false if there are too many.
func (f *File) alternatives(id facts.ID, visit func(facts.Expr)) bool {
	pending := append(make([]facts.ID, 0, 8), id)
	for budget := maxSteps; len(pending) > 0 && budget > 0; budget-- {
		e := f.Code.Exprs[pending[len(pending)-1]]
		switch pending = pending[:len(pending)-1]; e.Op {
		case facts.OpPhi, facts.OpEither:
			pending = append(pending, facts.ID(e.A), facts.ID(e.B))
		case facts.OpForward, facts.OpConcat, facts.OpNarrow:
			pending = append(pending, facts.ID(e.A))
		case facts.OpVariable, facts.OpDeclared:
			pending = append(pending, facts.ID(e.B))
		case facts.OpNothing, facts.OpNone:
		default:
			visit(e)
		}
	}
	return len(pending) == 0
}

// traceName visits the strings and patterns that the name argument of a getattr may be, and reports whether it can be nothing else.
func (f *File) traceName(id facts.ID, visit func(*facts.Code, facts.Expr)) bool {
	isKnown := true
	return f.alternatives(id, func(e facts.Expr) {
		if e.Op == facts.OpString || e.Op == facts.OpPattern {
			visit(f.Code, e)
		} else {
			isKnown = false
		}
	}) && isKnown
}

// methodOfSelf returns the method whose self or cls an expression is, or nil. The class of self, and an instance of cls, count too.
func (f *File) methodOfSelf(id facts.ID) *facts.FunctionDef {
	for range maxSteps {
		switch e := f.Code.Exprs[id]; {
		case e.Op == facts.OpParam:
			if method := &f.Code.Functions[e.A]; method.Class >= 0 && e.B == method.Params.Start && method.Flags&facts.Static == 0 {
				return method
			}
			return nil
		case e.Op == facts.OpSuper:
			id = facts.ID(e.B)
		case e.Op == facts.OpForward, e.Op == facts.OpNarrow, e.Op == facts.OpAttribute && f.Code.Words[e.B] == "__class__":
			id = facts.ID(e.A)
		case e.Op == facts.OpCall && f.lastName(facts.ID(e.A)) == "type":
			id = f.Code.Argument(facts.ID(e.B), 0, 0)
		case e.Op == facts.OpCall && f.Code.Exprs[e.A].Op != facts.OpAttribute:
			id = facts.ID(e.A)
		default:
			return nil
		}
	}
	return nil
}

// lastName returns the name by which a call spells its callee, or "".
func (f *File) lastName(callee facts.ID) string {
	switch e := f.Code.Exprs[callee]; e.Op {
	case facts.OpGlobal, facts.OpOuter:
		return f.Code.Words[e.A]
	case facts.OpAttribute:
		return f.Code.Words[e.B]
	}
	return ""
}

// noteDispatch looks at a value that is called or returned, for a member of self that a computed name gives:
//
//	getattr(self, node.kind)(node)
func (f *File) noteDispatch(id facts.ID) {
	f.alternatives(id, func(e facts.Expr) {
		if e.Op != facts.OpReflect {
			return
		}
		// A __getattr__ only passes on the name that some other code has asked for.
		method := f.methodOfSelf(facts.ID(e.A))
		if method != nil && !strings.HasPrefix(f.Code.Words[method.Word], "__getattr") && !f.traceName(facts.ID(e.B), func(*facts.Code, facts.Expr) {}) {
			f.habits.classes[method.Class].dispatcher = method
		} else if method = f.methodOfKept(facts.ID(e.A)); method != nil && !strings.HasPrefix(f.Code.Words[method.Word], "__getattr") && !f.traceName(facts.ID(e.B), func(*facts.Code, facts.Expr) {}) {
			f.habits.classes[method.Class].dispatchesOnKept = true
		}
	})
}

// methodOfKept returns the method in which an expression is an attribute of self, or nil.
func (f *File) methodOfKept(id facts.ID) *facts.FunctionDef {
	if e := f.Code.Exprs[id]; e.Op == facts.OpAttribute {
		return f.methodOfSelf(facts.ID(e.A))
	}
	return nil
}

// noteOtherRead looks at an attribute of what self holds, for self.target.close and type(self).__dict__.items.
func (f *File) noteOtherRead(read facts.Expr) {
	method := f.methodOfKept(facts.ID(read.A))
	if method == nil {
		return
	}
	own, kept, name := &f.habits.classes[method.Class], f.Code.Exprs[read.A], f.Code.Words[read.B]
	if isOfClass := f.Code.Exprs[kept.A].Op != facts.OpParam || method.Flags&facts.ClassMethod != 0; f.Code.Words[kept.B] == "__dict__" {
		if isOfClass && (name == "items" || name == "values") && f.Code.Words[method.Word] != "__init_subclass__" {
			own.dispatcher = method
		}
		return
	}
	if own.readsOfKept == nil {
		own.readsOfKept = map[string]bool{}
	}
	own.readsOfKept[name] = true
}

// noteListing looks at a call, for dir(self) and inspect.getmembers(self).
func (f *File) noteListing(call facts.Expr) {
	if name := f.lastName(facts.ID(call.A)); name == "dir" || strings.HasPrefix(name, "getmembers") {
		if method := f.methodOfSelf(f.Code.Argument(facts.ID(call.B), 0, 0)); method != nil && f.Code.Words[method.Word] != "__dir__" {
			f.habits.classes[method.Class].dispatcher = method
		}
	}
}
