package reach

import (
	"iter"
	"slices"

	"codemap/pkg/internal/python/facts"
)

// users yields the nodes that may run or read a symbol. It leaves out those that have a framework run it, since the framework may
// do so for others too.
func (p *Project) users(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		usersIn := func(group int) bool {
			for use := range p.Group(group).Uses {
				if MayRun(use.Role) && !yield(p.SourceOf(&use)) {
					return false
				}
			}
			return true
		}
		for _, reach := range p.Symbol(n).OwnReaches {
			if reach.How != facts.Escaping && reach.How != facts.ByFramework && !usersIn(int(reach.Number)) {
				return
			}
		}
		for _, list := range p.Symbol(n).Namesakes {
			if list.How != facts.Escaping && slices.ContainsFunc(p.Reader.Namesakes(int(list.Number)).Groups, func(group int) bool { return !usersIn(group) }) {
				return
			}
		}
	}
}

// IsUsed reports whether a symbol has a user that passes a test. A nil test passes every user.
func (p *Project) IsUsed(n Node, by func(user *Symbol) bool) bool {
	for user := range p.users(n) {
		if by == nil || by(p.Symbol(user)) {
			return true
		}
	}
	return false
}

// MayRun reports whether a use in this role may run or read its target, and does not merely name it.
func MayRun(role facts.Role) bool {
	switch role {
	case facts.Defines, facts.Imports, facts.Exported, facts.Annotates, facts.Mocks, facts.Inspects:
		return false
	}
	return true
}

// ExposedMembers returns the public members of a class that configuration names, since whatever reads that may use any of them.
func (p *Project) ExposedMembers(class Node) (members []Node) {
	if !p.IsConfigured(class) {
		return nil
	}
	for _, member := range p.Attributes(class) {
		if IsPublic(member.Name) {
			members = append(members, member.Target)
		}
	}
	return members
}
