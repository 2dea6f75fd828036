package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// task is what a function's decorator makes of it. The zero value is for a function that is no task.
type task struct {
	decorator source
	supplied  int // how many parameters the queue fills by itself
}

func (t task) exists() bool { return t.decorator.unit != nil }

// importsTasks also finds "from django import tasks".
func (r *resolver) importsTasks() bool {
	return r.importsAny(frameworks.TaskPackages...) || slices.ContainsFunc(r.units, func(u *unit) bool {
		return slices.ContainsFunc(u.Facts.Imports, func(i facts.Import) bool {
			return i.Name == frameworks.TasksModule && slices.Contains(frameworks.TaskPackages, i.Module+"."+i.Name)
		})
	})
}

// makesTask reports whether a decorator is a queue's. An app often comes from a factory, so any method of the name counts that is not the project's.
func (r *resolver) makesTask(decorator source) bool {
	_, name := decorator.method()
	return name == frameworks.TaskMethod && !r.traits[r.valueAt(decorator.callee())].hasProjectAtom || r.means(decorator.callee(), frameworks.TaskDecorators...)
}

func (r *resolver) taskOf(f *function) (made task) {
	if f.Decorators == facts.Nothing || !r.dispatch.hasTasks {
		return made
	}
	for decorator := range f.decorators() {
		if !r.makesTask(decorator) {
			continue
		}
		if slices.ContainsFunc(frameworks.TaskContext, func(a frameworks.Argument) bool { return decorator.argument(a).id > facts.NoneValue }) {
			return task{decorator, 1}
		}
		return task{decorator, 0}
	}
	return made
}

// addTaskHints passes the arguments of task.delay(...) to the task's parameters.
func (r *resolver) addTaskHints(u *unit, call facts.Expr) {
	callee := u.code.Exprs[call.A]
	if callee.Op != facts.OpAttribute || !r.dispatch.hasTasks {
		return
	}
	at := slices.IndexFunc(frameworks.TaskCalls, func(method frameworks.TaskCall) bool { return method.Name == u.code.Words[callee.B] })
	if at < 0 {
		return
	}
	method := &frameworks.TaskCalls[at]
	given := arguments{u, facts.ID(call.B)}
	if !method.PassesOn {
		tuple := u.code.Exprs[u.code.Argument(given.list, method.Tuple.Position, facts.Word(max(slices.Index(u.code.Words, method.Tuple.Keyword), 0)))]
		if !method.Tuple.Exists() || tuple.Op != facts.OpTuple {
			return
		}
		given.list = facts.ID(tuple.A)
	}
	for a := range r.each(r.onlyKind(r.valueAt(withoutTaskOptions(source{unit: u, id: facts.ID(callee.A)})), functionKind)) {
		if f := r.functions[a.function()]; r.taskOf(f).exists() {
			r.addHints(f, r.taskOf(f).supplied, given)
		}
	}
}

// withoutTaskOptions returns the task of task.using(priority=1).
func withoutTaskOptions(s source) source {
	for object, name := s.method(); s.isCall() && name == frameworks.TaskOptions; object, name = s.method() {
		s = object
	}
	return s
}

// findTaskCalls leads from the lines that queue a task, by a method or by its name, to the task.
func (e *emitter) findTaskCalls(u *unit) {
	if !e.dispatch.hasTasks {
		return
	}
	var methods []string
	for _, method := range frameworks.TaskCalls {
		methods = append(methods, method.Name)
	}
	for call := range u.callsNamed(methods...) {
		if object, name := call.method(); name != "" {
			e.addFrameworkCall(call.site, e.tasksAmong(withoutTaskOptions(object)))
		}
	}
	// A method that is not called here is passed on, as in on_commit(task.delay).
	for use := range u.usesNamed(methods...) {
		if attribute := (source{unit: use.unit, id: use.Expr}); use.Role() == facts.Passes && attribute.expr().Op == facts.OpAttribute {
			object, _ := attribute.method()
			e.addDispatch(use.site, 0, e.tasksAmong(withoutTaskOptions(object)))
		}
	}
	e.findTaskNames(u)
}

