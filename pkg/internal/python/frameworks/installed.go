package frameworks

import (
	"slices"
	"strings"
)

// This file has what the source of an installed framework does not show.

var httpMethods = []string{"get", "post", "put", "patch", "delete", "head", "options", "trace"}

// dispatchedNames lists the packages whose classes look up a member by a wholly computed name, with the names that this may be.
// The strings of the same module and of the project need no entry. Any public method may be called in a package that is not listed.
var dispatchedNames = []struct {
	module string
	names  []string
}{
	{"rest_framework.viewsets", []string{"list", "create", "retrieve", "update", "partial_update", "destroy"}},
	{"rest_framework.views", httpMethods},
	{"rest_framework", nil},
	{"django", nil},
	{"flask.views", httpMethods},
	{"starlette.endpoints", httpMethods},
	{"tornado.web", httpMethods},
	{"aiohttp.web_urldispatcher", httpMethods},
	{"pydantic", nil},
	{"torch.nn.modules.module", nil},
}

// DispatchedNames returns the names that the classes of a module look up by a wholly computed name, if those are known.
func DispatchedNames(module string) (names []string, isKnown bool) {
	for _, row := range dispatchedNames {
		if rest, ok := strings.CutPrefix(module, row.module); ok && (rest == "" || rest[0] == '.') {
			return row.names, true
		}
	}
	return nil, false
}

// CopiesMethods reports whether a class method of this name returns a subclass that also has the methods of its argument.
func CopiesMethods(method string) bool { return method == "from_queryset" }

// SurvivesMetaclass reports whether an instance of a class, given by the name where it is defined, stays what it is as a variable of a model.
func SurvivesMetaclass(class string) bool {
	return slices.Contains([]string{"django.db.models.manager.BaseManager"}, class)
}

// TypeOfMember returns the dotted name of the class that a member holds, where a framework has no annotation to say so. Otherwise it returns "".
// class is the one that defines the member.
func TypeOfMember(class, member string) string {
	switch class + "." + member {
	case "django.views.generic.base.View.request":
		return "django.http.HttpRequest"
	case "django.http.request.HttpRequest.GET", "django.http.request.HttpRequest.POST":
		return "django.http.QueryDict"
	case "django.http.request.HttpRequest.FILES":
		return "django.utils.datastructures.MultiValueDict"
	case "django.http.request.HttpRequest.headers":
		return "django.http.request.HttpHeaders"
	case "django.http.request.HttpRequest.META", "django.http.request.HttpRequest.COOKIES", "django.views.generic.base.View.kwargs",
		"django.forms.forms.BaseForm.cleaned_data", "django.forms.forms.BaseForm.fields", "django.forms.widgets.Widget.attrs":
		return "builtins.dict"
	case "rest_framework.views.APIView.request":
		return "rest_framework.request.Request"
	}
	return ""
}

// IsTemplateContext reports whether a class, given by the name where it is defined, only holds a template's variables.
func IsTemplateContext(class string) bool {
	return strings.HasPrefix(class, "django.template.context.")
}

// BaseArgument returns the argument from which a function, given by its dotted name, derives the class that it returns.
func BaseArgument(function string) Argument {
	if strings.HasPrefix(function, "django.forms.") && strings.HasSuffix(function, ".modelform_factory") {
		return Argument{1, "form"}
	}
	return Argument{}
}
