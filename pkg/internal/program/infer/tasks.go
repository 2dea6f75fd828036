package infer

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// tasks holds the functions that a task queue runs. The fields are set at first need, and stay nil in a project without a queue.
type tasks struct {
	isPrepared bool
	byFunction map[*function]task
	all        []*function
	calls      map[word]*frameworks.TaskCall
}

// task is what a function's decorator makes of it. The zero value is for a function that is no task.
type task struct {
	decorator source
	supplied  int // how many parameters the queue fills by itself
}

func (t task) exists() bool { return t.decorator.unit != nil }

func (r *resolver) knownTasks() *tasks {
	if t := &r.dispatch.tasks; !t.isPrepared {
		if t.isPrepared = true; r.importsTasks() {
			r.prepareTasks()
		}
	}
	return &r.dispatch.tasks
}

// importsTasks also finds "from django import tasks".
func (r *resolver) importsTasks() bool {
	return r.importsAny(frameworks.TaskPackages...) || slices.ContainsFunc(r.units, func(u *unit) bool {
		return slices.ContainsFunc(u.Facts.Imports, func(i facts.Import) bool {
			return i.Name == frameworks.TasksModule && slices.Contains(frameworks.TaskPackages, i.Module+"."+i.Name)
		})
	})
}

func (r *resolver) prepareTasks() {
	t := &r.dispatch.tasks
	t.byFunction, t.calls = map[*function]task{}, map[word]*frameworks.TaskCall{}
	for i := range frameworks.TaskCalls {
		t.calls[r.intern(frameworks.TaskCalls[i].Name)] = &frameworks.TaskCalls[i]
	}
	for _, f := range r.functions {
		for decorator := range f.decorators() {
			if !r.makesTask(decorator) {
				continue
			}
			made := task{decorator: decorator}
			if slices.ContainsFunc(frameworks.TaskContext, func(a frameworks.Argument) bool { return decorator.argument(a).id > facts.NoneValue }) {
				made.supplied = 1
			}
			t.byFunction[f], t.all = made, append(t.all, f)
			break
		}
	}
}

// makesTask reports whether a decorator is a queue's. An app often comes from a factory, so any method of the name counts that is not the project's.
func (r *resolver) makesTask(decorator source) bool {
	_, name := decorator.method()
	return name == frameworks.TaskMethod && !r.traits[r.valueAt(decorator.callee())].hasProjectAtom || r.means(decorator.callee(), frameworks.TaskDecorators...)
}

func (r *resolver) taskOf(f *function) task {
	if f.Decorators == facts.Nothing {
		return task{}
	}
	return r.knownTasks().byFunction[f]
}

// addTaskHints passes the arguments of task.delay(...) to the task's parameters.
func (r *resolver) addTaskHints(u *unit, call facts.Expr) (changed bool) {
	callee := u.code.Exprs[call.A]
	if callee.Op != facts.OpAttribute || r.knownTasks().calls == nil {
		return false
	}
	method := r.dispatch.tasks.calls[u.words[callee.B]]
	if method == nil {
		return false
	}
	given := arguments{u, facts.ID(call.B)}
	if !method.PassesOn {
		tuple := u.code.Exprs[u.code.Argument(given.list, method.Tuple.Position, facts.Word(max(slices.Index(u.code.Words, method.Tuple.Keyword), 0)))]
		if !method.Tuple.Exists() || tuple.Op != facts.OpTuple {
			return false
		}
		given.list = facts.ID(tuple.A)
	}
	for a := range r.each(r.onlyKind(r.valueAt(withoutTaskOptions(source{unit: u, id: facts.ID(callee.A)})), functionKind)) {
		if f := r.functions[a.function()]; r.taskOf(f).exists() {
			changed = r.addHints(f, r.taskOf(f).supplied, given) || changed
		}
	}
	return changed
}

// withoutTaskOptions returns the task of task.using(priority=1).
func withoutTaskOptions(s source) source {
	for object, name := s.method(); s.isCall() && name == frameworks.TaskOptions; object, name = s.method() {
		s = object
	}
	return s
}

// findTaskCalls leads from the lines that queue a task, by a method or by its name, to the task.
func (e *emitter) findTaskCalls() {
	if e.knownTasks().calls == nil {
		return
	}
	var methods []string
	for _, method := range frameworks.TaskCalls {
		methods = append(methods, method.Name)
	}
	for call := range e.callsNamed(methods...) {
		if object, name := call.method(); name != "" {
			e.addFrameworkCall(call.site, e.tasksAmong(withoutTaskOptions(object)))
		}
	}
	// A method that is not called here is passed on, as in on_commit(task.delay).
	for use := range e.usesNamed(methods...) {
		if attribute := (source{unit: use.unit, id: use.Expr}); use.Role() == facts.Passes && attribute.expr().Op == facts.OpAttribute {
			object, _ := attribute.method()
			e.addDispatch(use.site, 0, e.tasksAmong(withoutTaskOptions(object)))
		}
	}
	e.findTaskNames()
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

// taskNames holds the tasks under the names that messages give them.
type taskNames struct {
	*emitter
	byName map[string]refs
	names  []string
	seen   map[placedText]bool
}

func (e *emitter) findTaskNames() {
	n := taskNames{emitter: e, byName: map[string]refs{}, seen: map[placedText]bool{}}
	for _, f := range e.dispatch.tasks.all {
		given := e.taskOf(f).decorator.argument(frameworks.TaskName)
		texts, _ := textsOf(e.sourcesOf(given))
		for _, text := range texts {
			n.add(text.Value, f)
		}
		if given.id <= facts.NoneValue {
			n.add(f.unit.Name+"."+f.unit.code.Words[f.Word], f)
		}
	}
	if n.names == nil {
		return
	}
	for _, sender := range frameworks.TaskSenders {
		for call := range e.callsNamed(sender.Name) {
			texts, _ := textsOf(e.sourcesOf(call.argument(sender.Task)))
			for _, text := range texts {
				e.addFrameworkCall(call.site, n.byName[text.Value])
			}
		}
	}
	for use := range e.usesNamed(frameworks.TaskMethod) {
		if keyword := use.unit.code.Exprs[use.Expr]; keyword.Op == facts.OpField {
			n.addNamed(e.sourcesOf(source{unit: use.unit, id: facts.ID(keyword.A)}.argument(frameworks.Argument{Position: -1, Keyword: frameworks.TaskMethod})), false)
		}
	}
	for _, u := range e.units {
		for id, expr := range u.code.Exprs {
			if expr.Op == facts.OpDict {
				n.addTable(source{unit: u, id: facts.ID(id)})
			}
		}
	}
}

func (n *taskNames) add(name string, f *function) {
	if _, isKnown := n.byName[name]; !isKnown {
		n.names = append(n.names, name)
	}
	n.byName[name] = n.bothRefs(n.byName[name], n.relabeled(n.ownRef(f.unit, f.Symbol), facts.ByFramework))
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
		found := n.byName[text.Value]
		if areKeys && strings.HasSuffix(text.Value, "*") {
			for _, name := range n.names {
				if fits, _ := path.Match(text.Value, name); fits {
					found = n.bothRefs(found, n.byName[name])
				}
			}
		}
		if found != 0 {
			n.seen[text] = true
			n.addFrameworkCall(text.site(facts.Calls), found)
		}
	}
}
