package breakage

import (
	"math"
	"slices"
	"strings"

	"codemap/pkg/internal/python/syntax"
	"codemap/pkg/internal/view"
)

// loader imports the modules of one side on paper.
type loader struct {
	side *view.View
	// inCycle holds the modules that are followed. Any other loads in full, since it leads to none of these or none leads to it.
	inCycle map[int]bool
	parser  syntax.Parser
	scripts map[int]*script
}

func (l *loader) scriptOf(module int) *script {
	if l.scripts[module] == nil {
		l.scripts[module] = &script{isDynamic: true}
		if lines := l.side.File(module).Lines; lines != nil && !strings.HasSuffix(l.side.Path(module), ".pyi") {
			l.scripts[module] = newImporter(l.side, module, &code{Code: &view.Code{Tree: l.parser.Parse(lines.Source()), Lines: lines}}).script()
		}
	}
	return l.scripts[module]
}

// loading is one run of a program that imports one module.
type loading struct {
	*loader
	entry int
	// progress holds the number of steps that each module has finished, or loaded.
	progress map[int]int
	// starred holds how far the source of a star import was, by the importing module and the step, if it was still loading.
	starred map[[2]int]int
	stack   []int
	// isUnsure is set once a step that may not run has changed the order.
	isUnsure bool
	failure  *loadFailure
}

const loaded = math.MaxInt

// loadFailure is a line that needs a name before its module has bound it.
type loadFailure struct {
	module, line int
	holder       int
	name         string
	stack        []int
}

func (l *loader) run(entry int) *loading {
	r := &loading{loader: l, entry: entry, progress: map[int]int{}, starred: map[[2]int]int{}}
	r.load(entry)
	return r
}

func (r *loading) progressOf(module int) (steps int, hasStarted bool) {
	if !r.inCycle[module] {
		return loaded, true
	}
	steps, hasStarted = r.progress[module]
	return steps, hasStarted
}

// load imports a module after its packages, and reports whether that succeeds.
func (r *loading) load(module int) bool {
	if _, hasStarted := r.progress[module]; hasStarted || module < 0 {
		return true
	}
	if !r.load(parentOf(r.side, module)) {
		return false
	}
	if _, hasStarted := r.progressOf(module); hasStarted {
		return true
	}
	r.stack = append(r.stack, module)
	defer func() { r.stack = r.stack[:len(r.stack)-1] }()
	for position, next := range r.scriptOf(module).steps {
		r.progress[module] = position
		started := len(r.progress)
		succeeds := r.take(next, module, position)
		r.isUnsure = r.isUnsure || next.isConditional && (!succeeds || len(r.progress) > started) || next.isCaught && !succeeds
		if !succeeds && !next.isCaught {
			r.progress[module] = loaded // if an importer goes on, it does so without this module
			return false
		}
		r.failure = nil
	}
	r.progress[module] = loaded
	return true
}

func (r *loading) take(next step, module, position int) bool {
	if next.kind != reads && !r.load(next.module) {
		return false
	}
	if steps, _ := r.progressOf(next.module); next.kind == takesAll && steps != loaded {
		r.starred[[2]int{module, position}] = steps
	}
	holder := next.module
	for _, name := range next.names {
		steps, hasStarted := r.progressOf(holder)
		inner := submodule(r.side, holder, name)
		if !hasStarted || inner < 0 && steps == loaded && len(r.starred) == 0 || r.has(holder, name, steps, r.starred, 0) || r.has(holder, "__getattr__", steps, r.starred, 0) {
			return true
		}
		// A from-import finds a module that is still loading, but its package gets the attribute only afterwards.
		innerSteps, innerHasStarted := r.progressOf(inner)
		switch {
		case inner >= 0 && next.kind == takes:
			return r.load(inner)
		case inner >= 0 && innerSteps == loaded:
			holder = inner
			continue
		case inner >= 0 && !innerHasStarted, inner < 0 && !r.has(holder, name, loaded, nil, 0):
			return true // the order of loading is not what it lacks
		}
		r.isUnsure = r.isUnsure || r.scriptOf(holder).isDynamic || slices.ContainsFunc(r.scriptOf(holder).stars, func(at int) bool { return at < steps && r.scriptOf(holder).steps[at].module < 0 })
		r.failure = &loadFailure{module, next.line, holder, name, slices.Clone(r.stack)}
		return false
	}
	return true
}

// has reports whether a module has bound a name after some steps.
func (l *loader) has(module int, name string, steps int, starred map[[2]int]int, depth int) bool {
	const maxDepth = 6
	s := l.scriptOf(module)
	if after, isBound := s.boundAfter[name]; isBound && after <= steps {
		return true
	}
	return depth < maxDepth && !strings.HasPrefix(name, "__") && slices.ContainsFunc(s.stars, func(at int) bool {
		reached, wasLoading := starred[[2]int{module, at}]
		if !wasLoading {
			reached = loaded
		}
		return at < steps && s.steps[at].module >= 0 && l.has(s.steps[at].module, name, reached, starred, depth+1)
	})
}
