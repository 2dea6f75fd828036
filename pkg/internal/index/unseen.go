package index

import (
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/workspace"
)

// The sections about the files that are not indexed and could still use the project's code.
var (
	// UnseenFiles has those that could not be read first. A file's id is its position.
	UnseenFiles = Section[workspace.Unseen]{"unseen_files"}
	// UnseenAliases has one record, which maps a name to the other names that the project's imports give it.
	UnseenAliases = Section[map[string][]string]{"unseen_aliases"}
	// UnseenImported has one record, which maps a module's id to the unseen files that it may import.
	UnseenImported = Section[map[int][]int]{"unseen_imported"}
	// UnseenWords is a hash table, so that a question reads one record for each word that it asks about.
	UnseenWords = Section[[]byte]{"unseen_words"}
)

// UnseenCounts counts the records of UnseenFiles.
type UnseenCounts struct {
	Files  int `json:"files"`
	Unread int `json:"unread"`
}

// Keys that are looked up like words, and cannot be mistaken for one.
const (
	// FolderMark stands before the name of each folder that a file lies in.
	FolderMark = "/"
	// StartMark stands before each word that may be the first part of an imported name.
	StartMark = "^"
	// OwnModuleMark belongs to the files that would be modules in a full checkout.
	OwnModuleMark = "+"
)

// Occurrence says that an unseen file has a word: it is the file's id, followed by the bits of a WordRole.
type Occurrence uint32

// WordRole says what a word may do in a file, beyond being there.
type WordRole uint32

// The roles.
const (
	AnyRole    WordRole = 0
	MayDefine  WordRole = 1 // it may be bound there
	MayImport  WordRole = 2 // it is in an import statement, or in a string that could name a module
	wordRoleAt          = 2
)

// NewOccurrence joins a file's id and a word's roles.
func NewOccurrence(file int, roles WordRole) Occurrence {
	return Occurrence(file<<wordRoleAt) | Occurrence(roles)
}

// File returns the id of the file.
func (o Occurrence) File() int { return int(o >> wordRoleAt) }

// Roles returns what the word may do in the file.
func (o Occurrence) Roles() WordRole { return WordRole(o) & (1<<wordRoleAt - 1) }

func bucketOf(word string, buckets int) int { return int(xxh3.HashString(word) % uint64(buckets)) }

// PackWords returns the records of UnseenWords. A word's occurrences are in order of id.
func PackWords(words map[string][]Occurrence) [][]byte {
	const wordsInBucket = 32
	buckets := make([][]string, len(words)/wordsInBucket+1)
	for word := range words {
		at := bucketOf(word, len(buckets))
		buckets[at] = append(buckets[at], word)
	}
	records := make([][]byte, len(buckets))
	parallel.Each(len(buckets), func(i int) {
		bucket := packer{}
		slices.Sort(buckets[i])
		for _, word := range buckets[i] {
			var steps packer
			var last Occurrence
			for _, occurrence := range words[word] {
				steps.number(int(occurrence - last))
				last = occurrence
			}
			bucket.text(word)
			bucket.text(string(steps))
		}
		records[i] = bucket
	})
	return records
}

// UnseenStem returns a Python file's path as an import would spell it, with slashes: "a/b" for a/b.py and a/b/__init__.py.
func UnseenStem(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
}

// UnseenWith returns the occurrences of a word in the unseen files.
func (r *Reader) UnseenWith(word string) []Occurrence {
	for u := unpacker(Get(r, UnseenWords, bucketOf(word, max(1, Count(r, UnseenWords))))); len(u) > 0; {
		if other, steps := u.bytes(), u.bytes(); string(other) == word {
			return unpackOccurrences(steps)
		}
	}
	return nil
}

// UnseenMatching returns the occurrences of the words that pass a test. It reads all words.
func (r *Reader) UnseenMatching(passes func(word string) bool) (all []Occurrence) {
	buckets := Read(r, UnseenWords)
	for i := range buckets.Len() {
		for u := unpacker(buckets.Get(i)); len(u) > 0; {
			if word, steps := u.text(), u.bytes(); passes(word) {
				all = append(all, unpackOccurrences(steps)...)
			}
		}
	}
	return all
}

func unpackOccurrences(steps unpacker) (all []Occurrence) {
	for last := Occurrence(0); len(steps) > 0; all = append(all, last) {
		last += Occurrence(steps.number())
	}
	return all
}
