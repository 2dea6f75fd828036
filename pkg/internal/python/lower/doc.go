// Package lower turns the syntax tree of one file into facts.Code: a graph of
// small expressions, and a list of the places that use them. It works out scopes
// and control flow, so package infer never sees a statement or a local variable.
//
// It walks the file once, in the order that Python would run it, and keeps for
// each variable the expression that the variable holds at that point. Reading a
// local variable gives that expression. Take this function:
//
//	def total(cart, fresh):
//	    if fresh:
//	        cart = Cart()
//	    return cart.sum()
//
// At first cart holds the expression "parameter cart". The branch sets it to
// "call of the global Cart", and is then undone, so that the other branch starts
// from the same state. Where the branches meet, cart holds a phi: an expression
// that may be either of two bindings, as in SSA form. So the last line becomes
//
//	phi(Cart(), parameter cart).sum()
//
// A use is a place where a name is written that may mean a definition, or where
// syntax calls a special method. Its role says what the code does there, such as
// calling, reading or passing on. The body above has two uses, Cart and sum, and
// both are calls. Reading cart or fresh is not a use, since a local variable is
// not a symbol that anyone can ask about. The owner of a use is the symbol whose
// code it stands in, here total.
//
// Some reads come before the bindings that they may see: the start of a loop sees
// what its end assigns, and a closure sees all that its enclosing function
// assigns. Such a read gives a forward, an empty expression that is defined when
// the loop or the scope ends. The graph can therefore have cycles. A global that
// a function reads is left as a name, for infer to look up.
//
// A word is an interned name. Equal expressions are interned too, so that infer
// evaluates each of them once.
package lower
