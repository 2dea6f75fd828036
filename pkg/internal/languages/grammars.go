//go:build cgo

package languages

import (
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/css"
	"github.com/smacker/go-tree-sitter/elixir"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/scala"
	"github.com/smacker/go-tree-sitter/sql"
	"github.com/smacker/go-tree-sitter/swift"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// HasGrammars reports whether this build can read the languages that need tree-sitter.
const HasGrammars = true

// grammars has an entry for each language of workspace.Language that needs one, with the name of its file in rules/.
var grammars = map[string]struct {
	load  func() *sitter.Language
	rules string
}{
	"go": {golang.GetLanguage, "go"}, "rust": {rust.GetLanguage, "rust"}, "java": {java.GetLanguage, "java"},
	"javascript": {javascript.GetLanguage, "javascript"}, "typescript": {typescript.GetLanguage, "javascript"}, "tsx": {tsx.GetLanguage, "javascript"},
	"c": {c.GetLanguage, "c"}, "cpp": {cpp.GetLanguage, "c"}, "csharp": {csharp.GetLanguage, "csharp"}, "ruby": {ruby.GetLanguage, "ruby"},
	"php": {php.GetLanguage, "php"}, "kotlin": {kotlin.GetLanguage, "kotlin"}, "swift": {swift.GetLanguage, "swift"}, "scala": {scala.GetLanguage, "scala"},
	"elixir": {elixir.GetLanguage, "elixir"}, "shell": {bash.GetLanguage, "shell"}, "sql": {sql.GetLanguage, "sql"}, "css": {css.GetLanguage, "css"},
}
