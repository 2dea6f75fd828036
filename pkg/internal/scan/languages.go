package scan

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/index"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/languages"
	"codemap/pkg/internal/workspace"
)

// UpdateLanguages brings the index of the languages other than Python up to date. The previous index serves as the cache.
func UpdateLanguages(ctx context.Context, options Options) (*index.Report, error) {
	location, unlock, err := index.Lock(ctx, options.Tree.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	tree, out := options.Tree.With(workspace.LanguagesScope), location.File(index.LanguagesExtension)
	previous, cached := &workspace.Snapshot{}, []index.Source(nil)
	if reader, err := location.OpenLanguages(); err == nil && options.Incremental {
		if location.Owns(reader) && reader.Header.HasGrammars == languages.HasGrammars && reader.Verify() == nil {
			previous, cached = reader.Snapshot, index.All(reader, index.Sources)
		}
		reader.Close()
	}
	config, _ := tree.Config(nil)
	snapshot := tree.List(config, nil, nil)
	paths, sources := make([]string, len(snapshot.Files)), make([]index.Source, len(snapshot.Files))
	parallel.Each(len(paths), func(i int) {
		entry := &snapshot.Files[i]
		paths[i], entry.Stamp = entry.Path, workspace.StampOf(tree.Abs(entry.Path))
		earlier, isKnown := previous.Position(entry.Path)
		if isKnown && previous.IsUnchanged(&previous.Files[earlier], entry.Stamp) {
			entry.Hash, sources[i] = previous.Files[earlier].Hash, cached[earlier]
		} else if ctx.Err() == nil {
			sources[i] = readSource(tree, entry)
		}
		if options.Progress != nil {
			options.Progress(len(paths))
		}
	})
	reread := 0
	for _, entry := range snapshot.Files {
		if earlier := previous.Find(entry.Path); earlier == nil || earlier.Hash != entry.Hash {
			reread++
		}
	}
	// Most JSON files are data, so the linker reads only those that it needs.
	manifest := func(file string) string {
		content, _ := tree.Read(file, workspace.MaxSizeOf(file), nil)
		return textfile.Normalize(content)
	}
	header := index.Header{
		Project: workspace.Name(tree.Path), Root: tree.Path, Origin: location.Origin(), Modules: len(paths), HasGrammars: languages.HasGrammars,
		ScannedAt: time.Unix(0, snapshot.Started).UTC().Format(time.RFC3339), Problems: append([]workspace.Problem{}, snapshot.Problems...),
	}
	err = WriteFile(out, func(file io.Writer) error {
		w := index.NewWriter(file)
		writeSources(w, sources, languages.NewLinker(paths, sources, manifest))
		return errors.Join(w.Finish(header, snapshot), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return newReport(out, header, reread), nil
}

// readSource returns the record of a source file. That of a manifest is empty.
func readSource(tree *workspace.Tree, entry *workspace.Entry) index.Source {
	content, err := tree.Read(entry.Path, workspace.MaxSizeOf(entry.Path), nil)
	language := workspace.Language(entry.Path)
	if err != nil {
		skipped := err.Error()
		if entry.Stamp.Size > outline.MaxSize {
			skipped = outline.Oversized
		}
		return index.Source{File: outline.File{Path: entry.Path, Language: language, Skipped: skipped}}
	}
	if entry.Hash = workspace.HashOf(content); language == "" {
		return index.Source{}
	}
	return languages.Read(entry.Path, content, true)
}

func writeSources(w *index.Writer, sources []index.Source, linker *languages.Linker) {
	index.Put(w, index.SourceCatalog, len(sources), func(i int) index.SourceSummary {
		return index.SourceSummary{Language: sources[i].Language, Lines: sources[i].Lines, Skipped: sources[i].Skipped}
	})
	index.Put(w, index.Sources, len(sources), func(i int) index.Source { return sources[i] })
	index.Put(w, index.SourceNames, len(sources), func(i int) string {
		var names strings.Builder
		for _, symbol := range sources[i].Symbols {
			names.WriteString(symbol.Name + index.NameEnd)
		}
		return names.String()
	})
	index.Put(w, index.SourceImports, len(sources), func(i int) []index.SourceImport { return linker.Link(i, &sources[i]) })
}
