package frameworks

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

var click = Framework{Name: "Click", Package: "click", Conventions: []Convention{{Apps: []string{"click.command", "click.group"}}}}

var typer = Framework{Name: "Typer", Package: "typer", Conventions: []Convention{{Apps: []string{"typer.Typer"}}}}

var taskRunners = Framework{
	Name: "a task runner",
	Conventions: []Convention{
		{Files: []string{"**/noxfile.py", "**/fabfile.py", "**/dodo.py", "**/locustfile.py", "tasks.py"}, Names: []string{"task_*"}},
	},
}

var coverage = Framework{Name: "coverage.py", Package: "coverage", PythonCommands: []string{"coverage"}}

// CoverageConfigFiles are in the order of coverage.py's preference.
var CoverageConfigFiles = []string{".coveragerc", ".coveragerc.toml", SetupConfig, "tox.ini", "pyproject.toml"}

// CoverageConfigVariable names a file that takes the place of the first of those.
const CoverageConfigVariable = "COVERAGE_RCFILE"

var pexpect = Framework{Name: "Pexpect", Package: "pexpect", StartsProcesses: true}

// CommandPackages have Click's decorators, or build on them.
var CommandPackages = []string{"click", "rich_click", "asyncclick", "cloup", "typer", "flask"}

// CommandApps are the short names of the classes that hold commands.
var CommandApps = []string{"typer.Typer", "click.Group", "rich_click.RichGroup", "asyncclick.Group", "cloup.Group", "flask.AppGroup", "flask.FlaskGroup"}

// The last names of the functions and methods that build a command line.
const (
	MakesCommand = "command"
	MakesGroup   = "group"
	CommandMain  = "main" // runs a command, as calling it does
)

// The methods of groups and contexts.
var (
	// CommandCallbacks make a function run with every command of a group.
	CommandCallbacks = []string{"callback", "result_callback"}
	CommandAdders    = []string{"add_command", "add_typer"}
	// CommandInvokers take a command, and run it. Those of a test runner take the words of a command line too.
	CommandInvokers = []string{"invoke", "forward"}
)

// The arguments that have to do with commands.
var (
	CommandName      = Argument{0, "name"}
	AddedCommand     = Argument{0, "cmd"}
	AddedCommandName = Argument{1, "name"}
	InvokedCommand   = Argument{0, "cli"}
	InvokedWords     = Argument{1, "args"}
	HeldCommands     = Argument{-1, "commands"}
	CommandCallback  = Argument{-1, "callback"} // of an option or an app
)

// CommandNames returns the names that a command may get from its function. Click drops some endings from release 8.2 on.
func CommandNames(function string) []string {
	name := strings.ReplaceAll(strings.ToLower(function), "_", "-")
	for _, ending := range [...]string{"-command", "-cmd", "-group", "-grp"} {
		if short, ok := strings.CutSuffix(name, ending); ok {
			return []string{name, short}
		}
	}
	return []string{name}
}

// IsCommandDecorator reports whether a dotted name is that of a function that makes a command or a group.
func IsCommandDecorator(dotted string) bool {
	top, _, _ := strings.Cut(dotted, ".")
	return slices.Contains(CommandPackages, top) && (pyname.Last(dotted) == MakesCommand || pyname.Last(dotted) == MakesGroup)
}
