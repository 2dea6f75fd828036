package outline

import "strings"

// Library is the installed distribution that a file belongs to. Code that was installed without metadata has no version.
type Library struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (l *Library) String() string { return strings.TrimSpace(l.Name + " " + l.Version) }

// Mark returns what ends a line of text about a library's code, or "" if l is nil.
func (l *Library) Mark() string {
	if l == nil {
		return ""
	}
	return "  [library " + l.String() + "]"
}
