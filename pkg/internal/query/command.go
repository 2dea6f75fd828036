// Package query answers questions from the index.
//
// One table of commands feeds the command line, batch, the schemas and the
// reference page. Each family of questions has a file of its own.
package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"codemap/pkg/internal/analysis/change"
	"codemap/pkg/internal/base/cmdline"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/workspace"
)

// Command is one question.
type Command struct {
	Name     string
	Operands string // as the usage line shows them: "MODULE", "[PACKAGE]"
	Summary  string
	Details  string
	Example  string // the arguments after the command's name
	// Result is an empty result, and Rows holds an empty row of each type that it can give.
	Result Result
	Rows   []any
	// Streams is set if the rows are the whole result, so that even JSON comes as JSON Lines.
	Streams bool
	// Indexless is set if the command works without a fresh index.
	Indexless bool
	// ReadsInput is set if its operand is a file to read, so that "-" stands for no targets.
	ReadsInput bool

	flags []flag
	// isQuick is set if little is lost by answering from an index that then proves stale.
	isQuick bool
	run     func(*Session, *Request) (Result, error)
}

// Request holds the operands and flags of one question. Each command reads only its own.
type Request struct {
	Operands []string

	limit, top, depth, level, budget, minLOC, offset int
	threshold                                        float64
	kinds                                            index.Kinds
	entity, and, sort, base, diffFile                string
	among, roles                                     []string

	excludeTests, details, throughReexports, submodules bool
	stdlib, thirdParty, internal                        bool
	noMocks, all, broken, staged, failOnBroken          bool
	variables, withImports, full                        bool
	literal, regex, ignoreCase                          bool

	flags   *pflag.FlagSet
	items   []json.RawMessage // of a batch
	patch   *change.Patch
	earlier workspace.Overlay // the files before an edit
}

// flag adds one flag to a set, and binds it to a field of a request.
type flag func(*pflag.FlagSet, *Request)

// Bind adds the command's flags to a set, and returns the request that parsing the set fills.
func (c *Command) Bind(set *pflag.FlagSet) *Request {
	request := &Request{flags: set}
	for _, add := range c.flags {
		add(set, request)
	}
	return request
}

// CheckOperands checks the number of operands.
func (c *Command) CheckOperands(operands []string) error {
	most := len(strings.Fields(c.Operands))
	switch least := most - strings.Count(c.Operands, "["); {
	case len(operands) < least:
		return fmt.Errorf("%s needs %s", c.Name, c.Operands)
	case strings.HasSuffix(c.Operands, "..."):
	case len(operands) > most && most == 0:
		return fmt.Errorf("%s takes no argument, and got %q", c.Name, operands[0])
	case len(operands) > most:
		return fmt.Errorf("%s takes %s, and got %q too; give several targets on stdin with -", c.Name, c.Operands, operands[most])
	}
	return nil
}

// Commands returns the table of commands, in the order that help shows them.
func Commands() []*Command {
	return []*Command{
		depsCommand(), rdepsCommand(), importTypesCommand(), pathCommand(), cyclesCommand(), graphCommand(),
		centralCommand(), coupledCommand(), listCommand(), packagesCommand(),
		outlineCommand(), showCommand(), findCommand(), searchCommand(), briefCommand(),
		symbolCommand(), symbolsCommand(), findSymbolCommand(),
		fnRdepsCommand(), fnDepsCommand(), fnBlastCommand(), fnPathCommand(), fnCentralCommand(), refsCommand(), hierarchyCommand(), contextCommand(),
		testImpactCommand(), diffImpactCommand(), editImpactCommand(), mockRdepsCommand(), fixtureRdepsCommand(), fixtureGraphCommand(), subprocessDepsCommand(), subprocessRdepsCommand(),
		deadSymbolsCommand(), deadModulesCommand(), whyLiveCommand(), uncoveredCommand(), coverageCommand(), coverageGapCommand(), undocumentedCommand(), xrefsCommand(),
		dumpCommand(), batchCommand(), statusCommand(), guideCommand(),
	}
}

// Named returns the command with a name, or nil.
func Named(name string) *Command {
	for _, command := range Commands() {
		if command.Name == name {
			return command
		}
	}
	return nil
}

func switchFlag(name, help string, field func(*Request) *bool) flag {
	return func(set *pflag.FlagSet, r *Request) { set.BoolVar(field(r), name, false, help) }
}

func countFlag(name string, preset int, help string, field func(*Request) *int) flag {
	return func(set *pflag.FlagSet, r *Request) {
		*field(r) = preset
		set.Var((*countValue)(field(r)), name, help)
	}
}

func limitFlag(preset int) flag {
	return countFlag("limit", preset, "show at most `N` rows; 0 shows all", func(r *Request) *int { return &r.limit })
}

func topFlag(set *pflag.FlagSet, r *Request) {
	countFlag("top", 10, "show the first `N`", func(r *Request) *int { return &r.top })(set, r)
}

func depthFlag(preset int) flag {
	return countFlag("depth", preset, "follow up to `N` steps; 0 follows all", func(r *Request) *int { return &r.depth })
}

func excludeTestsFlag(set *pflag.FlagSet, r *Request) {
	set.BoolVar(&r.excludeTests, "exclude-tests", false, "leave test modules out")
}

func entityFlag(set *pflag.FlagSet, r *Request) {
	set.Var(&cmdline.Choice{Value: &r.entity, Words: []string{"pkg", "test", "docs", "example"}}, "entity", "only modules of this `TYPE`: pkg, test, docs or example")
}

func kindFlag(preset index.Kinds) flag {
	return func(set *pflag.FlagSet, r *Request) {
		r.kinds = preset
		set.Var(&kindsValue{kinds: &r.kinds}, "kind", "only these `KINDS` of imports, separated by commas: load, lazy, type-only, dynamic")
	}
}

// WantEdges turns --details on, since a diagram is drawn from the edges.
func (r *Request) WantEdges() { r.details = true }

// keeps applies --exclude-tests and --entity.
func (r *Request) keeps(module *index.Summary) bool {
	return (!r.excludeTests || module.Entity != "test") && (r.entity == "" || module.Entity == r.entity)
}

type countValue int

func (v *countValue) String() string { return strconv.Itoa(int(*v)) }
func (v *countValue) Type() string   { return "int" }

func (v *countValue) Set(text string) error {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return errors.New("expected a whole number from 0")
	}
	*v = countValue(number)
	return nil
}

type kindsValue struct {
	kinds *index.Kinds
	given bool
}

func (v *kindsValue) Type() string { return "string" }

func (v *kindsValue) Completions() []string {
	return []string{string(facts.Load), string(facts.Lazy), string(facts.TypeOnly), string(facts.Dynamic)}
}

func (v *kindsValue) String() string {
	return strings.Join(slices.DeleteFunc(v.Completions(), func(word string) bool {
		return !v.kinds.Has(facts.ImportKind(word))
	}), ",")
}

func (v *kindsValue) Set(text string) error {
	if !v.given {
		*v.kinds, v.given = 0, true
	}
	for word := range strings.SplitSeq(text, ",") {
		kind := index.KindsOf(facts.ImportKind(strings.TrimSpace(word)))
		if kind == 0 {
			return fmt.Errorf("expected some of %s", strings.Join(v.Completions(), ", "))
		}
		*v.kinds |= kind
	}
	return nil
}
