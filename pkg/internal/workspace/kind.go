package workspace

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/python/frameworks"
	"codemap/pkg/internal/python/source"
)

// FeedsIndex reports whether the Python index reads a file, going by its path.
func FeedsIndex(file string) bool {
	return MayBePython(file) || IsConfig(file) || IsDoc(file) || IsTemplate(file) || IsCython(file)
}

// MaxDataSize is the size above which a configuration file, template or script without an extension is skipped as data.
const MaxDataSize = 1 << 20

// MaxSizeOf returns the size above which the indexes do not read a file.
func MaxSizeOf(file string) int64 {
	if Language(file) != "" || source.IsNotebook(file) || IsCython(file) || IsMetadata(file) || IsManifest(file) {
		return source.MaxSize
	}
	return MaxDataSize
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")))
}

func isInFolder(file string, names ...string) bool {
	for part := range strings.SplitSeq(parentOf(file), "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

// isNeverCode reports whether a file is an image, a compiled file, a log or an editor's leftover.
func isNeverCode(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#") || name == ".DS_Store" ||
		IsBinary(name) || hasExtension(name, "log", "swp", "swo", "swx", "tmp", "bak", "orig")
}

// IsBinary reports whether a file's name shows that it holds no text.
func IsBinary(file string) bool {
	return hasExtension(file, "png", "jpg", "jpeg", "gif", "ico", "webp", "woff", "woff2", "ttf", "eot", "pdf", "zip", "gz", "jar", "exe", "dll", "so", "o", "pyc", "mo")
}

// IsPython reports whether a path names a source or stub file that can be imported.
func IsPython(file string) bool {
	return strings.HasSuffix(file, ".py") || strings.HasSuffix(file, ".pyi")
}

// MayBePython reports whether a path may hold Python: a module, a notebook or a script. HoldsPython decides.
func MayBePython(file string) bool {
	return IsPython(file) || source.IsNotebook(file) || mayBeScript(file)
}

// mayBeScript passes every file that its name does not show to be something else, since only a shebang can tell.
func mayBeScript(file string) bool {
	name := path.Base(file)
	return name[0] != '.' && !isNeverCode(name) && (hasExtension(name, "sh") || Language(name) == "" && !hasExtension(name,
		"ipynb", "txt", "json", "jsonl", "yaml", "yml", "toml", "ini", "cfg", "lock", "html", "xml", "svg", "scss", "less", "map", "po", "pot", "pyx", "pxd",
		"csv", "tsv", "parquet", "npy", "npz", "pkl", "pickle", "pt", "pth", "ckpt", "h5", "mat", "dat", "bin", "db", "sqlite", "sqlite3", "out", "pid",
		"mp3", "mp4", "wav", "flac", "tif", "tiff", "bmp", "avif", "otf", "xlsx", "docx", "tar", "bz2", "xz", "whl", "diff", "patch", "snap", "proto", "typed"))
}

// HoldsPython reports whether a file is a module, a notebook in Python, or a script that its extension or shebang marks as Python.
func HoldsPython(file string, content []byte) bool {
	switch {
	case IsPython(file), hasExtension(file, "pyw", "wsgi", "tac"):
		return true
	case source.IsNotebook(file):
		return source.IsPythonNotebook(content)
	}
	// A zipapp has a shebang too, which a zip archive follows.
	return mayBeScript(file) && source.HasPythonShebang(content) && !bytes.Contains(content, []byte("PK\x03\x04"))
}

// IsDoc reports whether a path names a page of documentation, which is read for its references to code.
func IsDoc(file string) bool {
	return strings.HasSuffix(file, ".rst") || strings.HasSuffix(file, ".md")
}

// IsCython reports whether a path names a Cython file.
func IsCython(file string) bool { return hasExtension(file, "pyx", "pxd", "pxi") }

// IsTemplate reports whether a path may be a Django or Jinja template. In a templates folder, any kind of text may be one.
func IsTemplate(file string) bool {
	return hasExtension(file, "html", "htm", "xhtml", "jinja", "jinja2", "j2", "djhtml", "tpl", "tmpl", "txt", "xml", "eml", "mjml", "tex") ||
		isInFolder(file, frameworks.TemplateFolders...) && !IsPython(file) && !isNeverCode(file)
}

// IsMetadata reports whether a file may say how the project is packaged or tested.
func IsMetadata(file string) bool {
	name := path.Base(file)
	return name == pyproject || name == frameworks.SetupConfig || name == frameworks.HatchConfig || slices.Contains(frameworks.PytestConfigFiles, name) ||
		IsRequirements(file)
}

// IsRequirements reports whether a file lists distributions to install, such as requirements-dev.txt or requirements/dev.in.
func IsRequirements(file string) bool {
	return hasExtension(file, "txt", "in") && (strings.Contains(path.Base(file), "requirements") || path.Base(path.Dir(file)) == "requirements")
}

// IsConfig reports whether a file is searched for dotted names: settings, or commands that may run Python. Lock files are not.
func IsConfig(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem, _, _ := strings.Cut(name, ".")
	switch {
	case hasExtension(name, "json", "yaml", "yml", "toml"):
		return !strings.Contains(name, "-lock.") && !strings.Contains(name, ".lock.") && stem != "pylock" && stem != "npm-shrinkwrap"
	case hasExtension(name, "ini", "cfg", "conf", "env", "envrc", "flaskenv", "jsonc", "json5", "service", "sh", "bash", "zsh", "bat", "cmd", "ps1", "mk", "dockerfile", "coveragerc", "pylintrc"):
		return true
	case hasExtension(name, "txt", "in"): // metadata may take its entry points from such a file
		return IsMetadata(file) || strings.Contains(name, "entry") && strings.Contains(name, "point") ||
			slices.Contains([]string{"entries", "eps", "console_scripts", "gui_scripts"}, stem)
	}
	return name == codemapIgnore || (strings.HasPrefix(name, ".env.") ||
		slices.Contains([]string{"dockerfile", "containerfile", "makefile", "gnumakefile", "justfile", "procfile"}, stem)) && !IsDoc(name) && !IsPython(name) && !isNeverCode(name)
}

// IsSettings reports whether a configuration file is one that the project's own code may read.
// Packaging metadata, commands and the files of CI services are read by other programs.
func IsSettings(file string) bool {
	name := path.Base(file)
	return (hasExtension(name, "json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "env") || strings.HasPrefix(name, ".env.")) &&
		!IsMetadata(file) && !isInFolder(file, ".github", ".gitlab", ".circleci", ".vscode") && !strings.Contains(name, "compose.") &&
		(name[0] != '.' || strings.HasPrefix(name, ".env"))
}
