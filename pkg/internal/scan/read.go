package scan

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"codemap/pkg/internal/base/gcpace"
	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/program/imports"
	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/python/facts"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
	"codemap/pkg/internal/workspace/environment"
)

// loaded is what a scan got from one listed file.
type loaded struct {
	facts     *facts.File        // of a Python file
	encoded   string             // the facts as the cache holds them; "" if the file could not be read
	hash      workspace.Hash     // of the content
	key       workspace.Hash     // in the cache
	docRefs   []facts.DocRef     // of a page of documentation
	content   []byte             // of a file that is not Python
	other     *imports.OtherFile // its names, if it has any
	err       error
	wasCached bool
}

// worker holds the memory that one goroutine reuses from file to file.
type worker struct {
	extractor        extract.Extractor
	content, encoded []byte
}

// read lists the project and loads every file.
func (s *scanner) read() error {
	s.config, s.problems = s.Tree.Config(s.overlay)
	s.openEnvironment()
	if s.previous != nil {
		s.snapshot = s.drift.Listing(s.overlay)
	}
	if s.snapshot == nil || s.snapshot.Environment.Path != s.config.Chosen.Path {
		s.snapshot = s.Tree.List(s.config, nil, s.overlay)
	}
	s.problems = append(s.problems, s.snapshot.Problems...)
	s.snapshot.Environment, s.snapshot.EnvironmentSetting = s.config.Chosen, s.config.Environment
	entries := s.snapshot.Files

	// A file is stamped before it is read, so that the next query notices a write in between.
	order := make([]int, len(entries))
	parallel.Each(len(entries), func(i int) {
		if order[i] = i; entries[i].Stamp == (workspace.Stamp{}) {
			entries[i].Stamp = workspace.StampOf(s.Tree.Abs(entries[i].Path))
		}
	})
	gcpace.Expect(heapFor(entries))
	if s.cachedIn != nil {
		s.cache = readCache(*s.cachedIn, len(entries))
	}
	// Large files go first, so that no core is left alone with one at the end.
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(entries[b].Stamp.Size, entries[a].Stamp.Size) })

	files := make([]loaded, len(entries))
	parallel.For(len(order), func(w *worker, i int) {
		if s.ctx.Err() != nil {
			return
		}
		files[order[i]] = s.load(w, &entries[order[i]])
		if s.Progress != nil {
			s.Progress(len(order))
		}
	})
	s.snapshot.Files = entries[:0]
	for i, file := range files {
		if entries[i].Hash = file.hash; !errors.Is(file.err, fs.ErrNotExist) {
			s.snapshot.Files, s.files = append(s.snapshot.Files, entries[i]), append(s.files, file)
		} else { // it vanished after its folder was stamped, so only its own entry can show that it is back
			s.snapshot.Watches = append(s.snapshot.Watches, workspace.Entry{Path: entries[i].Path})
		}
	}
	s.readProjects()
	return s.ctx.Err()
}

// openEnvironment chooses the environment. An overlay cannot change it, since the two sides of a change must see the same libraries.
func (s *scanner) openEnvironment() {
	if _, isReplaced := s.overlay["pyproject.toml"]; isReplaced {
		onDisk, _ := s.Tree.Config(nil)
		s.config.Environment = onDisk.Environment
	}
	s.config.Chosen, s.environmentProblems = s.Tree.ChooseEnvironment(s.config.Environment, s.lastEnvironment)
	s.environment = environment.Open(s.Tree, s.config.Chosen)
}

// heapFor estimates how much memory a scan of these files will hold.
func heapFor(entries []workspace.Entry) (size int64) {
	const forEachByte, forEachFile = 6, 36 << 10
	for _, entry := range entries {
		if workspace.IsPython(entry.Path) {
			size += forEachByte*min(entry.Stamp.Size, 1<<20) + forEachFile // a larger file is mostly data
		}
	}
	return size
}

func (s *scanner) load(w *worker, entry *workspace.Entry) loaded {
	if _, replaced := s.overlay[entry.Path]; s.previous != nil && !replaced {
		if before := s.previous.Find(entry.Path); before != nil && s.previous.IsUnchanged(before, entry.Stamp) {
			cached := s.cachedOther
			if workspace.IsPython(entry.Path) || source.IsNotebook(entry.Path) {
				cached = s.cached
			}
			if file, ok := cached(entry.Path, before.Hash); ok {
				return file
			}
		}
	}
	content, err := s.Tree.ReadThrough(s.overlay, entry.Path, workspace.MaxSizeOf(entry.Path), w.content)
	switch {
	case err != nil && (workspace.IsPython(entry.Path) || source.IsNotebook(entry.Path)):
		return loaded{facts: extract.Unreadable(err.Error()), err: err}
	case err != nil:
		return loaded{err: err}
	}
	if w.content = content; !workspace.HoldsPython(entry.Path, content) {
		if file, ok := s.cachedOther(entry.Path, workspace.HashOf(content)); ok {
			return file
		}
		return readOther(entry.Path, bytes.Clone(content))
	}
	return s.loadPython(w, entry.Path, content)
}

func (s *scanner) loadPython(w *worker, path string, content []byte) loaded {
	hash := workspace.HashOf(content)
	if file, ok := s.cached(path, hash); ok {
		return file
	}
	extractFacts := w.extractor.Extract
	if source.IsNotebook(path) {
		extractFacts = w.extractor.ExtractNotebook
	}
	// Fresh facts are encoded and decoded too. That detaches them
	// from the worker's buffers, and makes cold and incremental scans alike.
	w.encoded = extractFacts(content).Encode(w.encoded[:0])
	file, _ := decoded(path, hash, string(w.encoded))
	return file
}

func (s *scanner) cached(path string, hash workspace.Hash) (loaded, bool) {
	file, ok := decoded(path, hash, s.cache.get(cacheKey(path, hash)))
	file.wasCached = true
	return file, ok
}

// cacheKey tells a notebook from a module with the same bytes, since their facts differ.
func cacheKey(path string, hash workspace.Hash) workspace.Hash {
	if source.IsNotebook(path) {
		hash[0]++
	}
	return hash
}

func decoded(path string, hash workspace.Hash, encoded string) (loaded, bool) {
	if encoded == "" {
		return loaded{}, false
	}
	file, err := facts.Decode(encoded)
	return loaded{facts: file, encoded: encoded, hash: hash, key: cacheKey(path, hash)}, err == nil
}
