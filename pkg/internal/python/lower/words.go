package lower

import (
	"slices"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/pyname"
	"codemap/pkg/internal/python/syntax"
)

// wordSlot is an entry of the table of words, which is several times faster than a map for names this short.
type wordSlot struct {
	hash uint32
	word facts.Word // 0 if the slot is free
}

func (l *Lowerer) wordSlotOf(text string) *wordSlot {
	hash, mask := uint32(xxh3.HashString(text)), uint32(len(l.words)-1)
	for i := hash; ; i++ {
		slot := &l.words[i&mask]
		if slot.word == 0 {
			slot.hash = hash
			return slot
		} else if slot.hash == hash && l.code.Words[slot.word] == text {
			return slot
		}
	}
}

func (l *Lowerer) resizeWords(size int) {
	l.words = slices.Grow(l.words[:0], size)[:size]
	clear(l.words)
	for word, text := range l.code.Words {
		l.wordSlotOf(text).word = facts.Word(word)
	}
}

func (l *Lowerer) intern(text string) facts.Word {
	slot := l.wordSlotOf(text)
	if slot.word != 0 || text == "" {
		return slot.word
	}
	word := facts.Word(len(l.code.Words))
	slot.word = word
	l.code.Words, l.counts, l.visible = append(l.code.Words, text), append(l.counts, 0), append(l.visible, nil)
	if 2*len(l.code.Words) > len(l.words) {
		l.resizeWords(4 * len(l.words))
	}
	return word
}

// countWord returns the word for a node's identifier, and counts it as written once more.
func (l *Lowerer) countWord(n *syntax.Node) facts.Word {
	word := l.intern(l.Name(n))
	l.counts[word]++
	return word
}

// mangled returns the name that Python makes of a private one inside a class.
func (l *Lowerer) mangled(word facts.Word) facts.Word {
	text := l.code.Words[word]
	if l.scope.privatePrefix == "" || !pyname.IsClassPrivate(text) {
		return word
	}
	return l.intern(l.scope.privatePrefix + text)
}
