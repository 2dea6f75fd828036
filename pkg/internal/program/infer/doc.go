// Package infer works out which definitions each use of a name in a program may mean.
//
// Its input is the expressions that package lower made of each file, and the
// modules that package imports found for each import. Its output is a [Graph].
// Take this program:
//
//	class Cart:
//	    def total(self): ...
//	class Order:
//	    def total(self): ...
//
//	def show(thing):
//	    thing.total()
//
//	cart = Cart()
//	cart.total()
//	show(cart)
//
// # Values
//
// Every expression has a value, which is the set of things that it may be. Each
// member of the set is an atom: a module, a class, an instance of a class, a
// function, and so on. The value of Cart is {class Cart}, and that of cart is
// {instance of Cart}. An expression also has refs, which are the definitions that
// it names. Looking up total on the value of cart gives the refs {Cart.total}, so
// the call cart.total() is resolved to that method and to no other.
//
// A value is open if it may also be something unknown. The value of thing is
// open, since anyone may call show. An attribute of an open value is possible for
// every member of that name in the project, so thing.total() is a possible call
// of Order.total. A value that is not open rules all other members out, and for
// that reason only proof may close a value. A cycle, or a set that grows too
// large, opens it.
//
// # Hints
//
// A hint is a value that some call passes for a parameter. The call show(cart)
// gives thing the hint {instance of Cart}, so thing.total() is resolved to
// Cart.total. A hint leaves the parameter open, so Order.total remains possible.
// An annotation closes it, to the type and the hints. fake.go makes up for the
// arguments that no hint carries, such as those that pass through *args.
//
// Expressions are evaluated on demand, and their results are cached. A hint may
// lead to another call and so to another hint, so they are passed on in three
// rounds. Each round evaluates again only what read a hint that has changed.
//
// # Jobs and keys
//
// The work is cut into jobs, four for each module, and a run into stages. What a
// job tells others, such as a hint, is a contribution, and it is visible only from
// the next stage on. So no result depends on the order of the jobs, and two workers
// can share them. See job.go and team.go.
//
// All that a job may read of another module has a key: the global cart of this
// module, the hints for thing, the classes that have a member total. The accessors
// in access.go record each read. The state that a run stores has each job's reads
// and contributions, and a hash for each key.
//
// A refresh runs the jobs of the changed modules, and those that read a key whose
// hash or contributions have changed. If show is edited, that is this module alone.
// If the last line becomes show(Order()), the hints for thing change, and so whoever
// read them runs too. See refresh.go.
//
// # Output
//
// A site is one place where a name is used, such as the total in cart.total().
// The definitions that it may mean are its targets. Sites that spell the same
// name and have the same targets form a group, so that the targets are stored
// once. The members that a site may mean only because they have its name are its
// namesakes. Many groups share one list of them.
//
// A site may also reach symbols that it does not name, as a line does that hands
// an object to a library. Those targets escape, and the site's role says why. See escape.go.
//
// # Other terms
//
// A unit is a module together with what has been worked out about it. A word is
// an interned name. Something is outside if it belongs to the standard library or
// to another distribution. Package libraries says what such a name has and gives.
//
// [Resolve] lists the steps in order, and evaluate.go has a case for each kind of
// expression. The directory testdata/rules shows each rule as commented Python.
package infer
