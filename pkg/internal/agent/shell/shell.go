// Package shell parses an agent's shell command line, and recognizes commands that read a file or search for text.
// It never runs a command or expands a variable.
package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command of a command line: a program and its arguments.
type Call struct {
	// Words are the program and its arguments, unquoted. Each part that the shell would expand is replaced by "$".
	Words []string
	// Alone is set if the line runs only this command, perhaps after "cd DIR &&", with literal words and with stdout not redirected.
	Alone bool
	// Dir is the argument of that cd, or "" if there is none.
	Dir string
}

// Program returns the name of what a call runs, without its folder.
func (c Call) Program() string { return strings.TrimSuffix(filepath.Base(c.Words[0]), ".exe") }

// Calls returns the simple commands of a line; none if it does not parse.
func Calls(line string) (calls []Call) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	if len(file.Stmts) == 1 {
		if call := alone(file.Stmts[0]); call.Alone {
			return []Call{call}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok && len(command.Args) > 0 {
			words, _ := wordsOf(command)
			calls = append(calls, Call{Words: words})
		}
		return true
	})
	return calls
}

func alone(statement *syntax.Stmt) Call {
	if statement.Negated || statement.Background || statement.Coprocess {
		return Call{}
	}
	for _, redirect := range statement.Redirs {
		if redirect.N == nil || redirect.N.Value != "2" {
			return Call{}
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		words, literal := wordsOf(command)
		return Call{Words: words, Alone: literal && len(words) > 0 && len(command.Assigns) == 0}
	case *syntax.BinaryCmd:
		first, second := alone(command.X), alone(command.Y)
		if command.Op == syntax.AndStmt && first.Alone && first.Dir == "" && len(first.Words) == 2 && first.Words[0] == "cd" {
			second.Dir = first.Words[1]
			return second
		}
	}
	return Call{}
}

func wordsOf(command *syntax.CallExpr) (words []string, literal bool) {
	literal = true
	for _, word := range command.Args {
		var text strings.Builder
		literal = unquote(&text, word.Parts, false) && literal
		words = append(words, text.String())
	}
	return words, literal
}

func unquote(text *strings.Builder, parts []syntax.WordPart, inQuotes bool) (literal bool) {
	literal = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!inQuotes || strings.IndexByte("\\\"$`", part.Value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
			literal = literal && !part.Dollar
		case *syntax.DblQuoted:
			literal = unquote(text, part.Parts, true) && literal
		default:
			text.WriteByte('$')
			literal = false
		}
	}
	return literal
}
