package libraries

import (
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// helperUses is what the functions and classes that a class hands self to may do with it:
//
//	def run(self): finish(self)
//	def finish(job): job.close()
type helperUses struct {
	// reads has the attributes that they read, each with the name of one that does.
	reads map[string]string
	// keepers are the classes that are made with it, and so may use it in any method.
	keepers []*Class
}

// maxHandOns bounds the calls through which self is followed.
const maxHandOns = 3

func (c *Class) helperUses() *helperUses {
	if c.helpers == nil {
		c.helpers = &helperUses{reads: map[string]string{}}
		c.helpers.follow(c.File, func(e facts.Expr) bool {
			f := c.File.Code.Functions[e.A]
			return int(f.Class) == c.position && e.B == f.Params.Start && f.Flags&facts.Static == 0
		}, maxHandOns)
	}
	return c.helpers
}

// follow looks at the calls in a file that are given one of some parameters.
func (h *helperUses) follow(f *File, isFollowed func(param facts.Expr) bool, depth int) {
	for _, call := range f.Code.Exprs {
		if call.Op != facts.OpCall {
			continue
		}
		position := 0
		for id := range f.Code.Items(facts.ID(call.B)) {
			argument, keyword := f.Code.Exprs[id], ""
			if argument.Op == facts.OpKeyword {
				argument, keyword = f.Code.Exprs[argument.B], f.Code.Words[argument.A]
			}
			if argument.Op == facts.OpParam && isFollowed(argument) {
				for _, callee := range f.Named(facts.ID(call.A)) {
					h.enter(callee, position, keyword, depth)
				}
			}
			position++
		}
	}
}

func (h *helperUses) enter(callee Definition, position int, keyword string, depth int) {
	if callee.Kind == IsClass && !slices.Contains(h.keepers, callee.Class) {
		h.keepers = append(h.keepers, callee.Class)
	}
	if callee.Kind != IsFunction {
		return
	}
	code := callee.File.Code
	params := code.Functions[code.Exprs[callee.Value].A].Params
	if keyword != "" {
		position = slices.IndexFunc(code.Params[params.Start:params.End], func(p facts.Param) bool { return code.Words[p.Word] == keyword })
	}
	if position < 0 || params.Start+uint32(position) >= params.End {
		return
	}
	isGiven := func(e facts.Expr) bool { return e.Op == facts.OpParam && e.B == params.Start+uint32(position) }
	for _, e := range code.Exprs {
		if e.Op == facts.OpAttribute && isGiven(code.Exprs[e.A]) && h.reads[code.Words[e.B]] == "" {
			h.reads[code.Words[e.B]] = callee.Name
		}
	}
	if depth > 1 {
		h.follow(callee.File, isGiven, depth-1)
	}
}

// useByHelper finds a function or class that is handed self, and uses the member. For the known frameworks, the distribution's words are enough.
func (c *Class) useByHelper(m Member) string {
	if _, isKnown := frameworks.DispatchedNames(c.File.Module.Name); isKnown {
		return ""
	}
	helpers := c.helperUses()
	if function := helpers.reads[m.Name]; function != "" {
		return function + " is given the object, and uses a member of this name"
	}
	for _, keeper := range helpers.keepers {
		own := keeper.habits()
		if own.readsOfKept[m.Name] || own.dispatchesOnKept && m.Name[0] != '_' {
			return keeper.QName() + " is given the object, and may use a member of this name"
		}
	}
	return ""
}
