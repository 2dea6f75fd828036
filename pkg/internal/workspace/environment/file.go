package environment

import (
	"path/filepath"
	"strings"
)

// OwnerOfCode returns the distribution of a .py or .pyi file that Read would give, or else nil. The path is absolute.
func (e *Environment) OwnerOfCode(path string) *Distribution {
	if extension := filepath.Ext(path); e == nil || extension != ".py" && extension != ".pyi" {
		return nil
	}
	if _, err := e.Read(path); err != nil {
		return nil
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.ownerOf(path)
}

// ModuleAt returns the dotted name that imports a file, or "".
func (e *Environment) ModuleAt(path string) string {
	parts := strings.Split(strings.TrimSuffix(filepath.ToSlash(strings.TrimSuffix(path, filepath.Ext(path))), "/__init__"), "/")
	for first := len(parts) - 1; first >= 0; first-- {
		name := strings.Replace(strings.Join(parts[first:], "."), "-stubs", "", 1)
		if found, _ := e.Locate(name); found.Source == path || found.Stub == path {
			return name
		}
	}
	return ""
}
