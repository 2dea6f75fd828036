package pyname

import "strings"

// IsDunder reports whether a name has the form __name__, which Python reserves for the methods and attributes
// that the interpreter uses itself.
func IsDunder(name string) bool {
	return len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// IsProtocolName reports whether a name starts and ends with an underscore. Besides the dunders, that covers the
// methods that tools call without naming them in the project, such as IPython's _repr_html_ and enum's _missing_.
func IsProtocolName(name string) bool {
	return len(name) > 4 && name[0] == '_' && name[len(name)-1] == '_'
}

// IsClassPrivate reports whether Python mangles a name inside a class body: in class C, __x is stored as _C__x.
func IsClassPrivate(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}
