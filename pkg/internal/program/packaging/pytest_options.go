package packaging

import (
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/python/frameworks"
)

// pytestOptions is what addopts says.
type pytestOptions struct {
	values map[frameworks.PytestOption][]string
	// mayBePaths holds the words that follow an unknown option, and so may be its value instead.
	paths, mayBePaths []string
}

func readPytestOptions(words []string) pytestOptions {
	o := pytestOptions{values: map[frameworks.PytestOption][]string{}}
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i], "-") {
			o.paths = append(o.paths, words[i])
			continue
		}
		option, value, hasValue := splitOption(words[i])
		if !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") && (option >= frameworks.OtherValue || option == frameworks.UnknownOption) {
			i++
			if value = words[i]; option == frameworks.UnknownOption {
				o.mayBePaths = append(o.mayBePaths, value)
			}
		}
		o.values[option] = append(o.values[option], strings.TrimSpace(value))
	}
	return o
}

// splitOption reads a word such as --ignore=old, -pname or -xvo.
func splitOption(word string) (option frameworks.PytestOption, value string, hasValue bool) {
	if strings.HasPrefix(word, "--") {
		name, value, hasValue := strings.Cut(word, "=")
		return frameworks.PytestOptionNamed(name), value, hasValue
	}
	for i := 1; i < len(word); i++ {
		if option = frameworks.PytestOptionNamed("-" + word[i:i+1]); option != frameworks.OtherSwitch {
			return option, strings.TrimPrefix(word[i+1:], "="), i+1 < len(word)
		}
	}
	return option, "", false
}

func (o pytestOptions) has(option frameworks.PytestOption) bool { return o.values[option] != nil }

// override puts the settings of -o before those that are written in the file.
func (o pytestOptions) override(written func(key string) []string) func(key string) []string {
	return func(key string) []string {
		for _, setting := range slices.Backward(o.values[frameworks.OverridesSetting]) {
			if value, isKey := strings.CutPrefix(setting, key+"="); isKey {
				return splitWords(value)
			}
		}
		return written(key)
	}
}

// starts returns where collection may start. Paths among the options replace testpaths.
func (o pytestOptions) starts(testpaths []string) []string {
	if o.paths != nil {
		testpaths = o.paths
	}
	if len(testpaths) == 0 {
		return nil
	}
	return slices.Concat(testpaths, o.mayBePaths)
}

// splitWords splits as Python's shlex.split does. The result is never nil.
func splitWords(text string) []string {
	words := []string{}
	var word strings.Builder
	var quote rune
	var inWord, isEscaped bool
	for _, c := range text {
		switch {
		case isEscaped:
			if isEscaped = false; quote != 0 && c != quote && c != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
		case c == '\\' && quote != '\'':
			isEscaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && unicode.IsSpace(c):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteRune(c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
