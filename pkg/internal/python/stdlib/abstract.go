package stdlib

import (
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// abstractMethods has what a subclass of each class of collections.abc must define.
var abstractMethods = map[string]string{
	"Container": "__contains__", "Hashable": "__hash__", "Iterable": "__iter__", "Iterator": "__next__", "Sized": "__len__", "Callable": "__call__",
	"Reversible": "__iter__ __reversed__", "Collection": "__contains__ __iter__ __len__", "Generator": "send throw",
	"Sequence": "__getitem__ __len__", "MutableSequence": "__delitem__ __getitem__ __len__ __setitem__ insert",
	"Set": "__contains__ __iter__ __len__", "MutableSet": "__contains__ __iter__ __len__ add discard",
	"Mapping": "__getitem__ __iter__ __len__", "MutableMapping": "__delitem__ __getitem__ __iter__ __len__ __setitem__",
	"Awaitable": "__await__", "AsyncIterable": "__aiter__", "AsyncIterator": "__anext__",
}

// AbstractMethods returns the abstract methods of a class of collections.abc, which is named with its module, or of its alias in typing.
func AbstractMethods(class string) []string {
	if module := pyname.Parent(class); module != "collections.abc" && module != "_collections_abc" && (module != "typing" || class == "typing.Set") {
		return nil
	}
	return strings.Fields(abstractMethods[pyname.Last(class)])
}
