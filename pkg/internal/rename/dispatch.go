package rename

import (
	"slices"

	"codemap/pkg/internal/python/syntax"
)

// checkDispatch applies the rules for a symbol whose name a framework uses outside the code: as a setting, a task or a command.
func (p *symbolPlanner) checkDispatch() {
	p.checkSetting()
	p.adviseOnTask()
	p.checkCommandName()
}

// importsAny reports whether the project imports one of some modules, or something in them.
func (p *planner) importsAny(modules []string) bool {
	return slices.ContainsFunc(modules, func(name string) bool {
		key, _ := p.view.Key(name)
		return key.ID >= 0 || p.view.Submodules(name) != nil
	})
}

// decoratorName returns the last name of a decorator, with or without parentheses.
func (d *document) decoratorName(decorator *syntax.Node) string {
	if decorator.Kind == syntax.Call {
		decorator = decorator.First
	}
	return d.syntax().Name(decorator)
}

// decoratorArgument returns an argument of a decorator, or nil.
func (d *document) decoratorArgument(decorator *syntax.Node, position int, keyword string) *syntax.Node {
	if decorator.Kind != syntax.Call {
		return nil
	}
	return d.syntax().Argument(decorator, position, keyword)
}
