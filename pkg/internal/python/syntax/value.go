package syntax

import (
	"strconv"
	"strings"
	"unicode"
)

var hexEscapeDigits = [256]uint8{'x': 2, 'u': 4, 'U': 8}

var simpleEscapes = [256]byte{
	'\\': '\\', '\'': '\'', '"': '"', 'a': '\a', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
}

// hexEscape decodes text that starts with the x, u or U of an escape.
func hexEscape(text string) (rune, bool) {
	end := 1 + int(hexEscapeDigits[text[0]])
	if end > len(text) {
		return 0, false
	}
	code, err := strconv.ParseUint(text[1:end], 16, 32)
	return rune(code), err == nil && code <= unicode.MaxRune
}

// StringValue returns the value of a str constant. A \N{...} escape stays as written.
func (t *Tree) StringValue(n *Node) string {
	if only := n.First; only != nil && only.Next == nil && !strings.ContainsAny(t.Text(only), "\\\r{}") {
		return t.Text(only)
	}
	var value strings.Builder
	for piece := n.First; piece != nil; piece = piece.Next {
		unescape(&value, t.Text(piece), piece.Flags)
	}
	return value.String()
}

func unescape(value *strings.Builder, text string, flags Flags) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && flags&Raw == 0 && i+1 < len(text):
			i += writeEscape(value, text[i+1:])
		case (c == '{' || c == '}') && flags&Doubled != 0 && i+1 < len(text) && text[i+1] == c:
			value.WriteByte(c)
			i++
		default:
			value.WriteByte(c)
		}
	}
}

// writeEscape decodes what follows a backslash and returns how many bytes that took.
func writeEscape(value *strings.Builder, text string) int {
	switch c := text[0]; {
	case c == '\n':
		return 1
	case simpleEscapes[c] != 0:
		value.WriteByte(simpleEscapes[c])
		return 1
	case '0' <= c && c <= '7':
		code, size := rune(0), 0
		for ; size < min(3, len(text)) && '0' <= text[size] && text[size] <= '7'; size++ {
			code = code*8 + rune(text[size]-'0')
		}
		value.WriteRune(code)
		return size
	case hexEscapeDigits[c] > 0:
		if code, ok := hexEscape(text); ok {
			value.WriteRune(code)
			return 1 + int(hexEscapeDigits[c])
		}
	}
	value.WriteByte('\\')
	return 0
}
