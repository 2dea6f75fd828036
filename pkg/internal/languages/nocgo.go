//go:build !cgo

package languages

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/source"
)

// HasGrammars reports whether this build can read the languages that need tree-sitter.
const HasGrammars = false

func readComponent(file *index.Source, lines *source.Lines, withCalls bool) {
	readWithGrammar(file, "", lines, withCalls)
}

func readWithGrammar(file *index.Source, _ string, _ *source.Lines, _ bool) {
	file.Skipped = "scan-index was built without cgo, which its grammars need"
}
