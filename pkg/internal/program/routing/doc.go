// Package routing works out the routes of a Django, Flask, FastAPI or Starlette project without running it.
//
// Routes are built by ordinary code, as the application starts:
//
//	urlpatterns = [path("", home)]
//	for name in ["books", "films"]:
//	    urlpatterns += [path(f"{name}/", include(f"shop.{name}.urls"))]
//
// So the package steps through that code, with a small model of Python: strings, lists, dictionaries, and the
// project's functions, classes and instances. Nothing of a library runs. What its functions do to routes comes from
// the tables in package frameworks, and any other result is unknown.
//
// An unknown part of a string is a wildcard, and an unknown part of a list is a hole. If a condition is unknown, both
// branches run, and what they declare is conditional. A loop runs once for a hole. A budget bounds the work.
//
// Little code has to run. A module runs if it declares routes or registers something, or when one of its variables is
// read. Its classes, functions and imports are found in its facts, so most modules are never parsed.
//
// The result is a tree of entries, which [Find] flattens into routes. Each hole and wildcard in it becomes a gap, and so
// does each declaration that did not end up in it. The answer is complete only where there is no gap.
package routing
