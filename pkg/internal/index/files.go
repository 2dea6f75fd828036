package index

import "codemap/pkg/internal/python/facts"

// The sections about uses in files that are not Python: configuration, templates and Cython.
var (
	// FileUses has, for each module, the uses that lead to it or to its symbols.
	FileUses = Section[[]FileUse]{"file_uses"}
	// FileNames has the names that could mean any symbol so named. It is sorted by name.
	FileNames = Section[FileName]{"file_names"}
	// Includes has the lines on which one template includes, extends or imports another, and those on which Python names one.
	Includes = Section[Include]{"includes"}
)

// FileSite is a place in a file that is not Python.
type FileSite struct {
	File int `json:"f"` // its position among the snapshot's files
	Line int `json:"l"`
	// Column is 0 for an entry point that is not written in one piece.
	Column int        `json:"c,omitempty"`
	Role   facts.Role `json:"r"`
}

// FileUse is one part of a name that leads to a symbol or a module.
type FileUse struct {
	FileSite
	Position int `json:"p"` // of the symbol, or ModuleCode
	// Name is the text that must change if the target is renamed. It is "" for a script's path, and for a tag with a name of its own.
	Name string `json:"name,omitempty"`
	// Leading is set if more parts follow, as for Cart in shop.cart.Cart.total.
	Leading  bool `json:"leading,omitempty"`
	Possible bool `json:"possible,omitempty"`
}

// FileName is a name with the places that write it, and the symbols that each of them may mean.
type FileName struct {
	Name    string     `json:"name"`
	Targets []SymbolID `json:"targets"`
	Sites   []FileSite `json:"sites"`
}

// Include is a line that names a template. Its role is facts.NamesInString if it is Python.
type Include struct {
	FileSite
	Name string `json:"name"`
	// Targets are the files of that name. There are several if one app overrides another's template.
	Targets []int `json:"targets,omitempty"`
}
