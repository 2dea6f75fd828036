package frameworks

// The names by which a class-based view is set up.
const (
	// AllowedMethods is the attribute that limits the HTTP methods of a Django view, and FlaskMethods that which lists those of a Flask view.
	AllowedMethods, FlaskMethods = "http_method_names", "methods"
	// MethodDecorator is the short name of a class decorator that wraps the method which DecoratedMethod names.
	MethodDecorator = "django.method_decorator"
	// RestPackage has the viewsets. ActionDecorator is a short name, and CurrentAction holds the name of the method that serves the request.
	RestPackage, ActionDecorator, CurrentAction = "rest_framework", "rest_framework.action", "action"
)

// The arguments that name a view's methods.
var (
	DecoratedMethod = Argument{1, "name"}
	ViewActions     = Argument{0, "actions"}
)

// ActionParameters are the keywords that ActionDecorator takes for itself. It gives the others to as_view.
var ActionParameters = []string{"methods", "detail", "url_path", "url_name"}

// Viewsets are the short names of the views that have actions.
var Viewsets = []string{
	"rest_framework.ViewSetMixin", "rest_framework.ViewSet", "rest_framework.GenericViewSet", "rest_framework.ReadOnlyModelViewSet", "rest_framework.ModelViewSet",
}

// FlaskPackage makes JSON of the dataclasses that a view returns, or gives to MakesJSON.
const FlaskPackage, MakesJSON = "flask", "jsonify"

// ResponseModel is the argument of a FastAPI route that says which attributes of the result are read.
var ResponseModel = Argument{-1, "response_model"}
