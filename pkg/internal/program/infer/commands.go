package infer

import (
	"maps"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
)

// commandFinder builds the tree of a command line's groups and commands, and leads from the lines that run one to its functions.
type commandFinder struct {
	*emitter
	commandTree
}

type commandTree struct {
	byFunction map[*function]*command
	byApp      map[source]*command
	all        []*command
}

func (e *emitter) newCommandFinder() *commandFinder {
	return &commandFinder{e, commandTree{byFunction: map[*function]*command{}, byApp: map[source]*command{}}}
}

// command is a decorated function, or an object that holds commands.
type command struct {
	function *function // nil for an app
	names    []string
	// callbacks run whenever it does.
	callbacks refs
	children  []subcommand
}

type subcommand struct {
	*command
	names []string // under which its group has it
}

// addModule adds the commands that a module makes, or puts into groups.
func (c *commandFinder) addModule(u *unit) {
	for f := range u.eachFunction {
		for decorator := range f.decorators() {
			c.decorate(f, decorator)
		}
	}
	for call := range u.allCalls() {
		c.register(call.source)
	}
}

func (e *emitter) findCommands(u *unit) {
	if !e.importsAny(frameworks.CommandPackages...) {
		return
	}
	c := e.newCommandFinder()
	if c.addModule(u); c.all != nil || len(c.byApp) > 0 {
		e.enlist(commandModulesKey)
	}
}

// withAllCommands returns a finder that has the commands of all modules. What it adds to those is its own.
func (e *emitter) withAllCommands() *commandFinder {
	tree := e.commands.get(&e.tracker, func() commandTree {
		c := e.newCommandFinder()
		for _, u := range e.enlisted(commandModulesKey) {
			c.addModule(u)
		}
		return c.commandTree
	})
	return &commandFinder{e, commandTree{maps.Clone(tree.byFunction), maps.Clone(tree.byApp), slices.Clip(tree.all)}}
}

func (e *emitter) findCommandCalls(u *unit) {
	if !e.importsAny(frameworks.CommandPackages...) {
		return
	}
	// Most modules neither make nor run a command, and should not depend on those that do.
	c, invokes := e.newCommandFinder(), false
	c.addModule(u)
	for call := range u.allCalls() {
		_, name := call.method()
		invokes = c.runAt(call) != 0 || invokes || slices.Contains(frameworks.CommandInvokers, name)
	}
	if !invokes && c.all == nil && len(c.byApp) == 0 {
		return
	}
	c = e.withAllCommands()
	for f := range u.eachFunction {
		c.addCallbackCalls(f)
	}
	for _, each := range c.all {
		if each.function.unit == u || !slices.ContainsFunc(slices.Collect(each.function.decorators()), c.makesCommand) {
			c.addGroupCalls(each)
		}
	}
	for call := range u.allCalls() {
		c.addFrameworkCall(call.site, c.runAt(call))
	}
}

// commandOf returns the command that a function's decorators make of it, or nil.
func (c *commandFinder) commandOf(f *function) *command {
	if found, isKnown := c.byFunction[f]; isKnown {
		return found
	}
	c.byFunction[f] = nil // a decorator may lead back to the function
	for decorator := range f.decorators() {
		if c.makesCommand(decorator) {
			return c.newCommand(f, decorator)
		}
	}
	return nil
}

func (c *commandFinder) newCommand(f *function, decorator source) *command {
	made := &command{function: f, names: c.namesGiven(decorator.argument(frameworks.CommandName), frameworks.CommandNames(f.unit.code.Words[f.Word]))}
	c.byFunction[f], c.all = made, append(c.all, made)
	return made
}

// namesGiven returns the names that an argument gives, or others if it is absent. nil stands for a name that is not known.
func (c *commandFinder) namesGiven(given source, otherwise []string) (names []string) {
	if given.isAbsent() {
		return otherwise
	}
	texts, _ := textsOf(c.sourcesOf(given))
	for _, text := range texts {
		names = append(names, text.Value)
	}
	return names
}

func (c *commandFinder) makesCommand(decorator source) bool {
	object, name := decorator.method()
	if name == frameworks.MakesCommand || name == frameworks.MakesGroup {
		if c.commandsAmong(object) != nil {
			return true
		}
	}
	return slices.ContainsFunc(c.libraryNames(decorator.callee()), frameworks.IsCommandDecorator)
}

// commandsAmong returns the commands, groups and apps that an expression may be.
func (c *commandFinder) commandsAmong(s source) (found []*command) {
	for a := range c.each(c.onlyKind(c.valueAt(s), functionKind)) {
		if made := c.commandOf(c.functions[a.function()]); made != nil {
			found = append(found, made)
		}
	}
	if found != nil {
		return found
	}
	for _, made := range c.sourcesOf(s) {
		if c.isCallOf(made, frameworks.CommandApps...) {
			found = append(found, c.app(made))
		}
	}
	return found
}

func (c *commandFinder) app(made source) *command {
	if c.byApp[made] == nil {
		app := &command{names: c.namesGiven(made.argument(frameworks.CommandName), nil)}
		c.byApp[made], app.callbacks = app, c.runBy(c.valueAt(made.argument(frameworks.CommandCallback)), facts.ByFramework)
		c.addHeld(app, made)
	}
	return c.byApp[made]
}

// addHeld handles Group(commands=[a, b]).
func (c *commandFinder) addHeld(group *command, call source) {
	for _, item := range c.itemsOf(call.argument(frameworks.HeldCommands)) {
		for _, child := range c.commandsAmong(item) {
			group.children = append(group.children, subcommand{child, child.names})
		}
	}
}

