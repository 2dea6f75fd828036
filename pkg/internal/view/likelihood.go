package view

import (
	"cmp"
	"slices"
	"strings"

	"codemap/pkg/internal/base/lists"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/source"
)

// Doubt is a possible site, with what is known of its receiver.
type Doubt struct {
	Site
	// IsUnlikely is set if the receiver has known types, none related to the target, and only a hint, a mock or a bound leaves it open.
	IsUnlikely bool
	// HasFittingReceiver is set if the receiver has a type that is related to the target's class, or is named after that class.
	HasFittingReceiver bool
	// HasWrongArguments is set if it gives none where the target needs some, or the reverse. That only orders it, since the signature may just have changed.
	HasWrongArguments bool
	score             int
}

// What makes a possible site more likely, or less.
const (
	relatedReceiver = 4 // one of the receiver's known types is related to the target's class
	namedReceiver   = 3 // the receiver is named after the class, as block is after StreamBlock
	sameModule      = 2
	importsModule   = 1
	otherReceiver   = -1 // the receiver has known types, and none is related
	inTest          = -2
	wrongArguments  = -5
)

// These bound the files that are read only to rank their sites by the names of the receivers.
const (
	mostFilesRead = 24
	mostBytesRead = 300 << 10
)

// RankPossible orders possible sites by likelihood, and keeps a file's sites with one receiver together.
// A place that is given for several targets is kept once, for the likeliest. With byLine, so is a line.
func (v *View) RankPossible(sites []Site, byLine bool) []Doubt {
	r := v.NewRanker()
	doubts := make([]Doubt, len(sites))
	for i, site := range sites {
		doubts[i] = r.judgeByIndex(site)
	}
	isSamePlace := func(a, b Doubt) bool {
		return a.Owner.Module == b.Owner.Module && a.Line == b.Line && (byLine || a.Column == b.Column && a.Role == b.Role)
	}
	slices.SortStableFunc(doubts, func(a, b Doubt) int {
		if isSamePlace(a, b) {
			return byLikelihood(a, b)
		}
		return cmp.Or(byPlace(a.Site, b.Site), int(a.Role)-int(b.Role))
	})
	doubts = slices.CompactFunc(doubts, isSamePlace)
	slices.SortStableFunc(doubts, byLikelihood)
	r.rankByReceivers(doubts)
	return doubts
}

func byLikelihood(a, b Doubt) int {
	return cmp.Or(lists.FalseFirst(a.IsUnlikely, b.IsUnlikely), b.score-a.score)
}

// Ranker judges how likely possible sites are.
type Ranker struct {
	*View
	targets   map[index.SymbolID]*rankedTarget
	receivers map[groupTarget]receiverKind
	arities   map[index.SymbolID]arity
}

// NewRanker returns a ranker, which keeps what it reads.
func (v *View) NewRanker() *Ranker {
	return &Ranker{View: v, targets: map[index.SymbolID]*rankedTarget{}, receivers: map[groupTarget]receiverKind{}, arities: map[index.SymbolID]arity{}}
}

// Judge rates one possible site.
func (r *Ranker) Judge(site Site) Doubt {
	doubts := []Doubt{r.judgeByIndex(site)}
	r.rankByReceivers(doubts)
	return doubts[0]
}

type groupTarget struct {
	group  *index.Group
	target index.SymbolID
}

// rankedTarget is what ranking needs to know of a target.
type rankedTarget struct {
	// family is its override family, and classes holds their classes with all bases.
	classes, family map[index.SymbolID]bool
	classWords      map[string]bool
	importers       map[int]bool
}

type receiverKind uint8

const (
	unknownTypes receiverKind = iota
	relatedTypes
	unrelatedTypes
)

func (r *Ranker) judgeByIndex(site Site) Doubt {
	doubt := Doubt{Site: site}
	if site.Target.How != facts.Possibly || !r.IsModule(site.Target.Module) {
		return doubt
	}
	target := r.target(site.Target.SymbolID)
	switch r.receiverOf(site, target) {
	case relatedTypes:
		doubt.score, doubt.HasFittingReceiver = doubt.score+relatedReceiver, true
	case unrelatedTypes:
		doubt.score, doubt.IsUnlikely = doubt.score+otherReceiver, site.Group.HasKnownReceiver
	}
	if site.Owner.Module == site.Target.Module {
		doubt.score += sameModule
	} else if target.importers[site.Owner.Module] {
		doubt.score += importsModule
	}
	if r.Summary(site.Owner.Module).Entity == "test" {
		doubt.score += inTest
	}
	return doubt
}

