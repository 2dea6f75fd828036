package frameworks

import (
	"slices"
	"strings"
)

// This file lists the names that show which routes a test requests.

// IsClientName reports whether a name is that of a test client, its class or its factory: client, APIClient, test_client.
func IsClientName(name string) bool {
	return strings.HasSuffix(name, "client") || strings.HasSuffix(name, "Client") || name == "TestApp"
}

// RequestURL returns the argument that has the URL, if a client's method makes a request.
func RequestURL(method string) (position int, keywords []string, makesRequest bool) {
	keywords = []string{"path", "url"}
	switch method {
	case "get", "post", "put", "patch", "delete", "head", "options", "trace", "open", "post_json", "put_json", "patch_json", "websocket_connect":
		return 0, keywords, true
	case "generic", "request", "stream":
		return 1, keywords, true
	}
	return 0, nil, false
}

// RedirectAssertion requests the URL that it expects, which is its second argument.
const RedirectAssertion = "assertRedirects"

// RedirectURL locates that argument.
var RedirectURL = Argument{1, "expected_url"}

// URLBuilders give the URL of the route that their first argument names.
var URLBuilders = []string{"reverse", "reverse_lazy", "resolve_url", "url_for", "url_path_for"}

// These are the words by which test code shows how it reaches views.
var (
	// FollowWords ask a client to follow redirects. A library's code or a setting may send it anywhere.
	FollowWords = []string{"follow", "maybe_follow", "follow_redirects", "allow_redirects"}
	// FollowingClients do so unasked, which matters only if the test may run one of RedirectWords.
	FollowingClients = []string{"TestClient", "AsyncClient"}
	RedirectWords    = []string{"RedirectResponse", "redirect", "HTTP_302_FOUND", "HTTP_303_SEE_OTHER", "HTTP_307_TEMPORARY_REDIRECT"}
	// ServerWords run the whole application, so that any URL may be requested.
	ServerWords = []string{
		"live_server", "live_server_url", "LiveServerTestCase", "StaticLiveServerTestCase", "WebTest", "django_app", "ResolverMatch", "get_resolver",
		"get_wsgi_application", "get_asgi_application", "WSGIHandler", "ASGIHandler", "wsgi_app", "dispatch_request", "full_dispatch_request", "view_functions",
		"ApplicationCommunicator", "HttpCommunicator", "WebsocketCommunicator", "uvicorn", "make_server", "schemathesis",
	}
	// FactoryWords make a request that the test gives to a view itself.
	FactoryWords = []string{"RequestFactory", "APIRequestFactory", "AsyncRequestFactory", "HttpRequest", "rf", "async_rf", "test_request_context"}
)

// URLResolver gives the view of a URL, which the test may then call.
const URLResolver = "resolve"

// IsViewBase reports whether a library's class, by its dotted name, is a base of class-based views.
func IsViewBase(dotted string) bool {
	top, _, _ := strings.Cut(dotted, ".")
	return slices.Contains([]string{"django", "rest_framework", "flask", "starlette"}, top) &&
		(strings.HasSuffix(dotted, "View") || strings.HasSuffix(dotted, "ViewSet") || strings.HasSuffix(dotted, "Endpoint"))
}
