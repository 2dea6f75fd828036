package outline

import (
	"strings"
)

// PythonHeader returns the text of a def or class up to its colon, without comments and line breaks.
func PythonHeader(source string) string {
	var text []byte
	depth, quote := 0, byte(0)
	for i := 0; i < len(source) && (source[i] != ':' || depth > 0 || quote != 0); i++ {
		switch c := source[i]; {
		case quote != 0 && c == '\\' && i+1 < len(source):
			text = append(text, c)
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '#':
			i += strings.IndexByte(source[i:]+"\n", '\n') - 1
			continue
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
		text = append(text, source[i])
	}
	return OneLine(string(text))
}

// OneLine joins the lines of a signature.
func OneLine(text string) string {
	if text = strings.Join(strings.Fields(text), " "); !strings.Contains(text, "( ") && !strings.Contains(text, " )") {
		return text
	}
	return strings.NewReplacer("( ", "(", ", )", ")", " )", ")").Replace(text)
}
