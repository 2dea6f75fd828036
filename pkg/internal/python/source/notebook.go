package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strings"
)

// IsNotebook reports whether a path names a Jupyter notebook.
func IsNotebook(file string) bool { return strings.HasSuffix(file, ".ipynb") }

// IsPythonNotebook reports whether a notebook names no other language. One that cannot be read counts as Python, so that it is reported.
func IsPythonNotebook(content []byte) bool {
	var notebook struct {
		Metadata struct {
			Kernelspec   struct{ Language string }
			LanguageInfo struct{ Name string } `json:"language_info"`
		}
	}
	_ = json.Unmarshal(strictJSON(bytes.TrimPrefix(content, utf8BOM)), &notebook)
	languages := strings.ToLower(notebook.Metadata.Kernelspec.Language + notebook.Metadata.LanguageInfo.Name)
	return languages == "" || strings.Contains(languages, "python")
}

// strictJSON replaces NaN and Infinity, which Python writes into a notebook's outputs and JSON lacks, by numbers of the same length.
func strictJSON(data []byte) []byte {
	strict, inString := data, false
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			at++
		case !inString && (bytes.HasPrefix(data[at:], []byte("NaN")) || bytes.HasPrefix(data[at:], []byte("Infinity"))):
			if &strict[0] == &data[0] {
				strict = bytes.Clone(data)
			}
			copy(strict[at:], map[byte]string{'N': "111", 'I': "11111111"}[c])
		}
	}
	return strict
}

// Read returns the Python in a file: all of a module or script, or the code cells of a notebook.
// A notebook's lines have the numbers that they have in the file, and its other lines are empty.
func Read(file string, content []byte) (*Lines, *Refusal) {
	if !IsNotebook(file) {
		text, refusal := Decode(content)
		return NewLines(text), refusal
	}
	notebook, refusal := ReadNotebook(content)
	if refusal != nil {
		text, _ := Decode(content)
		return NewLines(text), refusal
	}
	return notebook.Lines, nil
}

// Notebook is the code cells of a Jupyter notebook, joined into one text of Python.
type Notebook struct {
	Lines   *Lines
	content []byte
	code    mappedText
	sources []span // of the code cells
}

// span is a range of bytes in a notebook's JSON.
type span struct{ start, end int32 }

// mappedText is text that remembers where each of its bytes is written in the JSON. A byte that was made up has an empty span.
type mappedText struct {
	bytes []byte
	spans []span
}

func (t *mappedText) add(text string, from span) {
	t.bytes = append(t.bytes, text...)
	for range len(text) {
		t.spans = append(t.spans, from)
	}
}

func (t *mappedText) copyFrom(other mappedText, start, end int) {
	t.bytes, t.spans = append(t.bytes, other.bytes[start:end]...), append(t.spans, other.spans[start:end]...)
}

// cellStart is where a cell's code starts in the text. Cells count from 1, Markdown cells included.
type cellStart struct{ offset, number int }

// ReadNotebook reads a notebook of format 3 or 4.
func ReadNotebook(content []byte) (*Notebook, *Refusal) {
	start := len(content) - len(bytes.TrimPrefix(content, utf8BOM))
	r := notebookReader{Notebook: &Notebook{content: content}, decoder: json.NewDecoder(bytes.NewReader(strictJSON(content[start:]))), start: start}
	fileLines := NewLines(string(content))
	if len(bytes.TrimSpace(content[start:])) > 0 { // editors create a notebook as an empty file
		if err := r.readCells(); err != nil {
			return nil, &Refusal{fileLines.Line(uint32(r.offset())), "not a notebook's JSON: " + err.Error()}
		}
	}
	r.Lines = &Lines{text: string(r.code.bytes), cells: r.cells}
	offset := 0
	for _, lineStart := range fileLines.starts {
		for offset < len(r.code.spans) && r.code.spans[offset].start < int32(lineStart) {
			offset++
		}
		r.Lines.starts = append(r.Lines.starts, uint32(offset))
	}
	return r.Notebook, nil
}

type notebookReader struct {
	*Notebook
	decoder *json.Decoder
	start   int // of the JSON, after a BOM
	cells   []cellStart
	count   int
}

func (r *notebookReader) offset() int { return r.start + int(r.decoder.InputOffset()) }

func (r *notebookReader) skip() error { return r.decoder.Decode(new(json.RawMessage)) }

