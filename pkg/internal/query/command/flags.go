package command

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/query/render"
	"codemap/pkg/internal/view"
)

// Flags is a command's flag set, with the flags that several commands share.
type Flags struct{ *pflag.FlagSet }

// Switch adds a flag that takes no value.
func (f Flags) Switch(value *bool, name, help string) { f.BoolVar(value, name, false, help) }

// Number adds a flag that takes a whole number from 0.
func (f Flags) Number(value *int, name string, preset int, help string) {
	*value = preset
	f.Var((*countValue)(value), name, help)
}

// Limit adds --limit.
func (f Flags) Limit(value *int, preset int) {
	f.Number(value, "limit", preset, "show at most `N` rows; 0 shows all")
}

// PossibleLimit adds --limit to a command whose resolved rows are never cut.
func (f Flags) PossibleLimit(listing *view.Listing) {
	f.Number(&listing.Limit, "limit", 20, "show at most `N` possible sites, and as many escapes; 0 shows all")
}

// Top adds --top.
func (f Flags) Top(value *int, preset int) { f.Number(value, "top", preset, "show the first `N`") }

// Budget adds --budget.
func (f Flags) Budget(tokens *int, preset int) {
	f.Number(tokens, "budget", preset, "keep the answer to about this many `TOKENS`; 0 cuts nothing")
}

// Depth adds --depth.
func (f Flags) Depth(depth *Depth, preset int) {
	f.Number((*int)(depth), "depth", preset, "follow up to `N` steps; 0 follows all")
}

// ExcludeTests adds --exclude-tests.
func (f Flags) ExcludeTests(filter *view.Filter) {
	f.Switch(&filter.ExcludeTests, "exclude-tests", "leave test modules out")
}

// Entity adds --entity.
func (f Flags) Entity(filter *view.Filter) {
	choice := &cmdline.Choice{Value: &filter.Entity, Words: []string{"pkg", "test", "docs", "example"}}
	f.Var(choice, "entity", "only modules of this `TYPE`: pkg, test, docs or example")
}

// Depth is the number of steps that a walk may take; 0 means any number.
type Depth int

// GoesBeyond reports whether a walk goes on after that many steps.
func (d Depth) GoesBeyond(steps int) bool { return d == 0 || steps < int(d) }

type countValue int

func (v *countValue) String() string { return strconv.Itoa(int(*v)) }

func (v *countValue) Type() string { return "int" }

func (v *countValue) Set(text string) error {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return errors.New("expected a whole number from 0")
	}
	*v = countValue(number)
	return nil
}

// BindFormat adds --format and --json to a set. The last one given decides.
func BindFormat(set *pflag.FlagSet, format *string, formats []string, help string) {
	set.Var(&cmdline.Choice{Value: format, Words: formats}, "format", help)
	set.BoolFunc("json", "the same as --format json", func(string) error { return set.Set("format", render.JSON) })
}