// decorate records what one decorator says of a function: its group, or a callback.
func (c *commandFinder) decorate(f *function, decorator source) {
	object, name := decorator.method()
	if slices.Contains(frameworks.CommandCallbacks, name) {
		for _, group := range c.commandsAmong(object) {
			group.callbacks = c.bothRefs(group.callbacks, c.relabeled(c.ownRef(f.unit, f.Symbol), facts.ByFramework))
		}
		return
	}
	made := c.commandOf(f)
	if made == nil {
		return
	}
	c.addHeld(made, decorator)
	c.join(made, decorator)
}

// addCallbackCalls makes a command a caller of the callbacks in its decorators.
func (c *commandFinder) addCallbackCalls(f *function) {
	for decorator := range f.decorators() {
		_, name := decorator.method()
		callback := decorator.argument(frameworks.CommandCallback)
		if callback.isAbsent() || slices.Contains(frameworks.CommandCallbacks, name) || c.commandOf(f) == nil {
			continue
		}
		if site, ok := f.headerSite(decorator.id, true); ok {
			c.addFrameworkCall(site, c.runBy(c.valueAt(callback), facts.ByFramework))
		}
	}
}

// join puts a command into the group whose method makes it.
func (c *commandFinder) join(made *command, decorator source) {
	if object, name := decorator.method(); name == frameworks.MakesCommand || name == frameworks.MakesGroup {
		for _, group := range c.commandsAmong(object) {
			group.children = append(group.children, subcommand{made, c.namesGiven(decorator.argument(frameworks.CommandName), made.names)})
		}
	}
}

// register handles group.add_command(command), and app.command()(function).
func (c *commandFinder) register(call source) {
	if object, name := call.method(); slices.Contains(frameworks.CommandAdders, name) {
		for _, group := range c.commandsAmong(object) {
			for _, child := range c.commandsAmong(call.argument(frameworks.AddedCommand)) {
				group.children = append(group.children, subcommand{child, c.namesGiven(call.argument(frameworks.AddedCommandName), child.names)})
			}
		}
	} else if decorator := call.callee(); decorator.isCall() && c.makesCommand(decorator) {
		for a := range c.each(c.onlyKind(c.valueAt(call.argument(frameworks.Argument{})), functionKind)) {
			c.join(c.newCommand(c.functions[a.function()], decorator), decorator)
		}
	}
}

// own returns what runs whenever a command does.
func (c *commandFinder) own(each *command) refs {
	if each.function == nil {
		return each.callbacks
	}
	return c.bothRefs(each.callbacks, c.relabeled(c.ownRef(each.function.unit, each.function.Symbol), facts.ByFramework))
}

// below returns the functions under a group. It stops at a function, which has sites of its own for what is under it.
func (c *commandFinder) below(group *command, seen map[*command]bool) refs {
	var list refList
	for _, child := range group.children {
		if seen[child.command] {
			continue
		}
		seen[child.command] = true
		if list.add(c.resolver, c.own(child.command), facts.ByFramework); child.function == nil {
			list.add(c.resolver, c.below(child.command, seen), facts.ByFramework)
		}
	}
	return list.set(c.resolver)
}

// addGroupCalls makes a group's function a caller of its commands.
func (c *commandFinder) addGroupCalls(group *command) {
	if site, ok := group.function.headerSite(facts.Anything, true); ok {
		c.addFrameworkCall(site, c.bothRefs(group.callbacks, c.below(group, map[*command]bool{})))
	}
}

// runAt returns what app(), cli.main(), ctx.invoke(command) or runner.invoke(cli, ["name"]) runs.
func (c *commandFinder) runAt(call placedCall) (found refs) {
	object, name := call.method()
	switch {
	case slices.Contains(frameworks.CommandInvokers, name):
		for _, run := range c.commandsAmong(call.argument(frameworks.InvokedCommand)) {
			found = c.bothRefs(found, c.invoked(run, call.argument(frameworks.InvokedWords)))
		}
	case name == frameworks.CommandMain && c.commandsAmong(object) != nil:
		for _, run := range c.commandsAmong(object) {
			found = c.bothRefs(found, c.bothRefs(c.own(run), c.below(run, map[*command]bool{})))
		}
	case c.holdsVariable(c.evaluate(call.unit, call.callee().id).refs):
		for _, run := range c.commandsAmong(call.callee()) {
			if run.function == nil {
				found = c.bothRefs(found, c.bothRefs(run.callbacks, c.below(run, map[*command]bool{})))
			}
		}
	}
	return found
}

// invoked returns what a command runs for the words of a command line. Options may stand between the names, so other words are skipped.
func (c *commandFinder) invoked(run *command, words source) refs {
	texts, isAll := textsOf(c.itemsOf(words))
	found := c.own(run)
	for _, text := range texts {
		if next := run.child(text.Value, map[*command]bool{}); next != nil {
			run, found = next, c.bothRefs(found, c.own(next))
		}
	}
	switch rest := c.below(run, map[*command]bool{}); {
	case run.function == nil && len(run.children) == 1: // an app with one command runs it without its name
		return c.bothRefs(found, rest)
	case !isAll || texts != nil && slices.ContainsFunc(run.children, func(child subcommand) bool { return child.names == nil }):
		return c.bothRefs(found, c.relabeled(rest, facts.Possibly))
	}
	return found
}

// child returns the subcommand of a name, or nil. An app that is added without a name gives its commands to its parent.
func (group *command) child(name string, seen map[*command]bool) *command {
	seen[group] = true
	for _, child := range group.children {
		if slices.Contains(child.names, name) {
			return child.command
		}
		if child.names == nil && child.function == nil && !seen[child.command] {
			if found := child.child(name, seen); found != nil {
				return found
			}
		}
	}
	return nil
}
