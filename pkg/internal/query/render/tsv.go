package render

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"codemap/pkg/internal/base/textfile"
)

// writeTSV prints the rows on stdout, and the result's other keys as JSON on stderr.
func (p *Printer) writeTSV(result Result) {
	rows := result.Rows()
	var names []string
	var fields [][]int
	for _, field := range reflect.VisibleFields(reflect.TypeOf(rows.Empty)) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names, fields = append(names, name), append(fields, field.Index)
		}
	}
	if !p.wroteHeader && rows.Len > 0 {
		p.wroteHeader = true
		_, _ = fmt.Fprintln(p.out, strings.Join(names, "\t"))
	}
	escaper := strings.NewReplacer(`\`, `\\`, "\t", `\t`)
	cells := make([]string, len(fields))
	for i := range rows.Len {
		row := reflect.ValueOf(rows.At(i))
		for column, field := range fields {
			cells[column] = textfile.Printable(escaper.Replace(cell(row.FieldByIndex(field))))
		}
		_, _ = fmt.Fprintln(p.out, strings.Join(cells, "\t"))
	}
	var rest map[string]json.RawMessage
	if rows.keys != nil && json.Unmarshal(marshal(result), &rest) == nil {
		for _, key := range rows.keys {
			delete(rest, key)
		}
		_ = p.out.Flush()
		_, _ = p.streams.Err.Write(append(appendASCII(nil, marshal(rest), true), '\n'))
	}
}

// cell gives null as nothing, a string as itself, and anything else as JSON.
func cell(value reflect.Value) string {
	if value.Kind() == reflect.Pointer && !value.IsNil() {
		value = value.Elem()
	}
	if value.Kind() == reflect.String {
		return value.String()
	}
	if text := string(marshal(value.Interface())); text != "null" {
		return text
	}
	return ""
}
