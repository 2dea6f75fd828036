package workspace

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/python/source"
)

// Unseen is a file that belongs with the project and is not listed, or a folder of such files.
// Virtual environments, node_modules, other worktrees, and what is ignored or called unrelated are not among them.
type Unseen struct {
	Path string `json:"path"`
	// Reason is one of the constants below.
	Reason string `json:"reason"`
	// Place is the file or folder that a remedy names.
	Place string `json:"place"`
	// Error says why it was not read. It may then hold anything.
	Error string `json:"error,omitempty"`
}

// The reasons why a file is unseen.
const (
	OutsideCheckout  = "sparse_checkout"
	AbsentSubmodule  = "absent_submodule"
	NestedRepository = "nested_repository"
	Excluded         = "excluded"
)

// The limits on what is read of unseen files. Each folder and each file on disk costs every query a stat.
const (
	maxUnseenEntries = 20000
	maxUnseenBytes   = 128 << 20

	beyondLimit = "beyond the limit of 20,000 files and folders or 128 MB"
)

// UnseenInfo is what a snapshot says of unseen files, apart from the stamps of those on disk.
type UnseenInfo struct {
	Repositories []string `json:"repositories,omitempty"` // the nested ones, sorted; not those inside an unlisted one
	// OnlyRepositories is set if there is no code outside Repositories.
	OnlyRepositories bool `json:"only_repositories,omitempty"`
	// Unlisted are the folders whose files are not known.
	Unlisted []Unseen `json:"unlisted,omitempty"`
	// HasAbsent is set if git tracks something that is not on disk.
	HasAbsent bool `json:"has_absent,omitempty"`
	// Digest covers all that is known of the unseen files but the content of those on disk. It is "" if there are none.
	Digest string `json:"digest,omitempty"`
}

// ListWithUnseen is List for any scope, with the unseen files. List itself finds those only for Python.
func (t *Tree) ListWithUnseen(config Config, known *GitSettings) *Snapshot {
	return (&walker{Tree: t, config: config, seeksUnseen: true}).list(known)
}

// mayUsePython reports whether a file that is left out on purpose could still hold uses of the project's code.
func mayUsePython(file string) bool { return MayBePython(file) || IsCython(file) }

// isCode tells a project's own source from the notes and scripts that may lie beside some repositories.
func isCode(file string) bool {
	return !slices.Contains([]string{"", "markdown", "rst", "shell"}, Language(file)) || source.IsNotebook(file)
}

// maxUnseenSize returns the size above which an unseen file is not read. If that is MaxDataSize, a larger one is data.
func (t *Tree) maxUnseenSize(file string) int64 {
	if t.scope == AnyScope || MaxSizeOf(file) > MaxDataSize {
		return maxUnseenBytes
	}
	return MaxDataSize
}

// isUnseenFile reports whether a file that is not listed, and lies on disk, counts as unseen.
func (w *walker) isUnseenFile(dir folder, name string) bool {
	file := dir.path + name
	return w.seeksUnseen && !dir.unrelated && (mayUsePython(file) || w.scope == AnyScope && dir.repository != "") &&
		!matchesAny(w.config.unrelated, file, name) && !w.isIgnored(dir, file)
}

// entersUnlisted reports whether to walk a folder in which nothing is listed, to find its unseen files.
func (w *walker) entersUnlisted(dir *folder) bool {
	dir.unlisted = true
	return w.seeksUnseen && !dir.unrelated && (!dir.ignored || w.tracks(*dir, dir.path)) && w.hasRoomFor(*dir, strings.TrimSuffix(dir.path, "/"))
}

// enterRepository starts a nested repository, to which the ignore rules around it do not apply.
func (w *walker) enterRepository(dir *folder) {
	if dir.unrelated = dir.unrelated || dir.ignored && !w.tracks(*dir, dir.path); dir.unrelated || !w.seeksUnseen {
		return
	}
	if dir.repository == "" {
		w.out.Repositories = append(w.out.Repositories, path.Clean(dir.path))
		if !dir.included {
			dir.repository = path.Clean(dir.path)
		}
	}
	nested, _ := findCheckout(w.Abs(path.Clean(dir.path)))
	// Another worktree of this repository is a copy of the project, and no user of it.
	if dir.unrelated = w.checkout != nil && nested.sharesObjectsWith(*w.checkout); dir.unrelated {
		return
	}
	dir.nested, dir.nestedPath = &nested, dir.path
	exclude := filepath.Join(nested.commonDir, "info", "exclude")
	w.watch(exclude)
	dir.ignored, dir.rules = false, ignoreRules(nil).with(readGitFile(exclude), w.prefix+dir.path, w.out.Git.IgnoreCase)
}

// hasRoomFor counts an unseen file or folder against the limit.
func (w *walker) hasRoomFor(dir folder, name string) bool {
	if w.unseenCount++; w.unseenCount > maxUnseenEntries {
		w.addUnlisted(dir, name, beyondLimit)
	}
	return w.unseenCount <= maxUnseenEntries
}

