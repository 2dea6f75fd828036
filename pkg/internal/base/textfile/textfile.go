// Package textfile decodes and encodes text files, which may have a byte order mark (BOM), any kind of line break, or
// the UTF-16 that PowerShell writes. It also escapes text for terminals and quotes it for shells.
package textfile

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// IsUTF16 reports whether data starts with a UTF-16 BOM.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// Decode returns data as UTF-8 without a BOM.
func Decode(data []byte) []byte {
	if IsUTF16(data) {
		if decoded, err := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
			return decoded
		}
	}
	return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
}

// Normalize decodes data and makes every line end in \n.
func Normalize(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(Decode(data)), "\r\n", "\n"), "\r", "\n")
}

// Lines decodes data and splits it at any kind of line break.
func Lines(data []byte) []string { return strings.Split(Normalize(data), "\n") }

// Encode undoes Decode: it returns text with the same encoding and BOM as the file content like.
func Encode(text string, like []byte) []byte {
	if IsUTF16(like) {
		order := map[byte]unicode.Endianness{0xff: unicode.LittleEndian, 0xfe: unicode.BigEndian}[like[0]]
		if encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text)); err == nil {
			return encoded
		}
	}
	return append(bytes.Clone(like[:len(like)-len(bytes.TrimPrefix(like, []byte("\xef\xbb\xbf")))]), text...)
}
