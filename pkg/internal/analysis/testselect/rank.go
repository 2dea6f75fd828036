package testselect

import (
	"math"
	"math/bits"
	"path"
	"slices"
	"strings"

	"codemap/pkg/internal/analysis/reach"
	"codemap/pkg/internal/python/pyname"
)

// Ranking orders tests by how likely they are to run a change. Each kind of edge has a cost, which stands for the chance that
// it is not taken: little for a resolved call, much for one of thirty overrides, and more for a possible call. A test's cost is that of its
// cheapest chain. A file is likelier if many of its tests are cheap, and if its folder or name is like that of what changed.

// edgeCosts has the cost of each kind of edge.
var edgeCosts = [...]int{
	reach.Uses: 0, reach.Resolves: 4, reach.Imports: 10, reach.Inherits: 1, reach.RequestsFixture: 1, reach.SetUpBy: 1, reach.Spawns: 5,
	reach.Overrides: 2, reach.DefinedIn: 1, reach.Requests: 1, reach.RendersTemplate: 2,
	reach.MayUse: 10, reach.MayImport: 15, reach.HasSpecialMember: 12, reach.CalledByLibrary: 4, reach.Registers: 10, reach.HasField: 1,
	reach.ByConvention: 7, reach.MaySpawn: 15, reach.UsedByFile: 8, reach.MayRequest: 4, reach.MayRequestAny: 7, reach.Escapes: 20,
}

const (
	// halvingCost is the extra cost that makes a test half as likely.
	halvingCost = 3
	// choiceCost is added for each doubling of the methods that a call may mean.
	choiceCost = 6
	// memberCost is that of getting from a class in use to a method that some call may reach.
	memberCost = 6
	// importCost is that of getting from a test to the code that its module runs on import.
	importCost = 5
	// These are added to a test file's score for each folder that it shares with the change, and for each word of its name that the change has.
	folderGain = 4
	wordGain   = 4
	// nameGain is added if its whole name is that of the changed file or symbol, as in test_cart.py for cart.py.
	nameGain = 8
)

// highestCost ends the search. Tests that cost more are equally unlikely.
const highestCost = 200

// rank sets the cost of each selected test, by a walk backwards from the change that takes the cheapest nodes first.
func (g *Graph) rank(selected []Selected, starts []reach.Node) {
	costs, byCost := make([]int32, len(g.in)), make([][]slot, highestCost)
	for i := range costs {
		costs[i] = highestCost
	}
	offer := func(n reach.Node, cost int) {
		if at := g.slots[n]; cost < int(costs[at]) {
			costs[at], byCost[cost] = int32(cost), append(byCost[cost], at)
		}
	}
	for _, n := range starts {
		offer(n, 0)
	}
	for cost := range byCost {
		for i := 0; i < len(byCost[cost]); i++ {
			at := byCost[cost][i]
			for j := 0; j < len(g.in[at]) && int(costs[at]) == cost; j++ {
				e := &g.in[at][j]
				offer(e.From, cost+g.costOf(e))
				if e.Gate != reach.NoNode && e.Gate < g.NodeCount() && e.To < g.NodeCount() && g.Symbol(e.To).Class == e.Gate {
					offer(e.Gate, cost+memberCost+edgeCosts[e.Kind])
				}
			}
		}
	}
	for i := range selected {
		selected[i].Cost = int(costs[g.slots[selected[i].node]])
	}
}

func (g *Graph) costOf(e *reach.Edge) int {
	cost := edgeCosts[e.Kind]
	switch {
	case e.Kind == reach.DefinedIn && e.To < g.NodeCount() && e.To == g.ImportNode(g.ModuleOf(e.To)):
		return importCost
	case e.From < g.firstHub || e.From >= g.firstContents || e.To >= g.NodeCount():
		return cost
	case e.From >= g.firstListHub:
		return cost + choiceCost*bits.Len(uint(len(g.Reader.Namesakes(int((e.From-g.firstListHub)/hubKinds)).Targets)))
	case e.Gate != reach.NoNode:
		return cost + choiceCost*(bits.Len(uint(g.Group(int((e.From-g.firstHub)/hubKinds)).CountOwnTargets()))-1)
	}
	return cost
}

// FileRanking adds up the tests of each file. A higher score is likelier.
type FileRanking struct {
	weights map[string]float64
	changed []changedPlace
}

type changedPlace struct {
	file    string
	folders []string
	// names has the name of the file and those of the symbols, each as its words without a gap.
	words, names map[string]bool
}

// NewFileRanking starts a ranking for a change to some files. names has the qualified names of what changed in each.
func NewFileRanking(names map[string][]string) *FileRanking {
	r := &FileRanking{weights: map[string]float64{}}
	for file, symbols := range names {
		place := changedPlace{file, foldersOf(file), map[string]bool{}, map[string]bool{}}
		stem := strings.TrimSuffix(file, path.Ext(file))
		for _, word := range wordsOf(strings.Join(append(symbols, stem), "/")) {
			place.words[word] = true
		}
		for name := range strings.SplitSeq(strings.Join(append(symbols, path.Base(stem)), "."), ".") {
			place.names[strings.Join(wordsOf(name), "")] = true
		}
		r.changed = append(r.changed, place)
	}
	return r
}

// Add counts one test of a file.
func (r *FileRanking) Add(file string, cost int) {
	r.weights[file] += math.Exp2(-float64(cost) / halvingCost)
}

// Score returns the score of a file, in the unit of costs.
func (r *FileRanking) Score(file string) float64 {
	folders, words, gain := foldersOf(file), wordsOf(strings.TrimSuffix(path.Base(file), path.Ext(file))), 0
	for _, place := range r.changed {
		if place.file == file { // a test that has changed comes first
			return math.Inf(1)
		}
		own := 0
		for _, folder := range folders {
			if slices.Contains(place.folders, folder) {
				own += folderGain
			}
		}
		for _, word := range words {
			if place.words[word] {
				own += wordGain
			}
		}
		if len(words) > 0 && place.names[strings.Join(words, "")] {
			own += nameGain
		}
		gain = max(gain, own)
	}
	return halvingCost*math.Log2(r.weights[file]) + float64(gain)
}

// foldersOf returns the folders of a file, in a form that is the same for shop/tests/cart/ and tests/test_shop/test_cart/.
func foldersOf(file string) (folders []string) {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if name := strings.Join(wordsOf(folder), "_"); name != "" {
			folders = append(folders, name)
		}
	}
	return folders
}

// wordsOf splits names and paths into words in the singular, without "test".
func wordsOf(text string) (words []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		for _, word := range pyname.CamelWords(part) {
			if word = strings.TrimSuffix(strings.ToLower(word), "s"); word != "test" && word != "" {
				words = append(words, word)
			}
		}
	}
	return words
}
