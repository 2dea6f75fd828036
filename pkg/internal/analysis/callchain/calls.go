package callchain

import (
	"slices"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// call is a way from one function to another, with the syntax at its first step. code is nil if the file cannot be read.
type call struct {
	steps     []Step
	extraCost int
	code      *view.Code
	path      []*syntax.Node
}

// callsOf returns the ways out of a function that lead towards the goal.
func (g *graph) callsOf(function index.SymbolID) []call {
	calls, isKnown := g.calls[function]
	if isKnown {
		return calls
	}
	code := g.Code(function.Module)
	for _, site := range g.sitesIn(function) {
		guess, isWorthIt := g.costOfGuess(site)
		if !isWorthIt {
			continue
		}
		c := call{code: code}
		if code != nil {
			c.path = code.PathAt(site.Line, site.Column)
		}
		if c.steps = g.stepsAt(function, site, c); c.steps == nil {
			continue
		}
		if runs, isSure := c.runsWithFunction(); !runs {
			continue
		} else if !isSure && c.steps[0].Weak != Possible {
			c.steps[0].Weak = Deferred
		}
		last, target := &c.steps[len(c.steps)-1], site.Target.SymbolID
		c.extraCost = costOfDoubt(site) + guess
		switch entity := g.Summary(target.Module).Entity; {
		case target == g.To || entity == g.Summary(function.Module).Entity:
		case entity == "test" && last.Weak != Possible:
			last.Weak = InTest
		case entity != "pkg":
			c.extraCost += exampleCost
		}
		calls = append(calls, c)
	}
	g.calls[function] = calls
	return calls
}

// costOfDoubt is added for calls that are resolved, and still less often made: an operator, or a call on a receiver that may also be something unknown.
func costOfDoubt(site view.Site) (cost int) {
	if site.Role == facts.CallsImplicitly {
		cost += plainCost
	}
	if site.Group.Namesakes != 0 {
		cost += plainCost / 2
	}
	return cost
}

// stepsAt returns how a site runs its target, or nil if it only stores it or runs it for other callers.
func (g *graph) stepsAt(function index.SymbolID, site view.Site, c call) []Step {
	step := Step{function, site, weaknessOf(site)}
	switch {
	case site.Target.How == facts.ByFramework:
	case site.IsPassed() && step.Weak == Possible:
		return nil
	case site.IsPassed():
		if steps, _ := g.throughHelper(function, site, c); steps != nil || !c.isGivenToCaller() {
			return steps
		}
		step.Weak = Passed
	case site.Role != facts.Reflects:
	case c.isInString():
		if steps, hasHelper := g.throughHelper(function, site, c); hasHelper {
			return steps
		}
	case !g.runsWhatItGets(site):
		return nil
	case site.Target.How == facts.ByString && g.isNamedOnlyByCallers(function, site):
		if step.Weak = Computed; function != g.From {
			return nil
		}
	}
	return []Step{step}
}

// runsWhatItGets reports whether a getattr runs its target. It runs a property, and a function if the result is called or returned.
func (g *graph) runsWhatItGets(site view.Site) bool {
	code := g.Code(site.Owner.Module)
	if site.Role != facts.Reflects || site.Target.Kind != index.FunctionTarget && site.Target.Kind != index.ClassTarget || code == nil {
		return true
	}
	path := code.PathAt(site.Line, site.Column)
	at := view.Innermost(path, func(n *syntax.Node) bool { return n.Is(syntax.Call) })
	if at < 0 || !code.IsName(path[at].First, "getattr") { // a framework's lookup by name, as of a route
		return true
	}
	for path[at-1].Is(syntax.BoolOp) || path[at-1].Is(syntax.IfExp) {
		at--
	}
	parent := path[at-1]
	if path[at].Field == syntax.Func || parent.Is(syntax.Return) {
		return true
	}
	if !parent.Is(syntax.Assign) && !parent.Is(syntax.AnnAssign) && !parent.Is(syntax.NamedExpr) {
		return false
	}
	isCalled, variable := false, code.Dotted(parent.First)
	path[max(slices.IndexFunc(path, (*syntax.Node).IsFunction), 0)].Walk(func(n *syntax.Node) bool {
		isCalled = isCalled || (n.Is(syntax.Call) || n.Is(syntax.Return)) && variable != "" && code.Dotted(n.First) == variable
		return !isCalled
	})
	return isCalled
}

func weaknessOf(site view.Site) Weakness {
	others := 0
	for target := range site.Group.OwnTargets {
		if target.How == site.Target.How && target.Kind != index.VariableTarget && target.SymbolID != site.Target.SymbolID {
			others++
		}
	}
	switch how := site.Target.How; {
	case how == facts.Possibly:
		return Possible
	case how == facts.ByPattern:
		return Computed
	case how == facts.ByOverride, how == facts.ByString && others > 0:
		return Override
	case (how == facts.ByValue || how == facts.ByType) && others > 0 && site.Target.Kind != index.VariableTarget:
		return Value
	}
	return ""
}

// throughHelper returns the two steps of a call that hands a function, or its name, to the code that runs it:
//
//	def call_hook(name): getattr(hooks, name)()
//	call_hook("save")  # reaches hooks.save, and none of the names that other callers give
//
// There are no steps if the helper gets the function and does not run it.
func (g *graph) throughHelper(function index.SymbolID, site view.Site, c call) (_ []Step, hasHelper bool) {
	outer := c.enclosingCall()
	if outer == nil {
		return nil, false
	}
	line, column := c.code.PlaceOf(outer.First)
	for _, toHelper := range g.sitesIn(function) {
		if toHelper.Line != line || toHelper.Column != column || !toHelper.Target.How.IsResolved() {
			continue
		}
		helper := toHelper.Target.SymbolID
		for _, inner := range g.sitesIn(helper) {
			isIndirect := slices.Contains([]facts.How{facts.ByValue, facts.ByString, facts.ByConstructor}, inner.Target.How)
			if !isIndirect || inner.Target.SymbolID != site.Target.SymbolID || inner.IsPassed() {
				continue
			}
			if hasHelper = true; g.runsWhatItGets(inner) {
				return []Step{{function, toHelper, weaknessOf(toHelper)}, {helper, inner, g.weaknessIfRelayed(site)}}, true
			}
		}
	}
	return nil, hasHelper
}

// weaknessIfRelayed judges a function that is handed on by what the caller wrote. A string reaches every override of the name.
func (g *graph) weaknessIfRelayed(site view.Site) Weakness {
	for other := range site.Group.OwnTargets {
		if site.Target.How == facts.ByOverride || other.How == facts.ByString && slices.Contains(g.Usage(site.Target.SymbolID).Parents, other.SymbolID) {
			return Override
		}
	}
	return ""
}

// isNamedOnlyByCallers reports whether a getattr reaches its target only by a string that some caller gives.
func (g *graph) isNamedOnlyByCallers(function index.SymbolID, site view.Site) bool {
	// A string that is given to a helper is a site twice: as a name, and as the call.
	roles := map[[3]int][]facts.Role{}
	for _, other := range g.SitesOf(site.Target.SymbolID) {
		if at := [3]int{other.Owner.Module, other.Line, other.Column}; other.Target.How == facts.ByString {
			roles[at] = append(roles[at], other.Role)
		}
	}
	isGiven := false
	for at, here := range roles {
		isName, isCall := slices.Contains(here, facts.NamesInString), slices.Contains(here, facts.Reflects)
		if isName && !isCall && at[0] == function.Module {
			return false
		}
		isGiven = isGiven || isName && isCall
	}
	return isGiven
}

func (c call) isInString() bool {
	return view.Innermost(c.path, (*syntax.Node).IsString) >= 0
}

// enclosingCall returns the call that has the site as an argument, or nil.
func (c call) enclosingCall() *syntax.Node {
	at := len(c.path) - 1
	if at > 0 && c.path[at].Is(syntax.Text) {
		at--
	}
	if at > 0 && c.path[at-1].Is(syntax.Keyword) {
		at--
	}
	if at < 1 || !c.path[at-1].Is(syntax.Call) || c.path[at].Field == syntax.Func {
		return nil
	}
	return c.path[at-1]
}

// isGivenToCaller reports whether the site is an argument of a function that is known to call it, such as map.
func (c call) isGivenToCaller() bool {
	outer := c.enclosingCall()
	return outer != nil && frameworks.CallsItsArgument(c.code.Name(outer.First))
}
