package scantest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/workspace"
)

// Records is the JSON text of an index's records, by section. Indexes of the same files have equal Records, however they were made.
type Records map[string][]json.RawMessage

// RecordsOf reads an index with its delta applied. It leaves out what says when, where and how the index was written.
func RecordsOf(t require.TestingT, reader *index.Reader) Records {
	header := reader.Header
	header.Project, header.Root, header.ScannedAt, header.Origin, header.Overlay = "", "", "", "", false
	header.Refresh, header.State = index.Refresh{}, index.StateCheck{}
	var files []workspace.Entry
	for _, entry := range reader.Snapshot.Files {
		files = append(files, workspace.Entry{Path: entry.Path, Hash: entry.Hash})
	}
	var whole bytes.Buffer
	require.NoError(t, index.Revise(reader).Fold(&whole, header, &workspace.Snapshot{Files: files}))

	var document map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(whole.Bytes(), &document))
	text, err := json.Marshal(header)
	require.NoError(t, err)
	records := Records{"header": {text}}
	for name := range document {
		if section, isTable := strings.CutSuffix(name, "_table"); isTable {
			var list []json.RawMessage
			require.NoError(t, json.Unmarshal(document[section], &list))
			records[section] = list
		}
	}
	return records
}

// RecordsAt is RecordsOf for the index at a path.
func RecordsAt(t require.TestingT, path string) Records {
	reader, err := index.Open(path)
	require.NoError(t, err)
	defer reader.Close()
	return RecordsOf(t, reader)
}

// RequireEqual names the first record in which two indexes differ.
func RequireEqual(t require.TestingT, want, got Records) {
	sections := slices.Sorted(maps.Keys(want))
	require.Equal(t, sections, slices.Sorted(maps.Keys(got)))
	for _, section := range sections {
		for i := range min(len(want[section]), len(got[section])) {
			if !bytes.Equal(want[section][i], got[section][i]) {
				require.Equal(t, string(want[section][i]), string(got[section][i]), "record %d of %s", i, section)
			}
		}
		require.Equal(t, len(want[section]), len(got[section]), "the number of records in %s", section)
	}
}