func (r *Ranker) target(id index.SymbolID) *rankedTarget {
	if r.targets[id] != nil {
		return r.targets[id]
	}
	t := &rankedTarget{classes: map[index.SymbolID]bool{}, family: map[index.SymbolID]bool{}, classWords: map[string]bool{}, importers: map[int]bool{}}
	for _, member := range r.Family(id) {
		t.family[member], r.targets[member] = true, t
		for _, class := range r.classesAbove(member) {
			t.classes[class] = true
		}
		if class := pyname.Parent(r.QualifiedName(member)); class != "" {
			t.classWords[lastWord(class)] = true
		}
	}
	for _, site := range r.Importers(id.Module).Sites {
		t.importers[site.ID] = true
	}
	return t
}

// classesAbove returns the class of a member, and its bases.
func (v *View) classesAbove(member index.SymbolID) []index.SymbolID {
	if class, isMember := v.ClassOf(member); isMember {
		return append([]index.SymbolID{class}, v.Usage(class).MRO...)
	}
	return nil
}

// receiverOf judges a site's receiver by the members that the site is resolved to.
func (r *Ranker) receiverOf(site Site, target *rankedTarget) (kind receiverKind) {
	key := groupTarget{site.Group, site.Target.SymbolID}
	if known, isJudged := r.receivers[key]; isJudged || site.Group == nil {
		return known
	}
	defer func() { r.receivers[key] = kind }()
	outside := r.Usage(key.target).Outside
	if site.Group.Outside != nil || site.Group.HasKnownReceiver {
		kind = unrelatedTypes
	}
	if site.Group.Outside != nil && outside != nil { // the target may override the library's member that the receiver has
		return unknownTypes
	}
	for own := range site.Group.OwnTargets {
		if target.family[own.SymbolID] {
			return relatedTypes
		}
		if !own.How.IsResolved() || own.How >= facts.ByValue {
			continue
		}
		isShared := func(base string) bool { return slices.Contains(outside, base) }
		if slices.ContainsFunc(r.Usage(own.SymbolID).Outside, isShared) ||
			slices.ContainsFunc(r.classesAbove(own.SymbolID), func(class index.SymbolID) bool { return target.classes[class] }) {
			return relatedTypes
		}
		kind = unrelatedTypes
	}
	return kind
}

// rankByReceivers reads the receivers and the arguments in the first few files of a sorted list, and sorts it again.
func (r *Ranker) rankByReceivers(doubts []Doubt) {
	type receiver struct {
		module int
		text   string
	}
	type ranked struct {
		Doubt
		first int // the position of the first site with this receiver
	}
	isRead, firsts, all := map[int]bool{}, map[receiver]int{}, make([]ranked, len(doubts))
	size := 0
	for i, doubt := range doubts {
		all[i] = ranked{doubt, i}
		module, target := doubt.Owner.Module, r.targets[doubt.Target.SymbolID]
		if target == nil || !isRead[module] && (len(isRead) == mostFilesRead || size > mostBytesRead) {
			continue
		}
		if lines := r.File(module).Lines; lines != nil && !isRead[module] {
			size += len(lines.Source())
		}
		isRead[module] = true
		if !r.fitsArguments(doubt.Site) {
			all[i].score, all[i].HasWrongArguments = all[i].score+wrongArguments, true
		}
		key := receiver{module, r.Receiver(doubt.Use)}
		if first, isKnown := firsts[key]; isKnown && all[first].IsUnlikely == doubt.IsUnlikely {
			all[i].first, all[i].score = first, all[first].score
		} else if key.text != "" {
			if firsts[key] = i; target.classWords[lastWord(key.text)] {
				all[i].score, all[i].HasFittingReceiver = all[i].score+namedReceiver, true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(byLikelihood(a.Doubt, b.Doubt), a.first-b.first, byPlace(a.Site, b.Site))
	})
	for i := range all {
		doubts[i] = all[i].Doubt
	}
}

func (r *Ranker) fitsArguments(site Site) bool {
	target, lines := site.Target.SymbolID, r.File(site.Owner.Module).Lines
	if _, isKnown := r.arities[target]; !isKnown {
		r.arities[target] = r.arityOf(target)
	}
	return lines == nil || r.arities[target].fits(lines.Text(site.Line), site.Column)
}

// lastWord returns the "block" of StreamBlock, of self.child_blocks[name] and of get_block().
func lastWord(expression string) string {
	name := strings.Trim(pyname.Last(source.WithoutBrackets(expression)), "_")
	words := pyname.CamelWords(name[strings.LastIndexByte(name, '_')+1:])
	if words == nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(words[len(words)-1]), "s")
}

// Receiver returns the "self.cart" of "self.cart.total()". It is "" unless the use is an attribute whose receiver is on its line.
func (v *View) Receiver(use index.Use) string {
	if lines := v.File(use.Owner.Module).Lines; lines != nil {
		return source.ReceiverBefore(lines.Text(use.Line), use.Column-1)
	}
	return ""
}
