package lower

import (
	"slices"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/python/facts"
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
	l.code.Words, l.code.Counts, l.visible = append(l.code.Words, text), append(l.code.Counts, 0), append(l.visible, nil)
	if 2*len(l.code.Words) > len(l.words) {
		l.resizeWords(4 * len(l.words))
	}
	return word
}