// each calls visit for each item of the next array, or after each key of the next object. visit must read one value.
func (r *notebookReader) each(opening json.Delim, visit func(key string) error) error {
	if token, err := r.decoder.Token(); err != nil {
		return err
	} else if token != opening {
		return fmt.Errorf("expected %v", opening)
	}
	for r.decoder.More() {
		key := ""
		if opening == '{' {
			token, err := r.decoder.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

// readCells reads a notebook, or one of the worksheets that format 3 has.
func (r *notebookReader) readCells() error {
	return r.each('{', func(key string) error {
		switch key {
		case "cells":
			return r.each('[', func(string) error { return r.readCell() })
		case "worksheets":
			return r.each('[', func(string) error { return r.readCells() })
		}
		return r.skip()
	})
}

func (r *notebookReader) readCell() error {
	var kind string
	var source json.RawMessage
	var end int
	err := r.each('{', func(key string) error {
		switch key {
		case "cell_type":
			return r.decoder.Decode(&kind)
		case "source", "input":
			defer func() { end = r.offset() }()
			return r.decoder.Decode(&source)
		}
		return r.skip()
	})
	if r.count++; err == nil && kind == "code" {
		r.cells = append(r.cells, cellStart{len(r.code.bytes), r.count})
		r.sources = append(r.sources, span{int32(end - len(source)), int32(end)})
		r.code.addCell(unquote(source, end-len(source)))
	}
	return err
}

// unquote joins the strings in a valid JSON value, which starts at an offset of the file.
func unquote(value []byte, offset int) (text mappedText) {
	inString := false
	for at := 0; at < len(value); {
		size, decoded := 1, value[at:at+1]
		switch {
		case value[at] == '"':
			inString, decoded = !inString, nil
		case !inString:
			decoded = nil
		case value[at] == '\\':
			if size = 2; value[at+1] == 'u' {
				size = 6
				if isHighSurrogate := value[at+2]|0x20 == 'd' && strings.IndexByte("89abAB", value[at+3]) >= 0; isHighSurrogate && bytes.HasPrefix(value[at+6:], []byte(`\u`)) {
					size = 12
				}
			}
			var char string
			_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, value[at:at+size]), &char)
			decoded = []byte(char)
		}
		text.add(string(decoded), span{int32(offset + at), int32(offset + at + size)})
		at += size
	}
	return text
}

// Locate reports whether an offset of the file lies in the source of a code cell, and whether it is Python there and not a magic.
func (n *Notebook) Locate(offset int) (inCode, isPython bool) {
	holds := func(spans []span) bool {
		at := sort.Search(len(spans), func(i int) bool { return int(spans[i].end) > offset })
		return at < len(spans) && int(spans[at].start) <= offset
	}
	return holds(n.sources), holds(n.code.spans)
}

// IsWritten reports whether the byte at an offset of the code is in the file, and not part of what replaces a magic.
func (n *Notebook) IsWritten(offset int) bool {
	return n.code.spans[offset].start < n.code.spans[offset].end
}

// Cell returns the number of the notebook's cell that holds an offset, or 0 if the text is not a notebook's.
func (l *Lines) Cell(offset int) int {
	after := sort.Search(len(l.cells), func(i int) bool { return l.cells[i].offset > offset })
	if after == 0 {
		return 0
	}
	return l.cells[after-1].number
}

// Edit replaces a range of a text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns the notebook's file with some edits to its code, which must be sorted and must not overlap.
// Every other byte is kept, and so is the number of lines in the file.
func (n *Notebook) Apply(edits []Edit) ([]byte, error) {
	var out bytes.Buffer
	done := int32(0)
	replace := func(old span, text string) {
		out.Write(n.content[done:old.start])
		done = old.end
		var quoted bytes.Buffer
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text) // a string always encodes
		out.Write(quoted.Bytes()[1 : quoted.Len()-len("\"\n")])
	}
	for _, edit := range edits {
		if edit.Start == edit.End {
			at, err := n.insertionPoint(edit.Start)
			if err != nil {
				return nil, err
			}
			if edit.Start > 0 && n.code.isMadeUp(edit.Start-1) && strings.HasSuffix(edit.Text, "\n") {
				edit.Text = "\n" + strings.TrimSuffix(edit.Text, "\n") // after a cell's last line, which has no line break
			}
			replace(span{at, at}, edit.Text)
		}
		for offset := edit.Start; offset < edit.End; offset++ {
			switch old := n.code.spans[offset]; {
			case n.code.isMadeUp(offset) && (n.code.bytes[offset] != '\n' || offset == edit.Start):
				return nil, errMagic
			case old.start >= done: // the bytes of one escape share a span
				replace(old, edit.Text)
				edit.Text = ""
			}
		}
	}
	out.Write(n.content[done:])
	return out.Bytes(), nil
}

var errMagic = errors.New("the edit lies in a magic command of the notebook")

func (t *mappedText) isMadeUp(offset int) bool { return t.spans[offset].start == t.spans[offset].end }

// insertionPoint returns the place in the JSON that follows the code before an offset, so that new lines join that code's cell.
func (n *Notebook) insertionPoint(offset int) (int32, error) {
	switch {
	case offset > 0:
		return n.code.spans[offset-1].end, nil
	case len(n.code.spans) > 0 && !n.code.isMadeUp(0):
		return n.code.spans[0].start, nil
	}
	return 0, errMagic
}
