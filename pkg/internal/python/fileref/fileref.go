// Package fileref finds the names of Python code in files that are not Python: configuration, templates and Cython.
//
// It only reads text. Package infer decides what each name means, and drops those that mean nothing in the project.
package fileref

import "codemap/pkg/internal/python/pyname"

// Ref is a name in such a file.
type Ref struct {
	Kind Kind
	Text string
	// Offset is where Text starts in the file's text.
	Offset int
	// MayBeData is set for a dotted name that could as well be the name of a file, a host or a key, and for a string that could be an endpoint.
	MayBeData bool
}

// Kind says how a name is written.
type Kind uint8

// The kinds, each with an example.
const (
	Dotted   Kind = iota // shop.cart.Cart, shop.cli:main
	Module               // python -m shop
	Script               // python tools/seed.py
	InModule             // the cart.py:main of shop/cart.py:main
	Inline               // python -c "import shop"

	Attribute // {{ cart.total }}
	Variable  // {{ cart }}
	Tag       // {% basket %}
	Filter    // {{ price|money }}
	Callee    // {{ total(cart) }}, or the "money" of map("money")
	Endpoint  // {{ url_for("shop.cart") }}
	RouteName // {% url "shop:cart" %}
	Library   // {% load shop_tags %}
	Include   // {% include "cart.html" %}

	CythonName   // total(cart)
	CythonMember // cart.total(), def total(self)
	CythonImport // from shop.cart import total
)

// nameEnd returns where the name that starts at an offset ends; the offset itself if there is none.
func nameEnd(text string, start int) int {
	for i, r := range text[start:] {
		if !pyname.IsNameRune(r) {
			return start + i
		}
	}
	return len(text)
}

func newRef(kind Kind, text string, offset int) Ref {
	return Ref{Kind: kind, Text: text, Offset: offset}
}
