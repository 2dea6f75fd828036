package infer

import (
	"slices"

	"codemap/pkg/internal/python/facts"
)

// findBorrowed marks the methods that an unrelated class takes as its own, as with "run = Other.run" or "Other.run(self)".
func (r *resolver) findBorrowed() {
	for _, u := range r.units {
		for _, id := range u.callsOnClasses {
			r.findBorrowedByCall(u, u.code.Exprs[id])
		}
	}
	for _, c := range r.classes {
		for _, member := range c.unit.code.Members[c.Members.Start:c.Members.End] {
			exprs := c.unit.code.Exprs
			if bound := exprs[member.Value]; member.Flags&facts.OnSelf != 0 || bound.Op != facts.OpVariable || exprs[bound.B].Op != facts.OpAttribute {
				continue
			}
			for a := range r.each(valueOf(r, c.unit, member.Value)) {
				if a.kind != functionKind {
					continue
				}
				if f := r.functions[a.function()]; f.Class >= 0 && !c.derivesFrom(f.unit.classes[f.Class]) {
					f.borrowers = append(f.borrowers, c)
				}
			}
		}
	}
}

// findCallsOnClasses lists the calls that may have the form Class.method(instance). Any owner but a class statement or an
// import is most likely an instance, whose value takes long to work out.
func (u *unit) findCallsOnClasses() {
	exprs := u.code.Exprs
	for id, call := range exprs {
		if call.Op != facts.OpCall || call.B == uint32(facts.Nothing) || exprs[call.A].Op != facts.OpAttribute {
			continue
		}
		owner := exprs[exprs[call.A].A]
		if owner.Op == facts.OpGlobal {
			owner = exprs[u.globalTable()[u.words[owner.A]]]
		}
		if owner.Op == facts.OpImport || owner.Op == facts.OpClass {
			u.callsOnClasses = append(u.callsOnClasses, facts.ID(id))
		}
	}
}

func (r *resolver) findBorrowedByCall(u *unit, call facts.Expr) {
	callee := u.code.Exprs[call.A]
	name := u.words[callee.B]
	if r.byWord[name].definers == nil {
		return
	}
	for owner := range r.each(r.onlyKind(valueOf(r, u, callee.A), classKind)) {
		if definer := r.classes[owner.class()].definer(name); owner.flags&exact != 0 && (definer == nil || takesNoInstance(definer, name)) {
			continue
		}
		for method := range r.each(r.onlyKind(r.attribute(r.one(owner), name).value, functionKind)) {
			if f := r.functions[method.function()]; method.flags == 0 && f.takesSelf() {
				for a := range r.each(r.onlyKind(arguments{u, facts.ID(call.B)}.at(r, 0), instanceKind)) {
					if isStranger(r.classes[a.class()], f) {
						f.borrowers = append(f.borrowers, r.classes[a.class()])
					}
				}
			}
		}
	}
}

func takesNoInstance(c *class, name word) bool {
	return c.slotOf(name).flags&(facts.Static|facts.ClassMethod) != 0
}

// isStranger reports whether the self of a method is not known to be an instance of a class.
func isStranger(c *class, method *function) bool {
	owner := method.unit.classes[method.Class]
	return !c.derivesFrom(owner) && !owner.derivesFrom(c) && !slices.Contains(method.borrowers, c)
}
