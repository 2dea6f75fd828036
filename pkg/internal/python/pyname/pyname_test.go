package pyname

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpecialNames(t *testing.T) {
	for _, c := range []struct {
		name                           string
		dunder, protocol, classPrivate bool
	}{
		{"__init__", true, true, false},
		{"_repr_html_", false, true, false},
		{"__secret", false, false, true},
		{"__secret_", false, true, true},
		{"_private", false, false, false},
		{"class_", false, false, false},
		{"__", false, false, false},
		{"____", false, false, false},
		{"", false, false, false},
	} {
		assert.Equal(t, c.dunder, IsDunder(c.name), "IsDunder(%q)", c.name)
		assert.Equal(t, c.protocol, IsProtocolName(c.name), "IsProtocolName(%q)", c.name)
		assert.Equal(t, c.classPrivate, IsClassPrivate(c.name), "IsClassPrivate(%q)", c.name)
	}
}

func TestDottedNames(t *testing.T) {
	assert.Equal(t, []string{"c", "a.b", "a", ""}, []string{Last("a.b.c"), Parent("a.b.c"), Last("a"), Parent("a")})
	assert.True(t, IsIn("shop.cart", "shop"))
	assert.False(t, IsIn("shopping", "shop"))
}
