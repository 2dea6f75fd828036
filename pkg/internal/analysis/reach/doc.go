// Package reach holds the graph of what can run from where. The testselect and deadcode packages each fill one
// with edges by their own rules, and walk it.
//
// A node is a symbol, or one of two nodes that every module has. Its import node stands for the code that runs when
// it is imported, and its main node for the code under its main guard. An edge says that when one node runs, the
// other may. Take this module:
//
//	class Cart:
//	    def total(self): ...
//
//	def checkout(cart):
//	    return cart.total()
//
//	if __name__ == "__main__":
//	    checkout(Cart())
//
// Its main node leads to its import node, to checkout and to Cart. In turn, checkout leads to Cart.total.
//
// That last step passes through a hub, a helper node for all the uses that spell one name and have the same targets.
// If 100 functions call cart.total() and 300 classes define total, the hub needs 400 edges in place of 30,000.
//
// An edge may also have a gate: a third node, which must be reached too. Test selection makes Cart the gate of the
// edge to Cart.total, since a test that never gets a Cart cannot run its method.
package reach
