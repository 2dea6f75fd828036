package frameworks

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/facts"
)

// mock is unittest.mock, and its backport of the same name.
var mock = Framework{
	Name: "mock", Package: "mock", IsTestTool: true,
	Calls: []Call{
		{Name: Patch, Effect: PatchesPath, Replacement: Argument{1, "new"}},
		{Name: "dict", Effect: PatchesPath, OnPatch: true, TakesObject: true},
		{Name: "object", Effect: PatchesAttribute, Attribute: "attribute", Replacement: Argument{2, "new"}, Uses: ReadsFirst},
		{Name: "multiple", Effect: PatchesKeywords, OnPatch: true, Options: []string{"spec", "create", "spec_set", "autospec", "new_callable"}},
	},
}

// Patch is the name of mock's patch function.
const Patch = "patch"

// Arguments that mock's patches share with monkeypatch.
var (
	PatchTarget  = Argument{0, "target"}
	PatchCreate  = Argument{-1, "create"}  // if true, the attribute need not exist
	PatchRaising = Argument{-1, "raising"} // if false, likewise
)

// IsMockResult reports whether an attribute or keyword of a mock gives what stands in for the real thing.
func IsMockResult(name string) bool {
	return name == "return_value" || name == "side_effect" || name == "wraps" || name == "new_callable"
}

// PatchForm returns the form of a patch that is not a decorator, given its row and the dotted name that is called.
func PatchForm(call *Call, callee string) facts.PatchForm {
	switch {
	case call.Form != "":
		return call.Form
	case strings.Contains(callee, "mocker."):
		return facts.ByMocker
	}
	return facts.AsCall
}

// IsSurelyPatch tells mock.patch(target) from an HTTP client's client.patch(url), by the dotted name that is called.
func IsSurelyPatch(callee string) bool {
	callee = strings.ToLower(callee)
	return callee == Patch || strings.Contains(callee, "mock") || strings.Contains(callee, "monkeypatch")
}

// IsMockAssertion reports whether an attribute of a mock checks or gives the arguments of its calls.
func IsMockAssertion(name string) bool {
	for _, start := range []string{"assert_called", "assert_awaited", "assert_not_", "assert_any_", "assert_has_", "call_args", "await_args", "mock_calls"} {
		if strings.HasPrefix(name, start) {
			return true
		}
	}
	return false
}

// StartsPatch reports whether a method gives the mock of the patch that it is called on, or that it is given.
func StartsPatch(method string) bool {
	return slices.Contains([]string{"start", "__enter__", "enter_context", "enterContext", "enterClassContext"}, method)
}

// KeepsNoMock reports whether a function only looks at a mock or a patch that it is given.
func KeepsNoMock(function string) bool {
	return strings.HasPrefix(function, "assert") && !strings.HasPrefix(function, "assert_") || slices.Contains([]string{"print", "repr", "isinstance"}, function)
}
