package modules

import (
	"fmt"
	"slices"
	"strings"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/query/command"
	"codemap/pkg/internal/view"
)

// walkOptions are the flags of a walk along imports, which deps and rdeps share.
type walkOptions struct {
	view.Filter
	kinds             kindsFlag
	depth             command.Depth
	details, internal bool
}

func (o *walkOptions) bind(f command.Flags) {
	f.Switch(&o.details, "details", "add edges: each import statement with its line and kind")
	o.kinds.bind(f, index.Static)
	f.Depth(&o.depth, 1)
}

// WantEdges turns --details on, since a diagram is drawn from the edges.
func (o *walkOptions) WantEdges() { o.details = true }

// kindsFlag is the value of --kind.
type kindsFlag struct {
	index.Kinds
	isGiven bool
}

func (k *kindsFlag) bind(f command.Flags, preset index.Kinds) {
	k.Kinds = preset
	f.Var(k, "kind", "only these `KINDS` of imports, separated by commas: load, lazy, type-only, dynamic")
}

// listed returns the kinds that --details lists. Dynamic imports are among them unless --kind says otherwise.
func (k *kindsFlag) listed() index.Kinds {
	if k.isGiven {
		return k.Kinds
	}
	return index.AllKinds
}

func (k *kindsFlag) Type() string { return "string" }

func (k *kindsFlag) Completions() []string {
	return []string{string(facts.Load), string(facts.Lazy), string(facts.TypeOnly), string(facts.Dynamic)}
}

func (k *kindsFlag) String() string {
	return strings.Join(slices.DeleteFunc(k.Completions(), func(word string) bool { return !k.Has(facts.ImportKind(word)) }), ",")
}

func (k *kindsFlag) Set(text string) error {
	if !k.isGiven {
		k.Kinds, k.isGiven = 0, true
	}
	for word := range strings.SplitSeq(text, ",") {
		kind := index.KindsOf(facts.ImportKind(strings.TrimSpace(word)))
		if kind == 0 {
			return fmt.Errorf("expected some of %s", strings.Join(k.Completions(), ", "))
		}
		k.Kinds |= kind
	}
	return nil
}
