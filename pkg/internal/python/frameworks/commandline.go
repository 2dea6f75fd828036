package frameworks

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

var pexpect = Framework{Name: "Pexpect", Package: "pexpect", StartsProcesses: true}
