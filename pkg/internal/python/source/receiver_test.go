package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/python/source"
)

func TestReceiverBefore(t *testing.T) {
	for line, want := range map[string]string{
		"x = self.cart.save()":         "self.cart",
		"print(carts[a + 1].save())":   "carts[a + 1]",
		"return make(1, 2).b.save":     "make(1, 2).b",
		"not größe.save()":             "größe",
		"save()":                       "",
		"    .save()":                  "",
		"    ).save()":                 "",
		"    .filter(a=1).first.save(": "",
	} {
		assert.Equal(t, want, source.ReceiverBefore(line, strings.Index(line, "save")), line)
	}
}

func FuzzReceiverBefore(f *testing.F) {
	f.Add("carts[a].b().save()", 13)
	f.Fuzz(func(t *testing.T, line string, offset int) {
		if receiver := source.ReceiverBefore(line, offset); receiver != "" {
			assert.True(t, strings.HasSuffix(line[:offset], receiver+"."))
		}
		if name, start := source.NameAt(line, offset); name != "" {
			assert.True(t, start <= offset && offset < start+len(name))
		}
	})
}