func (w *walker) addUnlisted(dir folder, name, why string) {
	gap := Unseen{dir.repository, NestedRepository, dir.repository, why}
	if dir.repository == "" {
		place, _ := outermostMatch(w.config.exclude, name)
		gap = Unseen{place, Excluded, place, why}
	}
	// One is enough to make every answer incomplete, and a few show where to look.
	if len(w.out.Unlisted) < 20 && !slices.Contains(w.out.Unlisted, gap) {
		w.out.Unlisted = append(w.out.Unlisted, gap)
	}
}

// finishUnseen completes the snapshot's account of unseen files, once all folders are walked.
func (w *walker) finishUnseen() {
	s := w.out
	slices.SortFunc(s.Unseen, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(s.Repositories)
	if s.OnlyRepositories = s.Repositories != nil && !w.hasCode; s.OnlyRepositories {
		s.Problems = append(s.Problems, Problem{".", "it holds only repositories, which are not indexed", true})
		for i := range s.Watches {
			s.Watches[i].Hash = Hash{} // a folder's hash leaves out code in other languages
		}
	}
	var text []byte
	if w.checkout != nil {
		for _, entry := range w.absent(w.indexOf(w.checkout), w.prefix, w.config, w.overlay) {
			s.HasAbsent, text = true, fmt.Appendf(text, "%s %s\x00", entry.path, entry.object)
		}
	}
	for _, entry := range s.Unseen {
		text = fmt.Appendf(text, "%v\x00", s.describe(entry.Path, w.config))
	}
	if text != nil || s.Unlisted != nil || s.OnlyRepositories {
		digest := HashOf(fmt.Appendf(text, "%v %v %v", s.UnseenInfo, s.Git.Sparse, w.config.unrelated))
		s.Digest = hex.EncodeToString(digest[:])
	}
}

// describe says why a file on disk is unseen.
func (s *Snapshot) describe(file string, config Config) Unseen {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(s.Repositories, dir); found {
			return Unseen{Path: file, Reason: NestedRepository, Place: dir}
		}
	}
	place, _ := outermostMatch(config.exclude, file)
	return Unseen{Path: file, Reason: Excluded, Place: place}
}

// KeepsUnseenOf reports whether the unseen files are provably as in an earlier snapshot, and takes over their stamps if so.
func (t *Tree) KeepsUnseenOf(s, earlier *Snapshot) bool {
	isOverlaid := func(entry Entry) bool { _, found := slices.BinarySearch(s.Overlaid, entry.Path); return found }
	if s.Digest != earlier.Digest || slices.ContainsFunc(s.Unseen, isOverlaid) || t.possiblyChanged(earlier, earlier.Unseen) != nil {
		return false
	}
	s.Unseen = earlier.Unseen
	return true
}

// ReadUnseen visits a snapshot's unseen files in a folder ("." for all), from several goroutines, and stamps those on disk.
// The content is valid only during the visit. What was not read is visited with an Error.
func (t *Tree) ReadUnseen(ctx context.Context, s *Snapshot, config Config, overlay Overlay, within string, visit func(Unseen, []byte)) {
	isWanted := func(name string) bool {
		return within == "." || strings.HasPrefix(name+"/", within+"/") || strings.HasPrefix(within, name+"/")
	}
	for _, gap := range s.Unlisted {
		if isWanted(gap.Path) {
			visit(gap, nil)
		}
	}
	entries := s.Unseen
	parallel.Each(len(entries), func(i int) { entries[i].Stamp = StampOf(t.Abs(entries[i].Path)) })
	isSkipped := func(entry Entry) bool {
		return !isWanted(entry.Path) || entry.Stamp.Size > MaxDataSize && t.maxUnseenSize(entry.Path) == MaxDataSize
	}
	room, fits := int64(maxUnseenBytes), make([]bool, len(entries))
	for i, entry := range entries {
		if fits[i] = !isSkipped(entry) && entry.Stamp.Size <= room; fits[i] {
			room -= entry.Stamp.Size
		}
	}
	parallel.For(len(entries), func(buffer *[]byte, i int) {
		if isSkipped(entries[i]) || ctx.Err() != nil {
			return
		}
		file := s.describe(entries[i].Path, config)
		if !fits[i] {
			file.Error = beyondLimit
			visit(file, nil)
			return
		}
		switch content, err := t.ReadThrough(overlay, file.Path, t.maxUnseenSize(file.Path), *buffer); {
		case err == nil:
			*buffer, entries[i].Hash = content, HashOf(content)
			visit(file, content)
		case !errors.Is(err, fs.ErrNotExist):
			file.Error = err.Error()
			visit(file, nil)
		}
	})
	if s.HasAbsent {
		(&absentReader{Tree: t, ctx: ctx, config: config, overlay: overlay, isWanted: isWanted, visit: visit, bytesLeft: room, entriesLeft: maxUnseenEntries}).read(s.Git)
	}
}
