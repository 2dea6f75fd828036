// Package datafile reads coverage.py's SQLite file and settings. It is a package of its own so that only scan-index links SQLite.
package datafile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"codemap/pkg/internal/analysis/coverage"
	"codemap/pkg/internal/workspace"
)

// Data is what a data file holds.
type Data struct {
	Contexts []string
	Files    map[string]coverage.Executed // by the path that was recorded
}

// Read reads a data file in line or branch mode.
func Read(ctx context.Context, path string) (*Data, error) {
	if err := checkFormat(path); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	r := reader{ctx: ctx, db: db, Data: &Data{Files: map[string]coverage.Executed{}}}
	if err := r.read(); err != nil {
		return nil, fmt.Errorf("it is not a data file of coverage.py 5 or later: %w", err)
	}
	return r.Data, nil
}

// checkFormat names the usual mix-ups, which SQLite would only call "not a database".
func checkFormat(path string) error {
	if info, err := os.Stat(path); err != nil {
		return workspace.Cause(err)
	} else if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return workspace.Cause(err)
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	switch {
	case len(start) == 0:
		return errors.New("it is empty")
	case strings.HasPrefix(string(start), "!coverage.py"):
		return errors.New("it was written by coverage.py 4 or earlier; measure again with 5 or later")
	case string(start) != "SQLite format 3\x00":
		return errors.New("it is not an SQLite file; give coverage.py's .coverage rather than an XML, JSON or LCOV report")
	}
	return nil
}

type reader struct {
	*Data
	ctx context.Context
	db  *sql.DB
}

// each runs a query, scanning every row into the same places.
func (r *reader) each(query string, visit func(), into ...any) error {
	rows, err := r.db.QueryContext(r.ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

func (r *reader) read() error {
	var id, context, line int
	var text string
	var bits []byte
	files, contexts := map[int]coverage.Executed{}, map[int]int{}
	ran := func(line int) {
		if position, known := contexts[context]; known && files[id] != nil && line > 0 {
			files[id][line] = append(files[id][line], position)
		}
	}
	return errors.Join(
		r.each("select id, path from file", func() {
			files[id] = coverage.Executed{}
			r.Files[text] = files[id]
		}, &id, &text),
		r.each("select id, context from context order by context", func() {
			contexts[id], r.Contexts = len(r.Contexts), append(r.Contexts, text)
		}, &id, &text),
		r.each("select file_id, context_id, numbits from line_bits", func() {
			for bit := range 8 * len(bits) {
				if bits[bit/8]>>(bit%8)&1 == 1 {
					ran(bit)
				}
			}
		}, &id, &context, &bits),
		r.each("select file_id, context_id, fromno from arc union select file_id, context_id, tono from arc", func() { ran(line) }, &id, &context, &line),
	)
}
