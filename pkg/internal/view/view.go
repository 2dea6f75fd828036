// Package view gives a fresh, cached, read-only view of a project's index.
//
// A View finds the project and its index, compares the index with the files, and runs scan-index if they differ. It then
// reads records as they are asked for, and keeps them. On top of that it offers what every query and the rename need:
//
//   - targets: what "Cart.total", "shop/cart.py:13" or "shop.cart" means;
//   - uses: the sites that reach a symbol, and which of them are only possible or let it escape;
//   - completeness: the index block, which says how far an answer can be trusted.
//
// Work that reads the index runs inside Read, which rebuilds a damaged index and tries again.
package view

import (
	"context"
	"sync"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Options say which index a view uses, and how much its answers say about it.
type Options struct {
	Root      string // "" finds the project around the working folder
	IndexPath string // "" finds the project's own index
	NoHeal    bool
	Compact   bool
	Verbose   bool
	// Confined refuses the files outside the project, which a user may name and a model may not.
	Confined bool
	// Env is added to the environment of scan-index.
	Env     []string
	Streams process.Streams
}

// View answers from one index, which it opens and refreshes at the first need.
type View struct {
	options Options
	Ctx     context.Context
	Tree    *workspace.Tree
	overlay workspace.Overlay // of a view made by AsIf
	scans   sync.WaitGroup    // see Rescan
	// superseded is the index that the last refresh replaced, or nil.
	superseded *index.Reader
	// mustRebuildLanguages is set once the index of other languages has proved damaged or behind.
	mustRebuildLanguages bool
	// isUnchecked is set while the index is used before it has proved fresh.
	isUnchecked bool
	allowsDraft bool
	*opened
}

// opened is an open index, with what has been read from it.
type opened struct {
	Index  *index.Reader
	drift  workspace.Drift
	healed int
	// frozen is set if the index may not be rebuilt, and foreign if it was not built in this place.
	frozen, foreign bool

	summaries   map[int]*index.Summary
	catalog     []index.Summary
	links       [][]index.Link
	modules     map[int]*index.Module
	importers   map[int]*index.Imported
	names       *index.Lines[string]
	symbolLists map[int][]string
	lastRows    map[int]map[string]int
	usage       map[int]*index.ModuleUsage
	groups      map[int]*index.Group
	everyGroup  []*index.Group
	sources     map[int]*File
	runtimes    []index.ModuleRuntime
	Languages   *languageIndex
	fileUses    map[int][]index.FileUse
	modulesAt   map[string]int
	derived     map[any]any
}

// New returns a view. It must be closed.
func New(ctx context.Context, options Options) *View {
	options.NoHeal = options.NoHeal || process.IsAutoBuildOff()
	return &View{options: options, Ctx: ctx}
}

// Close releases the index and the project.
func (v *View) Close() {
	v.Refresh()
	if v.scans.Wait(); v.Tree != nil {
		v.Tree.Close()
	}
}

// Refresh makes the next question check the index again.
func (v *View) Refresh() {
	v.use(nil)
	v.dropSuperseded()
}

// use switches to another index, or to none.
func (v *View) use(reader *index.Reader) {
	if v.opened != nil {
		v.Index.Close()
		v.Languages.close()
	}
	if v.opened = nil; reader != nil {
		v.opened = &opened{
			Index: reader, summaries: map[int]*index.Summary{}, modules: map[int]*index.Module{},
			importers: map[int]*index.Imported{}, sources: map[int]*File{}, lastRows: map[int]map[string]int{},
			symbolLists: map[int][]string{}, usage: map[int]*index.ModuleUsage{}, groups: map[int]*index.Group{}, fileUses: map[int][]index.FileUse{}, modulesAt: map[string]int{}, derived: map[any]any{},
		}
	}
}

// Derived returns the one value of type T that belongs to the open index, and builds it at the first call.
// Analyses keep their graphs here, so that a refresh drops them with the index.
func Derived[T any](v *View, build func() (*T, error)) (*T, error) {
	key := (*T)(nil)
	if value, isBuilt := v.derived[key]; isBuilt {
		return value.(*T), nil
	}
	value, err := build()
	if err == nil {
		v.derived[key] = value
	}
	return value, err
}

// Context returns the context that bounds the view's work.
func (v *View) Context() context.Context { return v.Ctx }

// Options returns the options that the view was made with.
func (v *View) Options() Options { return v.options }

// IsFrozen reports whether the open index may not be rebuilt.
func (v *View) IsFrozen() bool { return v.frozen }

// IsForeign reports whether the open index was built in another place, so that its freshness cannot be checked.
func (v *View) IsForeign() bool { return v.foreign }

// Drift returns how the project's files differ from the open index.
func (v *View) Drift() workspace.Drift { return v.drift }

// Overlay returns the files that AsIf has replaced in this view.
func (v *View) Overlay() workspace.Overlay { return v.overlay }

// IsCurrent reports whether the index is the project's own, and no file had changed when it was opened.
func (v *View) IsCurrent() bool { return !v.foreign && !v.drift.Stale() }
