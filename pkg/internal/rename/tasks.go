package rename

import (
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

const queuedKeepName = "the task's name changes: messages that are queued, and schedules in a database, keep the old one"

// taskDecorator returns the decorator that makes a function a task, or nil.
func (d *document) taskDecorator(def *syntax.Node) *syntax.Node {
	for decorator := range def.Children(syntax.Decorators) {
		if slices.ContainsFunc(frameworks.TaskDecorators, func(short string) bool { return pyname.Last(short) == d.decoratorName(decorator) }) {
			return decorator
		}
	}
	return nil
}

// changesTaskName reports whether a task is named after its place: by default, or by a string that the plan edits.
func (d *document) changesTaskName(decorator *syntax.Node) bool {
	name := d.decoratorArgument(decorator, frameworks.TaskName.Position, frameworks.TaskName.Keyword)
	return name == nil || slices.ContainsFunc(d.edits, func(e textEdit) bool { return int(name.Start) <= e.start && e.end <= int(name.End) })
}

func (p *symbolPlanner) adviseOnTask() {
	if !p.importsAny(frameworks.TaskPackages) {
		return
	}
	d := p.module(p.target.Module)
	for _, def := range p.definitions(d, p.target) {
		if decorator := d.taskDecorator(def.Node); decorator != nil && d.changesTaskName(decorator) {
			p.Advisories = append(p.Advisories, p.definedAt(p.target, queuedKeepName))
		}
	}
}

// renameTaskNames follows a module's tasks into the patterns that route them, such as "shop.tasks.*".
// The strings that name one task are dotted names, and are edited as such.
func (p *modulePlanner) renameTaskNames() {
	if !p.importsAny(frameworks.TaskPackages) {
		return
	}
	hasTasks := false
	for _, module := range p.moved(p.view) {
		d := p.module(module)
		d.syntax().Root.Walk(func(n *syntax.Node) bool {
			if decorator := d.taskDecorator(n); decorator != nil {
				if hasTasks = true; d.changesTaskName(decorator) {
					p.Advisories = append(p.Advisories, p.remark(d.path, d.lineOf(n.NameStart), queuedKeepName))
				}
			}
			return !n.Kind.IsExpression()
		})
	}
	if !hasTasks {
		return
	}
	for _, hit := range p.leftOver(p.Plan.Old, nil) {
		rest := strings.TrimLeftFunc(hit.After, func(r rune) bool { return r == '.' || pyname.IsNameRune(r) })
		if hit.Kind == mentions.String && strings.HasPrefix(hit.After, ".") && strings.HasPrefix(rest, "*") && !strings.HasSuffix(hit.Before, ".") {
			d := p.open(hit.Path)
			start := d.offset(hit.Line, hit.Column)
			p.addSite("string", d, start, start+len(p.Plan.Old), p.Plan.New)
		}
	}
	p.checkTaskDiscovery()
}

// checkTaskDiscovery refuses, until forced, to take tasks out of the module that a worker looks for.
func (p *modulePlanner) checkTaskDiscovery() {
	if path.Base(p.from) != frameworks.TasksModule {
		return
	}
	for _, d := range p.filesWith(frameworks.DiscoversTasks) {
		if !d.isPython {
			continue
		}
		for _, o := range d.occurrences(frameworks.DiscoversTasks) {
			p.stop("overrides_outside", foundByOldName, p.remark(d.path, d.lineOf(o.NameStart), "finds tasks in each package's module "+frameworks.TasksModule))
		}
	}
}
