package facts

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func assertRefused[Row any](t *testing.T) {
	t.Helper()
	rows := make([]Row, 1)
	assert.Panics(t, func() { table(&codec{}, &rows) }, "writing %T", rows)
	assert.Panics(t, func() { table(&codec{reading: true}, &rows) }, "reading %T", rows)
}

func TestTableRefusesRowsThatAreNotPlainNumbers(t *testing.T) {
	assertRefused[*uint32](t)
	assertRefused[struct{ Name string }](t)
	assertRefused[struct{ Items []ID }](t)
	assertRefused[struct{ Names map[Word]ID }](t)
	assertRefused[struct{ Value any }](t)
	assertRefused[struct{ Nested [2]struct{ Next *Expr } }](t)
	assertRefused[struct{ Wide uint64 }](t) // tables are aligned to four bytes only
}

// fill gives every exported field below v a value of its own, so that a field that the codec forgets shows.
func fill(v reflect.Value, next *int) {
	*next++
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), next)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				fill(v.Field(i), next)
			}
		}
	case reflect.String:
		v.SetString(strings.Repeat("x", *next))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(*next).Convert(v.Type()))
	}
}

func fullFile() *File {
	file := new(File)
	fill(reflect.ValueOf(file).Elem(), new(int))
	file.Code.Uses[0] = NewUse(7, 8, AddsItems, 9, 10)
	return file
}

func TestEveryFieldSurvivesEncoding(t *testing.T) {
	for _, file := range []*File{{}, fullFile()} {
		encoded := string(file.Encode(nil))
		assert.Zero(t, len(encoded)%4)
		for shift := range 4 { // the data may start at any address
			decoded, err := Decode((strings.Repeat(" ", shift) + encoded)[shift:])
			require.NoError(t, err)
			assert.Equal(t, file, decoded)
		}
	}
}

func TestDecodeRefusesDataOfTheWrongLength(t *testing.T) {
	encoded := string(fullFile().Encode(nil))
	for length := range len(encoded) {
		_, err := Decode(encoded[:length])
		require.ErrorIs(t, err, ErrMalformed, "cut to %d bytes", length)
	}
	_, err := Decode(encoded + "\x00")
	assert.ErrorIs(t, err, ErrMalformed)
}
