package fileref

import (
	"strings"

	"codemap/pkg/internal/python/source"
)

// InCython returns the names in a Cython file, outside its strings and comments.
func InCython(text string) (refs []Ref) {
	var scanner source.Scanner
	lineStart := 0
	for line := range strings.Lines(text) {
		code := string(scanner.Mask(line))
		statement := strings.TrimLeft(code, " \t")
		keyword := statement[:nameEnd(statement, 0)]
		// An indented definition may override a method of a Python base class.
		isMethod := len(statement) < len(code) && (keyword == "def" || keyword == "cpdef" || keyword == "async")
		imports := keyword == "import" || keyword == "from" || keyword == "cimport"
		for at := 0; at < len(code); at++ {
			end := nameEnd(code, at)
			if end == at {
				continue
			}
			kind := CythonName
			if at > 0 && code[at-1] == '.' || isMethod && strings.HasPrefix(code[end:], "(") {
				kind = CythonMember
			}
			if refs = append(refs, newRef(kind, code[at:end], lineStart+at)); imports && !strings.HasPrefix(code[end:], ".") {
				refs = append(refs, newRef(CythonImport, code[at:end], lineStart+at))
			}
			at = end
		}
		lineStart += len(line)
	}
	return refs
}
