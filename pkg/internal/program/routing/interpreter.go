package routing

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/syntax"
)

// The bounds on the work. Steps are allowed for each line of the project, so time stays linear.
const (
	baseSteps    = 1_000_000
	stepsPerLine = 20
	maxDepth     = 400
)

// interpreter holds the state of one call of Find.
type interpreter struct {
	program *imports.Program
	modules []*module // by id; nil until one is needed
	parser  syntax.Parser

	at place // the statement that is running
	// doubt counts the undecided conditions around it.
	doubt        int
	depth, steps int
	// exhaustedAt is where the steps ran out.
	exhaustedAt place

	called     map[place]bool
	registered map[registryKey][]value
	marks      map[*function]*dict // the attributes that code sets on functions
	// ruledOut holds the statements of branches that are known not to run.
	ruledOut map[*syntax.Node]*module

	entries  int // how many have been made
	handlers map[value]*description
	routers  []*instance
	django   djangoState

	// listed holds the declarations that are accounted for.
	listed map[place]bool
	seen   map[index.RouteKey]bool
	mounts map[string][]string // by app: the regular expressions of the mounts so far
	routes []index.Route
	gaps   []index.RouteGap
}

// spend counts some steps, and reports whether there were that many left.
func (in *interpreter) spend(steps int) bool {
	if in.steps -= steps; in.steps < 0 && in.exhaustedAt.module == nil {
		in.exhaustedAt = in.at
	}
	return in.steps >= 0
}

// enter starts a step that may lead to others. If it reports true, leave must follow.
func (in *interpreter) enter() bool {
	if in.depth >= maxDepth || !in.spend(1) {
		return false
	}
	in.depth++
	return true
}

func (in *interpreter) leave() { in.depth-- }
