package frameworks

// DependencyPackage is the framework that calls a function's dependencies before the function.
const DependencyPackage = "fastapi"

// DependencyMarkers are the short names of what declares a dependency.
var DependencyMarkers = []string{"fastapi.Depends", "fastapi.Security"}

// DependencyHolders are the short names of the classes that take dependencies for all their routes.
var DependencyHolders = []string{"fastapi.FastAPI", "fastapi.APIRouter"}

// The methods of such a holder. A RouteDecorator returns a decorator, and a RouteAdder takes the function.
var (
	DependentRouteDecorators = []string{"get", "post", "put", "patch", "delete", "head", "options", "trace", "api_route", "websocket"}
	DependentRouteAdders     = []string{"add_api_route", "add_api_websocket_route"}
)

// The names by which holders are joined, and dependencies replaced.
const (
	IncludesHolder      = "include_router"
	DependencyOverrides = "dependency_overrides"
)

// The arguments that have to do with dependencies.
var (
	Dependency        = Argument{0, "dependency"}
	Dependencies      = Argument{-1, "dependencies"}
	IncludedHolder    = Argument{0, "router"}
	DependentEndpoint = Argument{1, "endpoint"}
)
