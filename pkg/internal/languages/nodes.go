//go:build cgo

package languages

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// From tree-sitter's C interface, which the binding links and does not export.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint16_t ts_node_symbol(TSNode);

// find_nodes stores the wanted nodes in found, up to room of them, and returns how many there are in all.
static size_t find_nodes(TSNode root, const bool *wanted, size_t symbols, TSNode *found, size_t room) {
	size_t count = 0;
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (bool more = true; more;) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		uint16_t symbol = ts_node_symbol(node);
		if (symbol < symbols && wanted[symbol] && count++ < room) found[count - 1] = node;
		if (ts_tree_cursor_goto_first_child(&cursor)) continue;
		while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) more = ts_tree_cursor_goto_parent(&cursor);
	}
	ts_tree_cursor_delete(&cursor);
	return count;
}
*/
import "C"

import (
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// These names let nodes_test.go, which cannot import "C", compare the declarations above with the binding's.
type (
	cNode   = C.TSNode
	cCursor = C.TSTreeCursor
)

// nodesOf returns the nodes whose symbol is wanted, in source order.
// The walk is in C, since one from Go takes twice as long as the parse. The casts rely on the private
// layout of sitter.Node, which starts with a TSNode; nodes_test.go fails if that changes.
func nodesOf(root *sitter.Node, wanted []bool) []sitter.Node {
	const bytesPerNode = 8 // a guess; a wrong one costs a second walk
	var found []cNode
	count := int(root.EndByte()) / bytesPerNode
	for count >= len(found) {
		found = make([]cNode, count+1)
		count = int(C.find_nodes(*(*cNode)(unsafe.Pointer(root)), (*C.bool)(&wanted[0]), C.size_t(len(wanted)), &found[0], C.size_t(len(found))))
	}
	nodes := make([]sitter.Node, count)
	for i := range nodes {
		nodes[i] = *root
		*(*cNode)(unsafe.Pointer(&nodes[i])) = found[i]
	}
	return nodes
}
