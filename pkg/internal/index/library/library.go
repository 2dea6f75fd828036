// Package library defines what "scan-index library" prints about a name in an installed library.
// Queries read it from a pipe, since they link no parser.
package library

import (
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/workspace"
)

// Record is a line of "scan-index library".
type Record struct {
	SchemaVersion int    `json:"schema_version"`
	Name          string `json:"name"`
	// Meanings has several entries if the library binds the name in several branches, and none if it has no source for it.
	Meanings []Meaning `json:"meanings"`
	// Module is the module of that name, even if its package binds the name to something else.
	Module *Definition `json:"module,omitempty"`
}

// Definition is a module, or a symbol in one.
type Definition struct {
	Module        string          `json:"module"`
	QualifiedName string          `json:"qualified_name"` // "" for a module
	Path          string          `json:"path"`
	Library       outline.Library `json:"library"`
	// Symbols has an entry for each overload, accessor and branch. A module has one for all its lines.
	Symbols []outline.Symbol `json:"symbols"`
}

// QName returns the name by which answers show it.
func (d *Definition) QName() string {
	if d.QualifiedName == "" {
		return d.Module
	}
	return d.Module + "::" + d.QualifiedName
}

// Meaning is a definition that a name leads to.
type Meaning struct {
	Definition
	// Classes is set for a class: itself, and then its bases in the order that Python searches them.
	Classes []Class `json:"classes,omitempty"`
	// Borrowed is the member that was asked for, if the class has only a copy of another's, as Django's managers do.
	Borrowed *Definition `json:"borrowed,omitempty"`
}

// Class is a class in a method resolution order.
type Class struct {
	Definition
	Bases []string `json:"bases,omitempty"` // the QName of each direct base in a library
	// Standard has the dotted names of the bases that it adds from the standard library.
	Standard       []string `json:"standard,omitempty"`
	HasUnknownBase bool     `json:"has_unknown_base,omitempty"`
	// Member is its own definition of the member that was asked for.
	Member *Definition `json:"member,omitempty"`
	// Members holds all that it defines, if AllMembers was asked for.
	Members []outline.Symbol `json:"members,omitempty"`
}

// AllMembers stands for a member's name in a question about all of them.
const AllMembers = "*"

// OwnIndex opens the index that was built for a project, however stale, or returns nil.
func OwnIndex(tree *workspace.Tree) *index.Reader {
	for _, location := range index.Locations(tree.Path) {
		if reader, err := location.Open(); err == nil {
			if location.Owns(reader) {
				return reader
			}
			reader.Close()
		}
	}
	return nil
}

// ChooseEnvironment returns the environment that a scan would use. own is the result of OwnIndex.
func ChooseEnvironment(tree *workspace.Tree, own *index.Reader) workspace.Environment {
	var previous workspace.Environment
	if own != nil {
		previous = own.Snapshot.Environment
	}
	config, _ := tree.Config(nil)
	chosen, _ := tree.ChooseEnvironment(config.Environment, previous)
	return chosen
}
