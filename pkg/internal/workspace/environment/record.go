package environment

import (
	"encoding/hex"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/textfile"
	"codemap/pkg/internal/workspace"
)

// topLevelOf returns the names in top_level.txt, which only setuptools writes.
func (e *Environment) topLevelOf(i *install) []string {
	if i.topLevel == nil {
		i.topLevel = []string{}
		for name := range strings.FieldsSeq(textfile.Normalize(e.readMetadata(filepath.Join(i.path, "top_level.txt"), false))) {
			if name, _, _ = strings.Cut(name, "/"); filepath.IsLocal(name) && name != "." {
				i.topLevel = append(i.topLevel, name)
			}
		}
	}
	return i.topLevel
}

// listPath returns the file in which an installer lists what it installed.
func (i *install) listPath() string {
	if strings.HasSuffix(i.path, eggInfo) {
		return filepath.Join(i.path, "installed-files.txt")
	}
	return filepath.Join(i.path, "RECORD")
}

func (e *Environment) filesOf(i *install) map[string]int64 {
	if i.files != nil {
		return i.files
	}
	i.files = map[string]int64{}
	if content := e.readMetadata(i.listPath(), false); strings.HasSuffix(i.path, distInfo) {
		i.readRecord(content)
	} else {
		for _, line := range textfile.Lines(content) {
			if line != "" {
				i.add(path.Join(filepath.Base(i.path), filepath.ToSlash(line)), -1)
			}
		}
	}
	if i.digest == "" {
		e.readCondaRecord(i)
	}
	return i.files
}

// add reports whether a listed file counts: scripts lie outside the site, and bytecode comes and goes.
func (i *install) add(name string, size int64) bool {
	counts := filepath.IsLocal(name) && !strings.Contains(name, "__pycache__/")
	if counts {
		i.files[name] = size
	}
	return counts
}

// readRecord reads lines of a path, a hash and a size. The digest leaves out what differs from installer to installer.
func (i *install) readRecord(content []byte) {
	var hashed []string
	isExact, own := true, filepath.Base(i.path)+"/"
	for _, line := range textfile.Lines(content) {
		rest, sizeText := cutLast(line, ',')
		name, hash := cutLast(rest, ',')
		if len(name) > 2 && name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		size, err := strconv.ParseInt(sizeText, 10, 64)
		if err != nil {
			size = -1
		}
		if name = path.Clean(strings.ReplaceAll(name, `\`, "/")); name == "." || !i.add(name, size) {
			continue
		}
		if !strings.HasPrefix(name, own) || name == own+"METADATA" {
			isExact = isExact && (hash != "" || !workspace.IsPython(name))
			hashed = append(hashed, name+","+hash)
		}
	}
	if slices.Sort(hashed); isExact && hashed != nil {
		i.digest = digestOf(strings.Join(hashed, "\n"))
	}
}

func cutLast(text string, separator byte) (before, after string) {
	at := strings.LastIndexByte(text, separator)
	return text[:max(at, 0)], text[at+1:]
}

func digestOf(text string) string {
	hash := workspace.HashOf([]byte(text))
	return hex.EncodeToString(hash[:8])
}

// readCondaRecord takes an install's files from conda-meta/NAME-VERSION-BUILD.json. conda may know it by another name.
func (e *Environment) readCondaRecord(i *install) {
	inPrefix, err := filepath.Rel(e.Path, i.site.path)
	if err != nil || !filepath.IsLocal(inPrefix) {
		return
	}
	dir := filepath.Join(e.Path, "conda-meta")
	if i.site.condaRecords == nil {
		i.site.condaRecords = []string{}
		for _, entry := range e.list(dir, &e.seen) {
			i.site.condaRecords = append(i.site.condaRecords, entry.Name())
		}
	}
	for _, name := range i.site.condaRecords {
		var record struct {
			Files       []string
			SHA256, MD5 string
		}
		if !strings.Contains(name, "-"+i.version+"-") || json.Unmarshal(e.readMetadata(filepath.Join(dir, name), false), &record) != nil {
			continue
		}
		var files []string
		for _, file := range record.Files {
			if file, ok := strings.CutPrefix(strings.ReplaceAll(file, `\`, "/"), filepath.ToSlash(inPrefix)+"/"); ok {
				files = append(files, path.Clean(file))
			}
		}
		if own := filepath.Base(i.path); slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file+"/", own+"/") }) {
			for _, file := range files {
				i.add(file, -1)
			}
			i.digest = digestOf(name + record.SHA256 + record.MD5)
			return
		}
	}
}
