package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"codemap/pkg/internal/base/process"
)

// marshal encodes our own results, which hold nothing that JSON cannot.
func marshal(value any) []byte {
	var buffer bytes.Buffer
	if err := process.PrintJSON(&buffer, value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func (p *Printer) writeJSON(compact []byte) {
	var indented bytes.Buffer
	if p.indent && json.Indent(&indented, compact, "", "  ") == nil {
		_, _ = p.out.Write(appendASCII(p.out.AvailableBuffer(), indented.Bytes(), false))
	} else {
		_, _ = p.out.Write(appendASCII(p.out.AvailableBuffer(), compact, true))
	}
	_ = p.out.WriteByte('\n')
}

// appendASCII escapes all but printable ASCII and, if spaced, puts a space after
// each separator. That is what Python's json.dumps prints, and scripts grep for it.
func appendASCII(out, text []byte, spaced bool) []byte {
	out, inString := slices.Grow(out, len(text)+len(text)/8), false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= 0x7f {
			r, size := utf8.DecodeRune(text[i:])
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
			i += size - 1
			continue
		}
		out = append(out, c)
		switch {
		case c == '\\':
			i++
			out = append(out, text[i])
		case c == '"':
			inString = !inString
		case spaced && !inString && (c == ',' || c == ':'):
			out = append(out, ' ')
		}
	}
	return out
}
