package callchain

import (
	"fmt"
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// classSet is the classes that self may be of, by its number in receivers.sets.
type classSet int

// noClasses is the empty set, which a function that is no method has.
const noClasses classSet = 0

// receivers works out the classes of self along a chain.
type receivers struct {
	*view.View
	sets       [][]index.SymbolID
	numbers    map[string]classSet
	orders     map[index.SymbolID][]index.SymbolID
	subclasses map[index.SymbolID]classSet
	definers   map[index.SymbolID]map[index.SymbolID]index.SymbolID // by member: the member of its family that each class defines
	narrowed   map[dispatch]classSet
}

// dispatch is a call of a method on a receiver of some classes. For a call on super(), after is the class of the caller.
type dispatch struct {
	classes classSet
	method  index.SymbolID
	isSuper bool
	after   index.SymbolID
}

func newReceivers(v *view.View) *receivers {
	return &receivers{
		v, [][]index.SymbolID{nil}, map[string]classSet{"[]": noClasses}, map[index.SymbolID][]index.SymbolID{},
		map[index.SymbolID]classSet{}, map[index.SymbolID]map[index.SymbolID]index.SymbolID{}, map[dispatch]classSet{},
	}
}

func (r *receivers) setOf(classes ...index.SymbolID) classSet {
	key := fmt.Sprint(classes)
	if _, isKnown := r.numbers[key]; !isKnown {
		r.numbers[key], r.sets = classSet(len(r.sets)), append(r.sets, classes)
	}
	return r.numbers[key]
}

func (r *receivers) withSubclasses(class index.SymbolID) classSet {
	if _, isKnown := r.subclasses[class]; !isKnown {
		r.subclasses[class] = r.setOf(r.Family(class)...)
	}
	return r.subclasses[class]
}

// anySelf returns all that self may be in a function. An overridden method counts too, since super() may lead to it.
func (r *receivers) anySelf(function index.SymbolID) classSet {
	if class, isMember := r.ClassOf(function); isMember && r.Usage(function).Kind != index.ClassTarget {
		return r.withSubclasses(class)
	}
	return noClasses
}

func (r *receivers) atStart(q Question) classSet {
	if q.Receiver != nil {
		return r.withSubclasses(*q.Receiver)
	}
	return r.anySelf(q.From)
}

// after returns the classes of self in the function that a call runs. fits is false if what is known of the receiver
// rules the call out, and isForced is true if it leaves no other method.
func (r *receivers) after(from state, c call) (self classSet, fits, isForced bool) {
	site := c.steps[len(c.steps)-1].Site
	method, anyClass := site.Target.SymbolID, r.anySelf(site.Target.SymbolID)
	if anyClass == noClasses || site.Target.How == facts.ByValue {
		return anyClass, true, false
	}
	d, isOwn := r.receiverOf(from, c)
	if d.method, fits = method, true; d.classes != noClasses {
		if self = r.narrow(d); self != noClasses {
			return self, true, self == d.classes
		}
		// If no known class at all makes this call on self, trust inference: the class may be built at run time.
		d.classes = r.anySelf(from.function)
		fits = isOwn && r.narrow(d) == noClasses
	}
	if self = r.narrow(dispatch{classes: anyClass, method: method}); self == noClasses || site.Target.How == facts.ByName {
		self = anyClass
	}
	return self, fits, false
}

// narrow returns the classes for which a call runs its method.
func (r *receivers) narrow(d dispatch) classSet {
	if known, isKnown := r.narrowed[d]; isKnown {
		return known
	}
	definers := r.definersOf(d.method)
	r.narrowed[d] = r.setOf(slices.DeleteFunc(slices.Clone(r.sets[d.classes]), func(class index.SymbolID) bool {
		order := r.orderOf(class)
		if d.isSuper {
			order = order[slices.Index(order, d.after)+1:]
		}
		for _, base := range order {
			if member, defines := definers[base]; defines {
				return member != d.method
			}
		}
		return true
	})...)
	return r.narrowed[d]
}

func (r *receivers) orderOf(class index.SymbolID) []index.SymbolID {
	if r.orders[class] == nil {
		r.orders[class] = append([]index.SymbolID{class}, r.Usage(class).MRO...)
	}
	return r.orders[class]
}

// definersOf leaves out the variables of a method's family, since one that is set on self or only annotated may not hide it.
func (r *receivers) definersOf(method index.SymbolID) map[index.SymbolID]index.SymbolID {
	if r.definers[method] == nil {
		definers := map[index.SymbolID]index.SymbolID{}
		for _, member := range r.Family(method) {
			if class, isMember := r.ClassOf(member); isMember && r.IsVariable(member) == r.IsVariable(method) {
				definers[class], r.definers[member] = member, definers
			}
		}
	}
	return r.definers[method]
}

// receiverOf reads what the source says of a call's receiver. isOwn is set if that is the caller's self.
func (r *receivers) receiverOf(from state, c call) (d dispatch, isOwn bool) {
	if c.code == nil {
		return d, false
	}
	site, n := c.steps[0].Site, c.path[len(c.path)-1]
	if len(c.steps) == 1 && site.Target.How == facts.ByConstructor {
		if class, isClass := r.classNamed(c.code, site.Owner.Module, n); isClass && pyname.Last(r.QualifiedName(site.Target.SymbolID)) == "__init__" {
			d.classes = r.setOf(class)
		}
		return d, false
	}
	if !n.Is(syntax.Attribute) || site.Role == facts.CallsImplicitly {
		return d, false
	}
	class, isMethod := r.ClassOf(from.function)
	// In a class inside the function, self is another object.
	outermost := slices.IndexFunc(c.path, (*syntax.Node).IsFunction)
	isMethod = isMethod && view.Innermost(c.path, func(n *syntax.Node) bool { return n.Is(syntax.ClassDef) }) < outermost
	switch receiver := n.First; {
	case isMethod && (c.code.IsName(receiver, "self") || c.code.IsName(receiver, "cls")):
		return dispatch{classes: from.self}, true
	case isMethod && receiver.Is(syntax.Call) && c.code.IsName(receiver.First, "super"):
		return dispatch{classes: from.self, isSuper: true, after: class}, true
	case isMethod && c.passesSelf():
	case outermost >= 0 && site.Target.How != facts.Possibly:
		d.classes = r.classesOf(c.code, site.Owner.Module, c.path[outermost], receiver)
	}
	// What is written may be less than inference knows, as when a caller passes a fake. It then says nothing.
	if d.method = c.steps[len(c.steps)-1].Site.Target.SymbolID; d.classes != noClasses && r.narrow(d) == noClasses {
		d.classes = noClasses
	}
	return d, false
}

// classesOf knows four kinds of receivers: Disk, Disk(), a variable that is assigned only that, and a parameter annotated Disk.
func (r *receivers) classesOf(code *view.Code, module int, function, receiver *syntax.Node) classSet {
	if class, isClass := r.classNamed(code, module, receiver); isClass {
		return r.setOf(class)
	}
	if receiver.Is(syntax.Name) {
		receiver = soleBinding(code, function, code.Name(receiver))
	}
	switch {
	case receiver.Is(syntax.Call):
		if class, isClass := r.classNamed(code, module, receiver.First); isClass {
			return r.setOf(class)
		}
	case receiver.Is(syntax.Arg):
		if class, isClass := r.classNamed(code, module, receiver.Child(syntax.Annotation)); isClass {
			return r.withSubclasses(class)
		}
	}
	return noClasses
}

// soleBinding returns the value or the parameter that a local variable comes from, or nil unless there is just one.
func soleBinding(code *view.Code, function *syntax.Node, name string) (binding *syntax.Node) {
	count := 0
	function.Walk(func(n *syntax.Node) bool {
		switch {
		case n.Is(syntax.Arg) && code.Name(n) == name:
			binding, count = n, count+1
		case code.IsName(n, name) && n.Flags&syntax.Store != 0:
			count++
		case (n.Is(syntax.Assign) || n.Is(syntax.AnnAssign)) && code.IsName(n.First, name):
			binding = n.Child(syntax.Value)
		}
		return true
	})
	if count != 1 {
		return nil
	}
	return binding
}

func (r *receivers) classNamed(code *view.Code, module int, n *syntax.Node) (_ index.SymbolID, isClass bool) {
	if !n.Is(syntax.Name) && !n.Is(syntax.Attribute) {
		return index.SymbolID{}, false
	}
	line, column := code.PlaceOf(n)
	symbols := r.MeaningAt(module, line, column).Symbols
	if len(symbols) != 1 || r.Usage(symbols[0]).Kind != index.ClassTarget {
		return index.SymbolID{}, false
	}
	return symbols[0], true
}

// passesSelf reports whether the site is the load of Store.load(self), where the class that is named is not that of self.
func (c call) passesSelf() bool {
	parent := c.path[len(c.path)-2]
	return parent.Is(syntax.Call) && c.code.IsName(c.code.Argument(parent, 0, ""), "self") && c.path[len(c.path)-1].First.Is(syntax.Name) && c.steps[0].Site.Target.How == facts.ByName
}
