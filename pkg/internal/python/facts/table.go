package facts

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// tableAlignment is the alignment of every table in the encoded data, in bytes.
const tableAlignment = 4

// table writes rows as they lie in memory, or reads them by pointing into the
// input. Byte order does not matter, since a cache never moves to another machine.
func table[Row any](c *codec, rows *[]Row) {
	rowType := reflect.TypeFor[Row]()
	mustBePlain(rowType)
	count := c.length(len(*rows))
	size := count * int(rowType.Size())
	if !c.reading {
		c.out = append(c.out, make([]byte, -len(c.out)&(tableAlignment-1))...)
		c.out = append(c.out, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*rows))), size)...)
		return
	}
	padding := (len(c.in) - c.size) & (tableAlignment - 1)
	if c.failed = c.failed || padding+size > len(c.in); c.failed {
		return
	}
	data := c.in[padding : padding+size]
	if c.in = c.in[padding+size:]; count == 0 {
		return
	}
	if uintptr(unsafe.Pointer(unsafe.StringData(data)))%tableAlignment != 0 {
		data = strings.Clone(data)
	}
	*rows = unsafe.Slice((*Row)(unsafe.Pointer(unsafe.StringData(data))), count)
}

// plainRows holds the types that have passed mustBePlain.
var plainRows sync.Map

// mustBePlain panics unless a row is safe to cast from bytes. A pointer read
// back from a file would point anywhere, and a wider number would be misaligned.
func mustBePlain(row reflect.Type) {
	if _, checked := plainRows.Load(row); checked {
		return
	}
	if !isPlain(row) {
		panic(fmt.Sprintf("facts: a row of a table may hold only integers of up to 32 bits, and %v holds more", row))
	}
	plainRows.Store(row, true)
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return true
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isPlain(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return false
}
