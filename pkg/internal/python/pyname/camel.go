package pyname

import "unicode"

// CamelWords splits "SQLInsertCompiler" into "SQL", "Insert" and "Compiler".
func CamelWords(name string) (words []string) {
	letters, start := []rune(name), 0
	for i := 1; i <= len(letters); i++ {
		if i == len(letters) || unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			words, start = append(words, string(letters[start:i])), i
		}
	}
	return words
}
