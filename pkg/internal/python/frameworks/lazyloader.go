package frameworks

var lazyLoader = Framework{
	Name: "lazy_loader", Package: "lazy_loader",
	Calls: []Call{{Name: "lazy_loader.attach", Effect: AttachesLazyNames}},
}

// The arguments of lazy_loader.attach.
var (
	LazySubmodules = Argument{1, "submodules"}
	LazyAttributes = Argument{2, "submod_attrs"}
)
