package debrief

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/statedir"
	"codemap/pkg/internal/telemetry"
)

const (
	exportDir = "export"
	saltFile  = ".salt"
	saltSize  = 32
)

// readSalt returns the project's salt, and creates it on first use. It is stored with the raw logs, never in an export.
func readSalt(logs statedir.Folder) ([]byte, error) {
	file, err := logs.Open(saltFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err == nil {
		salt := make([]byte, saltSize)
		_, _ = rand.Read(salt) // it never fails
		if _, err = fmt.Fprintf(file, "%x\n", salt); errors.Join(err, file.Close()) != nil {
			logs.Remove(saltFile)
		}
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	text, err := logs.Read(saltFile)
	if err != nil {
		return nil, err
	}
	salt, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(salt) != saltSize {
		return nil, fmt.Errorf("%s is damaged; delete it, which changes every pseudonym", logs.Path(saltFile))
	}
	return salt, nil
}

// Export writes an anonymized copy of each shard, and tallies the anonymized records. If anything fails, it deletes the copies.
// commands are the names of the queries, which are kept as they are.
func (t *Tally) Export(root string, shards []Shard, commands []string) (dir string, err error) {
	salt, err := readSalt(telemetry.Folder(root))
	if err != nil {
		return "", err
	}
	folder := statedir.Beside(root, exportDir).Sub(time.Now().UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6]))
	if err := folder.Make(); err != nil {
		return "", err
	}
	a := newAnonymizer(salt, commands)
	t.report.Anonymized, t.report.Session = true, a.pseudonym(t.Session)
	for _, shard := range shards {
		if err := t.exportShard(a, folder, shard); err != nil {
			return "", errors.Join(err, os.RemoveAll(folder.Path()))
		}
	}
	return folder.Path(), nil
}

func (t *Tally) exportShard(a *anonymizer, folder statedir.Folder, shard Shard) error {
	for _, dir := range shard.Dirs {
		folder = folder.Sub(a.word(dir))
	}
	layer := "cli"
	if match := shardName.FindStringSubmatch(shard.Name); match != nil {
		layer = match[1]
	}
	var file *os.File // created at the first record, since the filter may exclude them all
	out := bufio.NewWriter(nil)
	err := t.read(shard, func(e *entry) (err error) {
		if file == nil {
			if file, err = folder.Open(layer+"_"+a.pseudonym(shard.Name)+"-anon.jsonl", os.O_WRONLY|os.O_CREATE|os.O_APPEND); err != nil {
				return err
			}
			out.Reset(file)
		}
		anonymous := entry{a.record(e), e.at.Truncate(time.Second)}
		err = process.PrintJSON(out, anonymous.Record)
		t.add(&anonymous)
		return err
	})
	if file != nil {
		err = errors.Join(err, out.Flush(), file.Close())
	}
	return err
}
