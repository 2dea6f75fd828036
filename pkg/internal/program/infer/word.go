package infer

import "github.com/zeebo/xxh3"

// word is an interned name. Unlike a facts.Word, it is the same in every module.
type word uint32

// wordInfo lists what the whole program has under one name.
type wordInfo struct {
	symbols             []Symbol // by their last name, mangled
	definers            []*class // the classes that have a member of this name
	protocols           []*class // the definers that are protocols
	unknownBaseDefiners []*class // the definers that have a base that could not be worked out
	stores              []store
	updates             []update
	fixtures            []*function
	loaders             []Symbol            // see findLoaders
	unknownRefs         [anyGlobal + 1]refs // the cache of unknownRef
}

func (r *resolver) intern(text string) word {
	for hash := xxh3.HashString(text); ; hash += 2 {
		id := r.wordIDs.at(hash | 1)
		if !id.isSet() {
			*id = some(word(len(r.texts)))
			r.texts, r.byWord, r.wordHashes = append(r.texts, text), append(r.byWord, &r.unusedWord), append(r.wordHashes, hashText(text))
		}
		if r.texts[id.get()] == text {
			return id.get()
		}
	}
}

// editWord returns a word's entry for writing. Until then, all words share one empty entry.
func (r *resolver) editWord(name word) *wordInfo {
	if r.byWord[name] == &r.unusedWord {
		r.byWord[name] = new(wordInfo)
	}
	return r.byWord[name]
}

// wordWithHash returns the entry of the word whose text has a hash.
func (r *resolver) wordWithHash(hash uint64) *wordInfo {
	if id := r.wordIDs.get(hash | 1); id.isSet() && r.wordHashes[id.get()] == hash {
		return r.byWord[id.get()]
	}
	return &r.unusedWord
}
