package frameworks

import "strings"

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
		{"tool.scikit-build.wheel.packages", FoldersByPlace},
		{"tool.hatch.build.dev-mode-dirs", SourceRoots},
		{"tool.hatch.build.targets.wheel.dev-mode-dirs", SourceRoots},
		{"tool.hatch.build.force-include", CopiesByPath},
		{"tool.hatch.build.targets.wheel.force-include", CopiesByPath},
		{"tool.scikit-build.wheel.force-include", CopiesByPath},

		{"tool.setuptools.script-files", Scripts},
		{"tool.hatch.build.targets.wheel.shared-scripts", ScriptsByPath},
		{"tool.pdm.build.wheel-data.scripts", Scripts},
		{"tool.pdm.build.wheel-data.scripts.*.path", Scripts},
		{"tool.uv.build-backend.data.scripts", Scripts},

		{"tool.setuptools.dynamic.entry-points.file", EntryPointFiles},
		{"tool.flit.metadata.entry-points-file", EntryPointFiles},
		{"tool.setuptools.dynamic.dependencies.file", RequirementFiles},
		{"tool.setuptools.dynamic.optional-dependencies.*.file", RequirementFiles},

		{"tool.setuptools_scm.write_to", BuiltFiles},
		{"tool.setuptools_scm.version_file", BuiltFiles},
		{"tool.versioningit.write.file", BuiltFiles},
		{"tool.hatch.build.hooks.vcs.version-file", BuiltFiles},
		{"tool.hatch.build.hooks.version.path", BuiltFiles},
		{"tool.scikit-build.generate.*.path", BuiltModules},
		{"tool.pdm.version.write_to", BuiltModules},
		{"tool.maturin.module-name", BuiltModules},
		{"tool.setuptools.ext-modules.*.name", BuiltModules},
		{"tool.setuptools-rust.ext-modules.*.target", BuiltModules},
	},
}

// LayoutKey is a dotted key of pyproject.toml, in which "*" stands for each entry of a table or list.
type LayoutKey struct {
	Key   string
	Holds Layout
}

// Layout says what the value of a LayoutKey is. A string may also be a list of them.
type Layout uint8

// The meanings of those values.
const (
	SourceRoots      Layout = iota // "src"
	PackageNames                   // "shop"
	PackageFolders                 // "src/shop"
	FoldersByPlace                 // {"shop/pay" = "lib/pay"}
	CopiesByPath                   // {"lib/pay" = "shop/pay"}, which adds to what is packaged
	Scripts                        // "bin/shop": a file, a folder or a pattern
	ScriptsByPath                  // {"bin/shop" = "shop"}
	EntryPointFiles                // "entry_points.txt"
	RequirementFiles               // "requirements.in"
	BuiltFiles                     // "src/shop/_version.py"
	BuiltModules                   // "shop._native", or "shop/_version.py" from a root
)

// BuildHook is a file that a build tool loads because pyproject.toml says so.
type BuildHook struct {
	// Table turns the hook on. Key is the entry of it that has the file's path, and Default the path without one.
	Table, Key, Default string
	// Names are shell patterns for the globals that the tool uses. With Classes, it searches the file's classes too.
	Names   []string
	Classes bool
	// Expression is the entry, if any, with Python code that the tool evaluates in the file.
	Expression string
}

// BuildHooks lists the hooks of all build tools.
var BuildHooks = []BuildHook{
	{Table: "tool.hatch.build.hooks.custom", Key: "path", Default: "hatch_build.py", Names: []string{"get_build_hook"}, Classes: true},
	{Table: "tool.hatch.build.targets.*.hooks.custom", Key: "path", Default: "hatch_build.py", Names: []string{"get_build_hook"}, Classes: true},
	{Table: "tool.hatch.build.targets.custom", Key: "path", Default: "hatch_build.py", Names: []string{"get_builder"}, Classes: true},
	{Table: "tool.hatch.metadata.hooks.custom", Key: "path", Default: "hatch_build.py", Names: []string{"get_metadata_hook"}, Classes: true},
	{Table: "tool.hatch.env.collectors.custom", Key: "path", Default: "hatch_plugins.py", Names: []string{"get_environment_collector"}, Classes: true},
	{Table: "tool.hatch.version", Key: "path", Names: []string{"__version__", "VERSION"}, Expression: "expression"},
	{Table: "tool.pdm.version", Key: "path", Names: []string{"__version__"}},
	{Table: "tool.pdm.build", Key: "custom-hook", Names: []string{"pdm_build_*"}},
	{Table: "tool.pdm.build", Key: "setup-script", Names: []string{"build"}},
	{Table: "tool.poetry", Key: "build", Names: []string{"build"}},
	{Table: "tool.poetry.build", Key: "script", Names: []string{"build"}},
}

// BackendHooks are what a front end such as pip calls on a build backend, by PEP 517 and PEP 660.
var BackendHooks = []string{
	"build_wheel", "build_sdist", "build_editable", "prepare_metadata_for_build_wheel", "prepare_metadata_for_build_editable",
	"get_requires_for_build_wheel", "get_requires_for_build_sdist", "get_requires_for_build_editable",
}

// BackendsByName are the build backends that, by default, package the module with the distribution's name.
var BackendsByName = []string{"hatchling.build", "flit_core.buildapi", "poetry.core.masonry.api", `"uv_build"`}

// IsGenerated reports whether a module's last name is one that protoc and its plugins give.
func IsGenerated(name string) bool {
	return HoldsMessages(name) || strings.Contains(name, "_pb2_")
}

// HoldsMessages reports whether a module's last name is that of a generated module which other generated modules import.
func HoldsMessages(name string) bool { return strings.HasSuffix(name, "_pb2") }

// ShipsGenerated reports whether a top-level package is a library's that comes with generated modules of its own.
func ShipsGenerated(top string) bool {
	return matchesAny([]string{"google", "grpc", "grpc_*", "opentelemetry", "tensorflow", "tensorboard", "onnx"}, top)
}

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
	HatchTable      = "tool.hatch"
	FlitTable       = "tool.flit"
)

// HatchConfig is the file that may hold the content of HatchTable instead.
const HatchConfig = "hatch.toml"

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
	SetupScripts     = "scripts"
)

// SetupExtension ends the name of each class that declares a compiled module.
const SetupExtension = "Extension"
