package source

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// squash reduces the many spellings of an encoding's name to one.
func squash(name string) string {
	name = strings.ToLower(name)
	for _, emacsSuffix := range []string{"-unix", "-dos", "-mac"} {
		name = strings.TrimSuffix(name, emacsSuffix)
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_. ", r) {
			return -1
		}
		return r
	}, name)
}

func isUTF8(name string) bool {
	name = squash(name)
	return strings.HasPrefix(name, "utf8") || name == "utf" || name == "u8" || name == "cp65001"
}

// lookUpCodec maps Python's names for encodings to decoders; nil if there is none.
func lookUpCodec(name string) encoding.Encoding {
	name = squash(name)
	switch name {
	case "ascii", "usascii", "646", "us":
		return encoding.Nop
	case "shiftjis", "sjis", "cp932", "ms932", "mskanji", "csshiftjis", "shiftjis2004", "shiftjisx0213":
		return japanese.ShiftJIS
	case "eucjp", "ujis", "eucjis2004", "eucjisx0213":
		return japanese.EUCJP
	case "iso2022jp":
		return japanese.ISO2022JP
	case "gbk", "cp936", "ms936", "gb2312", "euccn", "chinese":
		return simplifiedchinese.GBK
	case "gb18030":
		return simplifiedchinese.GB18030
	case "big5", "cp950", "ms950", "big5hkscs", "big5tw":
		return traditionalchinese.Big5
	case "euckr", "cp949", "ms949", "uhc", "korean", "ksc5601":
		return korean.EUCKR
	case "tis620", "iso885911", "thai":
		return charmap.Windows874
	}
	if part, ok := latinParts[strings.TrimPrefix(name, "iso")]; ok {
		name = "iso8859" + part
	}
	for _, candidate := range charmap.All {
		if codePage(squash(fmt.Sprint(candidate))) == codePage(name) {
			return candidate
		}
	}
	return nil
}

// latinParts gives the part of ISO 8859 behind each of its nicknames.
var latinParts = map[string]string{
	"latin": "1", "latin1": "1", "l1": "1", "8859": "1", "cp819": "1", "latin2": "2", "l2": "2", "latin3": "3", "latin4": "4",
	"cyrillic": "5", "arabic": "6", "greek": "7", "hebrew": "8", "latin5": "9", "latin6": "10", "latin7": "13",
	"latin8": "14", "latin9": "15", "l9": "15", "latin10": "16",
}

// codePage drops the vendor from a single-byte encoding's name: "cp1252" is "windows1252".
func codePage(name string) string {
	for _, vendor := range []string{"windowscodepage", "windows", "ibmcodepage", "ibm", "cp", "macintosh", "macroman", "mac"} {
		if rest, ok := strings.CutPrefix(name, vendor); ok {
			return rest
		}
	}
	return name
}

func transcode(data []byte, name string, codec encoding.Encoding) ([]byte, *Refusal) {
	decoded, err := codec.NewDecoder().Bytes(data)
	if err != nil {
		return data, &Refusal{1, fmt.Sprintf("not valid %s: %v", name, err)}
	}
	bad := bytes.IndexFunc(decoded, func(r rune) bool {
		return r == utf8.RuneError || codec == encoding.Nop && r >= utf8.RuneSelf
	})
	if bad >= 0 {
		return decoded, firstProblem(nil, string(decoded), bad, "a byte is not valid in the declared encoding "+name)
	}
	return decoded, nil
}
