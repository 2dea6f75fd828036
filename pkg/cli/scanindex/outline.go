package scanindex

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"codemap/pkg/internal/base/parallel"
	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/languages"
	"codemap/pkg/internal/workspace"
)

func (c *command) outlineCommand() *cobra.Command {
	return &cobra.Command{
		Use: "outline FILE...", Short: "Print the outline of each file as a line of JSON; it needs no index", Args: cobra.MinimumNArgs(1),
		Example: "  scan-index outline shop/cart.py web/app.ts",
		RunE: func(_ *cobra.Command, files []string) (failure error) {
			records := make([]outline.Record, len(files))
			parallel.Each(len(files), func(i int) { records[i] = c.outlineOf(files[i]) })
			for _, record := range records {
				if err := process.PrintJSON(c.Out, record); err != nil {
					return &process.Error{Code: process.Failed, Err: err}
				}
				if record.Error != "" && failure == nil {
					failure = process.Errorf(process.Failed, "%s: %s", record.Path, record.Error)
				}
			}
			return failure
		},
	}
}

func (c *command) outlineOf(file string) outline.Record {
	record := outline.Record{SchemaVersion: process.SchemaVersion, File: outline.File{Path: file, Language: workspace.Language(file), Symbols: []outline.Symbol{}}}
	place := file
	if !filepath.IsAbs(file) {
		place = filepath.Join(c.root, file)
	}
	info, err := os.Stat(place)
	var content []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	case info.Size() > outline.MaxSize:
		record.Bytes, record.Skipped = int(info.Size()), outline.Oversized
	default:
		if content, err = os.ReadFile(place); err == nil {
			record.File = languages.Read(file, content, false).File
		}
	}
	if err != nil {
		record.Error = workspace.Cause(err).Error()
	}
	return record
}
