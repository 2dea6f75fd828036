package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/workspace"
)

// Options say which index a session uses, and how much it says about it.
type Options struct {
	Root      string // "" finds the project around the working folder
	IndexPath string // "" finds the project's own index
	NoHeal    bool
	Compact   bool
	Verbose   bool
	// Confined refuses the files outside the project, which a user may name and a model may not.
	Confined bool
	// Env is added to the environment of scan-index.
	Env     []string
	Streams process.Streams
}

// Session answers questions from one index, which it opens and heals at the first need.
type Session struct {
	options Options
	ctx     context.Context
	tree    *workspace.Tree
	overlay workspace.Overlay // of a session made by asIf
	// doubtsOthers is set once the second index has proved damaged or behind.
	doubtsOthers bool
	// isAhead is set while the index is used before it has proved fresh.
	isAhead bool
	*opened
}

// opened is an open index, with what has been read from it.
type opened struct {
	index  *index.Reader
	drift  workspace.Drift
	healed int
	// frozen is set if the index may not be rebuilt, and foreign if it was not built in this place.
	frozen, foreign bool

	summaries   map[int]*index.Summary
	catalog     []index.Summary
	links       [][]index.Link
	modules     map[int]*index.Module
	importers   map[int]*index.Imported
	names       *index.Lines[string]
	symbolLists map[int][]string
	usage       map[int]index.ModuleUsage
	groups      map[int]*index.Group
	everyGroup  []*index.Group
	sources     map[int]*liveFile
	wirings     []index.ModuleRuntime
	coverage    *coverage.Report
	others      *languageIndex
	graphs
}

// NewSession returns a session. It must be closed.
func NewSession(ctx context.Context, options Options) *Session {
	options.NoHeal = options.NoHeal || process.IsFrozen()
	return &Session{options: options, ctx: ctx}
}

// Close releases the index and the project.
func (s *Session) Close() {
	s.use(nil)
	if s.tree != nil {
		s.tree.Close()
	}
}

// Refresh makes the next question check the index again.
func (s *Session) Refresh() { s.use(nil) }

// use switches to another index, or to none.
func (s *Session) use(reader *index.Reader) {
	if s.opened != nil {
		s.index.Close()
		s.others.close()
	}
	if s.opened = nil; reader != nil {
		s.opened = &opened{
			index: reader, summaries: map[int]*index.Summary{}, modules: map[int]*index.Module{},
			importers: map[int]*index.Imported{}, sources: map[int]*liveFile{},
			symbolLists: map[int][]string{}, usage: map[int]index.ModuleUsage{}, groups: map[int]*index.Group{},
		}
	}
}

// Run answers one question.
func (s *Session) Run(command *Command, request *Request) (Result, error) {
	if result := s.answerAhead(command, request); result != nil {
		return result, nil
	}
	if !command.Indexless {
		if err := s.open(); err != nil {
			return nil, err
		}
	}
	result, err := s.attempt(command, request)
	// Damage deep in the index, or a file edited this very moment, shows only now.
	if (errors.Is(err, index.ErrUnusable) || s.opened != nil && s.sawNewerSource()) && s.opened != nil && !s.frozen {
		s.doubtsOthers = s.others != nil
		if err = s.heal(); err == nil {
			result, err = s.attempt(command, request)
		}
	}
	if errors.Is(err, index.ErrUnusable) && s.opened != nil {
		return nil, unusable(s.index.Path, err)
	}
	return result, err
}

func (s *Session) attempt(command *Command, request *Request) (result Result, err error) {
	err = s.guard(func() (err error) {
		if result, err = command.run(s, request); err == nil {
			result.stamp()
		}
		return err
	})
	return result, cmp.Or(s.ctx.Err(), err) // work that was cut short may have found only a part
}

// guard turns the panic of a damaged index into ErrUnusable.
func (s *Session) guard(read func() error) (err error) {
	defer index.Recover(&err)
	if s.opened != nil && (s.foreign || s.options.IndexPath != "") {
		defer index.Distrust()
	}
	return read()
}

// Print runs what prints a result, which may read more of the index. Damage that shows only then is mended for the next question.
func (s *Session) Print(write func() error) error {
	err := s.guard(write)
	if errors.Is(err, index.ErrUnusable) && s.opened != nil && !s.frozen && s.heal() == nil {
		return fmt.Errorf("%w; it has been built again, so ask once more", err)
	}
	return err
}

func (s *Session) summary(id int) *index.Summary {
	if id >= 0 && id < len(s.catalog) {
		return &s.catalog[id]
	}
	if s.summaries[id] == nil && id >= firstOther {
		s.summaries[id] = s.others.summary(id)
	} else if s.summaries[id] == nil {
		summary := index.Get(s.index, index.Catalog, id)
		s.summaries[id] = &summary
	}
	return s.summaries[id]
}

// allSummaries returns the catalog, by id.
func (s *Session) allSummaries() []index.Summary {
	if s.catalog == nil {
		s.catalog = index.All(s.index, index.Catalog)
	}
	return s.catalog
}

// allLinks returns what each module imports, by id.
func (s *Session) allLinks() [][]index.Link {
	if s.links == nil {
		s.allSummaries()
		s.links = index.All(s.index, index.Links)
	}
	return s.links
}

func (s *Session) module(id int) *index.Module {
	if s.modules[id] == nil {
		module := index.Get(s.index, index.Modules, id)
		s.modules[id] = &module
	}
	return s.modules[id]
}

// isModule tells an indexed module from a name that is only imported.
func (s *Session) isModule(id int) bool { return id >= 0 && id < s.index.Header.Modules }

// liveFile is a module's file as it is now.
type liveFile struct {
	// lines is nil unless the file still has the content that was indexed.
	lines   *source.Lines
	deleted bool
	differs bool
}

// entry returns a file as its index saw it, or nil.
func (s *Session) entry(id int) *workspace.Entry {
	if id >= firstOther {
		return s.others.entry(id)
	}
	if !s.isModule(id) || s.summary(id).File < 0 || s.summary(id).File >= len(s.index.Snapshot.Files) {
		return nil
	}
	return &s.index.Snapshot.Files[s.summary(id).File]
}

// source reads a module's file. Its lines are served only if its hash is that of the index.
func (s *Session) source(id int) *liveFile {
	if s.sources[id] != nil {
		return s.sources[id]
	}
	file := new(liveFile)
	s.sources[id] = file
	entry := s.entry(id)
	if entry == nil {
		return file
	}
	content, err := s.tree.ReadThrough(s.overlay, entry.Path, source.MaxSize, nil)
	switch {
	case err != nil:
		file.deleted = errors.Is(err, os.ErrNotExist)
		file.differs = entry.Hash != workspace.Hash{}
	case workspace.HashOf(content) != entry.Hash:
		file.differs = true
	case id >= firstOther:
		text, _ := outline.Decode(entry.Path, content)
		file.lines = source.NewLines(text)
	default:
		text, _ := source.Decode(content)
		file.lines = source.NewLines(text)
	}
	return file
}

func (s *Session) sawNewerSource() bool {
	for _, file := range s.sources {
		if file.differs {
			return true
		}
	}
	return false
}

// code returns one line of a module, trimmed for display, or "" if the file has changed.
func (s *Session) code(id, line int) string {
	lines := s.source(id).lines
	if lines == nil {
		return ""
	}
	return trimCode(lines.Text(line))
}

// longestCode bounds a line of code in an answer, in bytes.
const longestCode = 200

func trimCode(line string) string {
	if line = strings.TrimSpace(line); len(line) > longestCode {
		return strings.ToValidUTF8(line[:longestCode], "") + "…"
	}
	return line
}
