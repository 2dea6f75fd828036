package breakage

import (
	"slices"
	"strings"
	"unicode"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/view"
)

// These bound the lines that one definition adds to possibly_broken on weak evidence. A method named get has thousands.
const (
	maxDoubts  = 20
	maxEscapes = 2 // of the lines that do not even have its name
)

// doubts collects the sites of one definition that could not be judged, or that may mean another.
type doubts struct {
	sites []doubt
	// hasMore is set if there are such sites besides.
	hasMore bool
}

type doubt struct {
	view.Site
	kind   index.DanglingKind
	reason string
}

func (d *doubts) add(site view.Site, kind index.DanglingKind, reason string) {
	d.sites = append(d.sites, doubt{site, kind, reason})
}

// addDoubts reports the likeliest doubts, and notes the definition if that leaves some out.
func (b *finder) addDoubts(d *doubts, qname string) {
	slices.SortStableFunc(d.sites, func(x, y doubt) int {
		return int(max(x.Target.How, facts.ByPattern)) - int(max(y.Target.How, facts.ByPattern))
	})
	listed := min(len(d.sites), maxDoubts)
	if escapes := slices.IndexFunc(d.sites, func(site doubt) bool { return site.Target.How == facts.Escaping }); escapes >= 0 {
		listed = min(listed, escapes+maxEscapes)
	}
	for _, site := range d.sites[:listed] {
		b.add(danglingAt(site.Site, site.kind, true), site.reason)
	}
	if d.hasMore || len(d.sites) > listed {
		b.Unchecked = append(b.Unchecked, qname)
	}
}

func danglingAt(site view.Site, kind index.DanglingKind, isUnsure bool) placedDangling {
	return placedDangling{index.Dangling{Kind: kind, Owner: site.Owner.Position, InBody: site.InBody, Line: site.Line, Name: site.Name, Unsure: isUnsure}, site.Owner.Module}
}

// hadText reports whether a file of the new side had some text before the change.
func (b *finder) hadText(module int, text string) bool {
	path := b.After.Path(module)
	if !b.isChanged(path) {
		return true
	}
	earlier := b.Before.ModuleAt(path)
	return earlier >= 0 && b.Before.File(earlier).Lines != nil && strings.Contains(b.Before.File(earlier).Lines.Source(), text)
}

func (b *finder) isChanged(path string) bool {
	return slices.ContainsFunc(b.Files, func(file *File) bool { return file.Path == path }) || slices.Contains(b.Unmapped, path)
}

func (b *finder) isOldLine(module, line int) bool {
	return !b.After.IsModule(module) || b.hadText(module, strings.TrimSuffix(b.After.LineText(module, line), "…"))
}

// addsWord reports whether a line of Python that the change wrote has one of some words.
func (b *finder) addsWord(words ...string) bool {
	if b.addedWords == nil {
		b.addedWords = map[string]bool{}
		for _, file := range b.Files {
			b.listAddedWords(file)
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return b.addedWords[word] })
}

func (b *finder) listAddedWords(file *File) {
	had := map[string]bool{}
	if before := b.codeOf(b.Before, file.OldModule); before != nil {
		for line := range strings.Lines(before.Source) {
			had[strings.TrimSpace(line)] = true
		}
	}
	if after := b.codeOf(b.After, file.NewModule); after != nil {
		for line := range strings.Lines(after.Source) {
			if had[strings.TrimSpace(line)] {
				continue
			}
			for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				b.addedWords[word] = true
			}
		}
	}
}
