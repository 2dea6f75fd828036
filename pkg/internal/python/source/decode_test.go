package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/python/source"
)

func TestDecodeHonoursTheCookie(t *testing.T) {
	for data, want := range map[string]string{
		"\xef\xbb\xbfé":                             "é",
		"\xef\xbb\xbf# coding: UTF_8\né":            "é",
		"# -*- coding: latin-1-unix -*-\n\xe9":      "é",
		"#!/bin/python\r# coding=ISO-8859-15\r\xa4": "€",
		"# vim: fileencoding=cp1251\n\xe6":          "ж",
		"# coding: koi8_r\n\xd6":                    "ж",
		"# coding: cp866\n\xa6":                     "ж",
		"# coding: mac-roman\n\x8e":                 "é",
		"# coding: euc-kr\n\xc7\xd1":                "한",
		"x = 1\n# coding: latin-1\né":               "é",
		"\n\n# coding: latin-1\né":                  "é",
	} {
		text, problem := source.Decode([]byte(data))
		assert.Nil(t, problem, data)
		lines := source.NewLines(text)
		assert.Equal(t, want, lines.Text(lines.Count()), data)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for data, want := range map[string]source.Refusal{
		"a\n\xe9":                         {Line: 2, Reason: "invalid UTF-8; declare the file's encoding"},
		"a\nb\n\x00":                      {Line: 3, Reason: "the source contains a NUL byte"},
		"\n# coding: klingon\n":           {Line: 2, Reason: `unsupported encoding "klingon"`},
		"# coding: ascii\né":              {Line: 2, Reason: "a byte is not valid in the declared encoding ascii"},
		"\xef\xbb\xbf# coding: latin-1\n": {Line: 1, Reason: `a UTF-8 BOM contradicts the declared encoding "latin-1"`},
		"\xff\xfea\x00":                   {Line: 1, Reason: "the file is UTF-16; Python needs UTF-8"},
	} {
		_, problem := source.Decode([]byte(data))
		assert.Equal(t, &want, problem, data)
	}
}
