package coverage

import (
	"maps"
	"regexp"
	"slices"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

// Region is a function or class as coverage.py reports it. A function is its body less those of
// the functions inside it, and a class is the bodies of its methods.
type Region struct {
	Name       string           `json:"name"`
	Type       facts.SymbolType `json:"type"`
	Nested     bool             `json:"nested,omitempty"` // in a function, so that it is no symbol
	StartLine  int              `json:"start_line"`
	EndLine    int              `json:"end_line"`
	Statements int              `json:"statements"`
	Missing    []int            `json:"missing,omitempty"`
	// Contexts are positions in Report.Contexts.
	Contexts []int `json:"contexts,omitempty"`
}

// Executed gives, for each line that ran, the contexts in which it did.
type Executed map[int][]int

// Measure counts a file's statements by region. fits is false if lines ran on which the text has no statement.
func Measure(text string, executed Executed, exclusions []*regexp.Regexp) (regions []Region, fits bool) {
	tree, lines := new(syntax.Parser).Parse(text), source.NewLines(text)
	if tree.Err != nil {
		return nil, false
	}
	m := measurer{statements: findStatements(tree, lines, exclusions), ran: Executed{}}
	for line, contexts := range executed {
		if line >= len(m.first) || m.first[line] == 0 {
			if line > 1 { // coverage.py records line 1 even for an empty module
				return nil, false
			}
			continue
		}
		m.ran[m.first[line]] = append(m.ran[m.first[line]], contexts...)
	}
	m.visit(tree.Root, Region{})
	return m.regions, true
}

type measurer struct {
	*statements
	ran     Executed
	regions []Region
}

// visit adds the regions below a node. It returns the lines of the nearest function bodies, and those of the classes.
func (m *measurer) visit(owner *syntax.Node, around Region) (ofFunctions, ofClasses []int) {
	for n := owner.First; n != nil; n = n.Next {
		// coverage.py finds no regions under else or except. A definition there gets one here only if it is a symbol.
		isSeen := n.Field == syntax.Body
		if !n.IsInSuite() || !isSeen && around.Name != "" && (around.Nested || around.Type != facts.Class) {
			continue
		}
		visit := m.visit
		if n.IsFunction() || n.Kind == syntax.ClassDef {
			visit = m.define
		}
		if functions, classes := visit(n, around); isSeen {
			ofFunctions, ofClasses = append(ofFunctions, functions...), append(ofClasses, classes...)
		}
	}
	return ofFunctions, ofClasses
}

// define is visit for a def or class, which is a region itself.
func (m *measurer) define(n *syntax.Node, around Region) (ofFunctions, ofClasses []int) {
	region := Region{Name: m.Name(n), Type: facts.Function, StartLine: m.line(n.Start), EndLine: m.line(n.End - 1)}
	if around.Name != "" {
		region.Name, region.Nested = around.Name+"."+region.Name, around.Nested || around.Type != facts.Class
	}
	if n.Kind == syntax.ClassDef {
		region.Type = facts.Class
	} else if around.Type == facts.Class {
		region.Type = facts.Method
	}
	position := len(m.regions)
	m.regions = append(m.regions, region)
	methods, classes := m.visit(n, region)
	if n.Kind == syntax.ClassDef {
		m.count(&m.regions[position], without(methods, classes))
		return nil, append(methods, classes...)
	}
	body := lineRange(m.line(n.Child(syntax.Body).Start), region.EndLine)
	m.count(&m.regions[position], without(body, slices.Concat(methods, classes)))
	return body, classes
}

func lineRange(first, last int) (lines []int) {
	for line := first; line <= last; line++ {
		lines = append(lines, line)
	}
	return lines
}

func without(lines, others []int) []int {
	slices.Sort(others)
	return slices.DeleteFunc(slices.Clone(lines), func(line int) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func (m *measurer) count(region *Region, lines []int) {
	contexts := map[int]bool{}
	for _, line := range lines {
		for _, context := range m.ran[line] {
			contexts[context] = true
		}
		if !m.counted[line] {
			continue
		}
		if region.Statements++; m.ran[line] == nil {
			region.Missing = append(region.Missing, line)
		}
	}
	region.Contexts = slices.Sorted(maps.Keys(contexts))
}
