package frameworks

var buildTools = Framework{
	Name: "a build tool",
	Conventions: []Convention{
		{Files: []string{"**/" + SetupScript, "**/hatch_build.py", "**/pdm_build.py"}, Names: []string{"pdm_build_*", "get_build_hook"}},
	},
	Calls: []Call{
		{Name: "setuptools.setup", Effect: DeclaresProject},
		{Name: "distutils.core.setup", Effect: DeclaresProject},
		{Name: "skbuild.setup", Effect: DeclaresProject},
		{Name: "declare_namespace", Effect: ExtendsPackage},
	},
}

// The files of setuptools, and the function that its script calls.
const (
	SetupScript   = "setup.py"
	SetupConfig   = "setup.cfg"
	SetupFunction = "setup"
)

// The keywords of setup(). The options in setup.cfg have the same names.
const (
	SetupName        = "name"
	SetupPackages    = "packages"
	SetupPackageDirs = "package_dir"
	SetupRequires    = "install_requires"
	SetupExtras      = "extras_require"
	SetupEntryPoints = "entry_points"
)
