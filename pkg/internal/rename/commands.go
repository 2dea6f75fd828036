package rename

import (
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/mentions"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/syntax"
)

const changesCommandLine = "a command would get another name, and these lines may run it by the old one"

// checkCommandName handles a function after which a subcommand is named. It refuses, until forced, if the project has that name as text.
func (p *symbolPlanner) checkCommandName() {
	before, after := frameworks.CommandNames(p.oldName), frameworks.CommandNames(p.newName)
	if slices.Equal(before, after) || !p.importsAny(frameworks.CommandPackages) || !p.namesSubcommand() {
		return
	}
	reason := "the command " + before[len(before)-1] + " becomes " + after[len(after)-1] + "; to keep it, give its decorator the name first"
	p.Advisories = append(p.Advisories, p.definedAt(p.target, reason))
	for _, name := range slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) }) {
		for _, hit := range p.leftOver(name, nil) {
			if hit.Kind == mentions.String || hit.Kind == mentions.Text || hit.Kind == mentions.Magic {
				p.stop("overrides_outside", changesCommandLine, p.definedAt(p.target, reason), Remark{hit.Path, hit.Line, "has the command's name", shorten(hit.Text)})
			} else if name != p.oldName && hit.Kind.IsForPeople() {
				p.Advisories = append(p.Advisories, Remark{hit.Path, hit.Line, "has the command's name", shorten(hit.Text)})
			}
		}
	}
}

// namesSubcommand reports whether a group has the target under a name that comes from the function's.
func (p *symbolPlanner) namesSubcommand() bool {
	isNameless := func(d *document, decorator *syntax.Node) bool {
		name := d.decoratorName(decorator)
		return (name == frameworks.MakesCommand || name == frameworks.MakesGroup) &&
			d.decoratorArgument(decorator, frameworks.CommandName.Position, frameworks.CommandName.Keyword) == nil
	}
	standsAlone := false
	d := p.module(p.target.Module)
	for _, def := range p.definitions(d, p.target) {
		for decorator := range def.Children(syntax.Decorators) {
			callee := decorator
			if callee.Kind == syntax.Call {
				callee = callee.First
			}
			if isNameless(d, decorator) {
				if standsAlone = callee.Kind == syntax.Name || frameworks.IsCommandDecorator(d.syntax().Dotted(callee)); !standsAlone {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(p.uses, func(u use) bool {
		if u.Role != facts.Passes || !p.spells(u) {
			return false
		}
		d := p.module(u.Owner.Module)
		o := d.occurrenceAt(p.oldName, d.offset(u.Line, u.Column))
		switch {
		case o.Node == nil:
			return false
		case o.parent().Kind != syntax.Call:
			return standsAlone // it may be in a list of commands
		}
		call := o.parent()
		return call.First.Kind == syntax.Call && isNameless(d, call.First) || standsAlone && slices.Contains(frameworks.CommandAdders, d.syntax().Name(call.First)) &&
			d.syntax().Argument(call, frameworks.AddedCommandName.Position, frameworks.AddedCommandName.Keyword) == nil
	})
}

// renameManagementCommands follows a command's module into the strings that run it.
func (p *modulePlanner) renameManagementCommands() {
	for _, module := range p.moved(p.view) {
		file := p.view.Path(module)
		before, after := frameworks.ManagementCommand(file), frameworks.ManagementCommand(p.pathAfter(file))
		classes := p.view.Lookup(module, frameworks.CommandClass)
		switch {
		case before == "" || before == after || classes == nil:
		case after == "":
			p.stop("overrides_outside", foundByOldName, Remark{file, 1, "would no longer be the management command " + before, ""})
		default:
			p.renameManagementCommand(classes, before, after)
			p.Advisories = append(p.Advisories, Remark{file, 1, "the management command " + before + " becomes " + after, ""})
		}
	}
}

func (p *modulePlanner) renameManagementCommand(classes []index.SymbolID, before, after string) {
	isComputed := false
	for _, class := range classes {
		for _, site := range p.view.SitesOf(class) {
			if site.Name != "" || site.Target.How != facts.ByFramework && site.Target.How != facts.Possibly {
				continue
			}
			d := p.module(site.Owner.Module)
			start := d.offset(site.Line, site.Column)
			switch written, end := d.wordAt(start); {
			case site.Role != facts.NamesInString:
				isComputed = isComputed || site.Target.How == facts.Possibly
			case site.Column == 0:
				p.refuse("cannot_edit", "a string names it, and is not written in one piece", p.remark(d.path, site.Line, "string"))
			case written != before:
			case site.Target.How == facts.Possibly:
				p.addPossible("string", d, start, end, after)
			default:
				p.addSite("string", d, start, end, after)
			}
		}
	}
	for _, hit := range p.leftOver(before, nil) {
		remark := Remark{hit.Path, hit.Line, "has the command's name", shorten(hit.Text)}
		switch isRun := frameworks.RunsManagementCommand(hit.Before) && !strings.HasSuffix(hit.Before, "-"); {
		case isRun && !hit.Kind.IsForPeople() && hit.Kind != mentions.Name && hit.Kind != mentions.Keyword, isComputed && isWholeString(&hit):
			p.stop("overrides_outside", changesCommandLine, remark)
		case isRun, isWholeString(&hit):
			p.Advisories = append(p.Advisories, remark)
		}
	}
}
