// Package source turns the bytes of a Python file into text, and offsets in that text into lines and columns.
//
// [Decode] honours a byte order mark or a coding comment, as Python does, so
// that the parser sees only UTF-8. [Lines] maps the parser's byte offsets to positions.
package source

import (
	"bytes"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"codemap/pkg/internal/base/textfile"
)

// MaxSize is the size in bytes above which a file is not read.
const MaxSize = 32 << 20

// Refusal says why CPython would refuse a file's bytes.
type Refusal struct {
	Line   int
	Reason string
}

var utf8BOM = []byte("\xef\xbb\xbf")

// Decode returns a file's text as UTF-8, without its BOM and with its line
// endings as they are. Along with an error it returns its best reading of the
// bytes. The text may share memory with data, which must not change while it is in use.
func Decode(data []byte) (string, *Refusal) {
	if textfile.IsUTF16(data) {
		return string(textfile.Decode(data)), &Refusal{1, "the file is UTF-16; Python needs UTF-8"}
	}
	data, hasBOM := bytes.CutPrefix(data, utf8BOM)
	var problem *Refusal
	if name, line := codingCookie(data); name != "" && !isUTF8(name) {
		switch codec := lookUpCodec(name); {
		case hasBOM:
			problem = &Refusal{line, fmt.Sprintf("a UTF-8 BOM contradicts the declared encoding %q", name)}
		case codec == nil:
			problem = &Refusal{line, fmt.Sprintf("unsupported encoding %q", name)}
		default:
			data, problem = transcode(data, name, codec)
		}
	}
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if !utf8.Valid(data) {
		problem = firstProblem(problem, text, firstInvalid(text), "invalid UTF-8; declare the file's encoding")
		text = string(bytes.ToValidUTF8(data, []byte("\ufffd")))
	}
	if nul := bytes.IndexByte(data, 0); nul >= 0 {
		problem = firstProblem(problem, string(data), nul, "the source contains a NUL byte")
	}
	return text, problem
}

func firstProblem(earlier *Refusal, text string, offset int, reason string) *Refusal {
	if earlier != nil {
		return earlier
	}
	return &Refusal{NewLines(text).Line(uint32(offset)), reason}
}

func firstInvalid(text string) int {
	for offset, r := range text {
		if _, size := utf8.DecodeRuneInString(text[offset:]); r == utf8.RuneError && size == 1 {
			return offset
		}
	}
	return 0
}

// codingCookie finds the encoding declared in the first two lines (PEP 263).
func codingCookie(data []byte) (name string, line int) {
	for line = 1; line <= 2; line++ {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			end = len(data)
		}
		text := bytes.TrimLeft(data[:end], " \t\f")
		if len(text) > 0 && text[0] != '#' {
			break
		}
		if name = cookieIn(text); name != "" {
			return name, line
		}
		data = bytes.TrimPrefix(bytes.TrimPrefix(data[end:], []byte("\r")), []byte("\n"))
	}
	return "", 0
}

func cookieIn(comment []byte) string {
	for {
		_, after, found := bytes.Cut(comment, []byte("coding"))
		if !found || len(after) == 0 {
			return ""
		}
		if comment = after; after[0] != ':' && after[0] != '=' {
			continue
		}
		value := bytes.TrimLeft(after[1:], " \t")
		rest := bytes.TrimLeft(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.")
		if len(rest) < len(value) {
			return string(value[:len(value)-len(rest)])
		}
	}
}

// Encode returns a text as the bytes of a file that is saved like another. It undoes Decode.
func Encode(text string, like []byte) ([]byte, error) {
	if bytes.HasPrefix(like, utf8BOM) {
		return append(bytes.Clone(utf8BOM), text...), nil
	}
	name, _ := codingCookie(like)
	if name == "" || isUTF8(name) {
		return []byte(text), nil
	}
	if codec := lookUpCodec(name); codec != nil {
		data, err := codec.NewEncoder().Bytes([]byte(text))
		if back, problem := Decode(data); err == nil && problem == nil && back == text {
			return data, nil
		}
	}
	return nil, fmt.Errorf("the text cannot be written in the file's encoding, %s", name)
}
