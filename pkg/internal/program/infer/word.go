package infer

import (
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/facts"
)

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

func (r *resolver) intern(text string) word { return r.internHashed(text, hashText(text)) }

// internHashed takes two texts with one hash to be the same, as keys do.
func (r *resolver) internHashed(text string, hash uint64) word {
	id := r.wordIDs.at(hash | 1)
	if !id.isSet() {
		*id = some(word(len(r.texts)))
		r.texts, r.byWord, r.wordHashes = push(r.texts, text), push(r.byWord, &r.unusedWord), push(r.wordHashes, hash)
	}
	return id.get()
}

// internModules interns the words of all modules, and the names of their symbols. Reading the texts takes longest, so all cores hash them first.
func (r *resolver) internModules() {
	hashes := make([][]uint64, len(r.units))
	parallel.Each(len(r.units), func(i int) {
		u := r.units[i]
		list := make([]uint64, 0, len(u.code.Words)+len(u.Facts.Symbols))
		for _, text := range u.code.Words {
			list = append(list, hashText(text))
		}
		for i := range u.Facts.Symbols {
			list = append(list, hashText(facts.MangledName(u.Facts.Symbols[i].QualifiedName)))
		}
		hashes[i], u.words = list, make([]word, len(u.code.Words))
	})
	for i, u := range r.units {
		for local, text := range u.code.Words {
			u.words[local] = r.internHashed(text, hashes[i][local])
		}
		for position, hash := range hashes[i][len(u.words):] {
			id := r.wordIDs.get(hash | 1)
			if !id.isSet() {
				id = some(r.internHashed(facts.MangledName(u.Facts.Symbols[position].QualifiedName), hash))
			}
			r.symbolWords[u.firstSymbol+Symbol(position)] = id.get()
		}
	}
}

// editWord returns a word's entry for writing. Until then, all words share one empty entry.
func (r *resolver) editWord(name word) *wordInfo {
	if r.byWord[name] == &r.unusedWord {
		if len(r.spareWords) == 0 {
			r.spareWords = make([]wordInfo, 256)
		}
		r.byWord[name], r.spareWords = &r.spareWords[0], r.spareWords[1:]
	}
	return r.byWord[name]
}

// wordWithHash returns the entry of the word whose text has a hash.
func (r *resolver) wordWithHash(hash uint64) *wordInfo {
	if id := r.wordIDs.get(hash | 1); id.isSet() {
		return r.byWord[id.get()]
	}
	return &r.unusedWord
}
