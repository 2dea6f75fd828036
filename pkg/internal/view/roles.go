package view

import (
	"codemap/pkg/internal/python/facts"
)

// RoleNames has the word by which answers show each role.
var RoleNames = [...]string{
	facts.Defines: "definition", facts.Imports: "import", facts.Exported: "export", facts.Calls: "call", facts.Inherits: "inherit",
	facts.Annotates: "annotation", facts.Reads: "read", facts.Passes: "read", facts.Writes: "write", facts.NamesInString: "string",
	facts.Mocks: "mock", facts.Configures: "config", facts.CallsValue: "call", facts.CallsImplicitly: "call", facts.Reflects: "string",
	facts.Probes: "string", facts.RequestsFixture: "read", facts.InTemplate: "template", facts.InCython: "cython", facts.Inspects: "read", facts.AddsItems: "read",
}

// RoleName returns the word for a use's role.
func RoleName(role facts.Role, how facts.How) string {
	switch {
	case role == facts.Defines && how == facts.ByOverride:
		return "override"
	case int(role) < len(RoleNames):
		return RoleNames[role]
	}
	return ""
}

// RoleName returns the word for the site's role.
func (site *Site) RoleName() string { return RoleName(site.Role, site.Target.How) }
