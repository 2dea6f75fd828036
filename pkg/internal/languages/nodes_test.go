//go:build cgo

package languages

import (
	"reflect"
	"slices"
	"testing"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fieldLayout is where a field lies in its struct, and what it holds.
type fieldLayout struct {
	name         string
	offset, size uintptr
	kind         reflect.Kind
}

func layoutOf(structType reflect.Type) (fields []fieldLayout) {
	for i := range structType.NumField() {
		field := structType.Field(i)
		kind := field.Type.Kind()
		if kind == reflect.UnsafePointer {
			kind = reflect.Pointer
		}
		fields = append(fields, fieldLayout{field.Name, field.Offset, field.Type.Size(), kind})
	}
	return fields
}

// nodesOf overwrites the start of a sitter.Node with a TSNode, and copies the rest from the root.
func TestTheBindingsNodeHasTheLayoutThatNodesOfAssumes(t *testing.T) {
	node, ours := reflect.TypeFor[sitter.Node](), reflect.TypeFor[cNode]()
	require.Equal(t, 2, node.NumField(), "a new field would be copied from the root, where it may not belong")
	require.Equal(t, fieldLayout{"c", 0, ours.Size(), reflect.Struct}, layoutOf(node)[0])
	assert.Equal(t, layoutOf(ours), layoutOf(node.Field(0).Type))
	assert.Equal(t, reflect.TypeFor[*sitter.Tree](), node.Field(1).Type)
}

// The C walk declares the cursor itself, and tree-sitter writes a whole one into that.
func TestTheBindingsCursorHasTheLayoutThatNodesOfAssumes(t *testing.T) {
	field, found := reflect.TypeFor[sitter.TreeCursor]().FieldByName("c")
	require.True(t, found)
	theirs, ours := field.Type.Elem(), reflect.TypeFor[cCursor]()
	assert.Equal(t, layoutOf(ours), layoutOf(theirs))
}

func TestNodesOfFindsWhatAWalkThroughTheBindingDoes(t *testing.T) {
	grammar := languageNamed("go").grammar
	// This has more nodes than nodesOf guesses from its size, so the second walk runs too.
	root, err := sitter.ParseCtx(t.Context(), []byte("package p\nfunc f(a, b int) int { return g(a)[b] + 1 }\n"), grammar)
	require.NoError(t, err)
	var walked []sitter.Node
	var walk func(*sitter.Node)
	walk = func(n *sitter.Node) {
		walked = append(walked, *n)
		for i := range int(n.ChildCount()) {
			walk(n.Child(i))
		}
	}
	walk(root)
	require.Greater(t, len(walked), 20)
	found := nodesOf(root, slices.Repeat([]bool{true}, int(grammar.SymbolCount())))
	assert.True(t, slices.Equal(walked, found), "walked %d nodes and found %d", len(walked), len(found))
}
