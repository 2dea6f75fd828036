package frameworks

// python is the interpreter itself, which also loads some files by name.
var python = Framework{
	Name: "Python",
	Conventions: []Convention{
		{Files: []string{"**/__main__.py", "**/sitecustomize.py", "**/usercustomize.py"}},
	},
	LoadedModules: []string{"__main__", "sitecustomize", "usercustomize"},
}
