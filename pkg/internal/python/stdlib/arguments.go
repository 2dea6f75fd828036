package stdlib

import (
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// IgnoresMembers reports whether a function or method of the standard library, given by its dotted name, is known to call
// only special methods of its arguments. It may keep them, and hand them back. An argument that [IsStream] is an exception.
func IgnoresMembers(function string) bool {
	module, _, _ := strings.Cut(function, ".")
	name := pyname.Last(function)
	switch module {
	case "builtins", "abc", "argparse", "array", "atexit", "base64", "cmath", "concurrent", "contextvars", "copy", "copyreg", "dataclasses",
		"datetime", "decimal", "enum", "fnmatch", "fractions", "functools", "gc", "glob", "graphlib", "heapq", "inspect",
		"itertools", "locale", "math", "numbers", "operator", "os", "ntpath", "posixpath", "pathlib", "pprint", "queue", "random", "re", "reprlib", "statistics",
		"string", "struct", "textwrap", "threading", "time", "timeit", "traceback", "typing", "typing_extensions", "uuid", "warnings", "weakref":
		return true
	case "bisect":
		return !strings.HasPrefix(name, "insort")
	case "hashlib":
		return name != "file_digest"
	case "collections":
		return name != "ChainMap"
	case "types":
		return name != "MethodType"
	case "contextlib":
		return !strings.HasPrefix(name, "redirect_") && !strings.HasSuffix(name, "closing")
	case "json", "pickle", "marshal":
		return name == "dumps" || name == "loads"
	case "importlib", "pkgutil":
		return name == "reload" || name == "import_module" || name == "exec_module" || name == "iter_modules" || strings.HasPrefix(function, "importlib.resources.")
	case "sys":
		return name == "exit" || strings.HasPrefix(name, "get") || strings.HasPrefix(function, "sys.modules")
	case "asyncio":
		switch name {
		case "run", "gather", "wait", "wait_for", "create_task", "ensure_future", "to_thread", "run_in_executor", "run_until_complete",
			"call_soon", "call_later", "put", "put_nowait", "set_result", "set_exception":
			return true
		}
	case "logging":
		return IsLogMethod(name)
	}
	return false
}

// IsLogMethod reports whether a logger has a method of this name that only formats its arguments.
func IsLogMethod(name string) bool {
	switch name {
	case "debug", "info", "warn", "warning", "error", "exception", "critical", "log":
		return true
	}
	return false
}

// IsStream reports whether a keyword argument is a file that a function such as print writes to.
func IsStream(keyword string) bool { return keyword == "file" || keyword == "stream" }

// AppliesArgument reports whether a function or method of this last name calls one of its arguments with the others, or with their items.
func AppliesArgument(name string) bool {
	switch name {
	case "map", "filter", "sorted", "min", "max", "starmap", "filterfalse", "takewhile", "dropwhile", "groupby", "accumulate", "reduce", "partial",
		"call", "submit", "to_thread", "run_in_executor", "Thread", "Timer", "register", "finalize", "callback", "addCleanup":
		return true
	}
	return false
}

// ListsMembers reports whether a function, given by its dotted name, returns all that is in the namespace of its argument.
func ListsMembers(function string) bool {
	return function == "builtins.vars" || strings.HasPrefix(function, "inspect.getmembers") || function == "inspect.classify_class_attrs"
}

// IsContainerMethod reports whether a string or a built-in container has a method of this name.
func IsContainerMethod(name string) bool {
	return MayDefine("builtins.list", name) || MayDefine("builtins.dict", name) || MayDefine("builtins.set", name) ||
		MayDefine("builtins.str", name) || name == "appendleft" || name == "put" || name == "send"
}

// HandsBack reports whether a function, given by its dotted name, may return an object that it was given.
func HandsBack(function string) bool {
	switch module, _, _ := strings.Cut(function, "."); module {
	case "builtins", "collections", "contextvars", "copy", "functools", "heapq", "itertools", "operator", "queue", "random", "typing", "weakref":
		return true
	}
	return false
}
