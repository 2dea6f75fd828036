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
	LayoutKeys: []LayoutKey{
		{"tool.setuptools.packages.find.where", SourceRoots},
		{"tool.setuptools.packages", PackageNames},
		{"tool.setuptools.packages.find.include", PackageNames},
		{"tool.pdm.build.package-dir", SourceRoots},
		{"tool.maturin.python-source", SourceRoots},
		{"tool.uv.build-backend.module-root", SourceRoots},
		{"tool.flit.module.name", PackageNames},
		{"tool.uv.build-backend.module-name", PackageNames},
		{"tool.hatch.build.packages", PackageFolders},
		{"tool.hatch.build.targets.wheel.packages", PackageFolders},
		{"tool.scikit-build.wheel.packages", PackageFolders},
		{"tool.hatch.build.sources", SourceRoots},
		{"tool.hatch.build.targets.wheel.sources", SourceRoots},
	},
}

// LayoutKey is a dotted key of pyproject.toml whose value is a string or a list of strings.
type LayoutKey struct {
	Key   string
	Holds Layout
}

// Layout says what the strings of a LayoutKey are.
type Layout uint8

// The meanings of those strings.
const (
	SourceRoots    Layout = iota // "src"
	PackageNames                 // "shop"
	PackageFolders               // "src/shop"
)

// LayoutKeys returns the keys of all build tools.
func LayoutKeys() (keys []LayoutKey) {
	for _, f := range All {
		keys = append(keys, f.LayoutKeys...)
	}
	return keys
}

// The parts of pyproject.toml that have a structure of their own, and so a reader of their own.
const (
	PoetryTable     = "tool.poetry"
	PackageDirTable = "tool.setuptools.package-dir"
)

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