// tasksAmong returns the functions that run if an object is queued.
func (e *emitter) tasksAmong(object source) (found refs) {
	ofValue := func(v value, isMade bool) {
		for a := range e.each(v) {
			switch {
			case a.kind == functionKind:
				// A decorator of the project's own may well make a task.
				if f := e.functions[a.function()]; isMade || f.Flags&facts.Wrapped != 0 {
					found = e.bothRefs(found, e.relabeled(e.ownRef(f.unit, f.Symbol), frameworkHow(isMade || e.taskOf(f).exists())))
				}
			case (a.kind == instanceKind || a.kind == classKind) && e.extendsAny(e.classes[a.class()], frameworks.TaskClasses):
				found = e.bothRefs(found, e.relabeled(e.symbolsOnly(e.attribute(e.one(a), e.intern(frameworks.TaskBody)).refs), facts.ByFramework))
			}
		}
	}
	if ofValue(e.valueAt(object), false); found != 0 {
		return found
	}
	if expr := object.expr(); expr.Op == facts.OpParam { // the self of a bound task
		if f := &object.unit.functions[expr.A]; expr.B == f.Params.Start && e.taskOf(f).supplied == 1 {
			ofValue(e.functionValue(f), true)
		}
	}
	for _, made := range e.sourcesOf(object) {
		if _, name := made.method(); made.isCall() && (name == frameworks.RegistersTask || e.makesTask(made) || e.makesTask(made.callee())) {
			ofValue(e.valueAt(made.argument(frameworks.Argument{})), true)
		} else if inner := withoutTaskOptions(made); inner != made {
			ofValue(e.valueAt(inner), false)
		}
	}
	return found
}

// taskNames finds the strings that name tasks.
type taskNames struct {
	*emitter
	seen map[placedText]bool
}

// findTasks lists a module's tasks under the names that messages give them.
func (e *emitter) findTasks(u *unit) {
	for f := range u.eachFunction {
		if !e.taskOf(f).exists() {
			continue
		}
		add := func(name string) {
			e.raise(hasTasksKey.only())
			e.contribute(taskNamesKey.only(), name)
			e.contributeRefs(taskKey.ofText(name), e.relabeled(e.ownRef(u, f.Symbol), facts.ByFramework))
		}
		given := e.taskOf(f).decorator.argument(frameworks.TaskName)
		texts, _ := textsOf(e.sourcesOf(given))
		for _, text := range texts {
			add(text.Value)
		}
		if given.id <= facts.NoneValue {
			add(u.Name + "." + u.code.Words[f.Word])
		}
	}
}

func (r *resolver) tasksNamed(name string) refs { return r.contributedRefs(taskKey.ofText(name)) }

func (e *emitter) findTaskNames(u *unit) {
	n := taskNames{e, map[placedText]bool{}}
	if !e.isRaised(hasTasksKey.only()) {
		return
	}
	for _, sender := range frameworks.TaskSenders {
		for call := range u.callsNamed(sender.Name) {
			texts, _ := textsOf(e.sourcesOf(call.argument(sender.Task)))
			for _, text := range texts {
				e.addFrameworkCall(call.site, n.tasksNamed(text.Value))
			}
		}
	}
	for use := range u.usesNamed(frameworks.TaskMethod) {
		if keyword := use.unit.code.Exprs[use.Expr]; keyword.Op == facts.OpField {
			n.addNamed(e.sourcesOf(source{unit: use.unit, id: facts.ID(keyword.A)}.argument(frameworks.Argument{Position: -1, Keyword: frameworks.TaskMethod})), false)
		}
	}
	for id, expr := range u.code.Exprs {
		if expr.Op == facts.OpDict {
			n.addTable(source{unit: u, id: facts.ID(id)})
		}
	}
}

// addTable handles an entry of a schedule, and a table of routes:
//
//	{"task": "shop.tasks.ship", "schedule": 60}
//	{"shop.tasks.*": {"queue": "slow"}}
func (n *taskNames) addTable(table source) {
	keys := n.keysOf(table)
	texts, _ := textsOf(keys)
	if slices.ContainsFunc(texts, func(key placedText) bool { return key.Value == frameworks.TaskMethod }) {
		n.addNamed(n.sourcesOf(table.part(table.expr().B)), false)
	}
	n.addNamed(keys, true)
}

// addNamed adds a call for each string that is a task's name. A key must have a dot, since any table may have a plain word.
func (n *taskNames) addNamed(sources []source, areKeys bool) {
	texts, _ := textsOf(sources)
	for _, text := range texts {
		if n.seen[text] || areKeys && !strings.Contains(text.Value, ".") {
			continue
		}
		found := n.tasksNamed(text.Value)
		if areKeys && strings.HasSuffix(text.Value, "*") {
			for _, name := range n.contributed(taskNamesKey.only()) {
				if fits, _ := path.Match(text.Value, name); fits {
					found = n.bothRefs(found, n.tasksNamed(name))
				}
			}
		}
		if found != 0 {
			n.seen[text] = true
			n.addFrameworkCall(text.site(facts.Calls), found)
		}
	}
}
