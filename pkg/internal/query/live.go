package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/process"
	"codemap/pkg/internal/index/outline"
	"codemap/pkg/internal/telemetry"
)

// findPath finds a path from the working folder, or else from the root. It returns it from the root, if it is in the project.
func (s *Session) findPath(given string) (file string, info os.FileInfo) {
	for _, candidate := range []string{given, filepath.Join(s.tree.Path, given)} {
		if info, err := os.Stat(candidate); err == nil && given != "" {
			if relative, inside := s.tree.Rel(candidate); inside {
				return relative, info
			}
			file, _ = filepath.Abs(candidate)
			return file, info
		}
	}
	return path.Clean(filepath.ToSlash(given)), nil
}

// confine refuses a path of findPath that leads out of the project, if the session is confined.
func (s *Session) confine(file string) error {
	if !s.options.Confined {
		return nil
	}
	place := s.tree.Abs(file)
	if real, err := filepath.EvalSymlinks(place); err == nil {
		place = real
	}
	if _, inside := s.tree.Rel(place); !inside {
		return missingFile("it lies outside the project", file)
	}
	return nil
}

// pathInProject is findPath for an operand that narrows a question down.
func (s *Session) pathInProject(given string) (string, error) {
	file, info := s.findPath(given)
	if given != "" && (info == nil || filepath.IsAbs(file)) {
		return "", missingFile("the project has no such file or folder", given)
	}
	return file, nil
}

func isWithin(file, dir string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

func missingFile(message, given string) *Failure {
	failure := NewFailure(process.Failed, message, "")
	failure.RejectedTarget = &given
	return failure
}

// outlines has scan-index outline some files as they are now, by the paths that findPath gives.
func (s *Session) outlines(files ...string) ([]outline.Record, error) {
	program, err := process.Sibling("scan-index")
	for _, file := range files {
		err = cmp.Or(err, s.confine(file))
	}
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(s.ctx, program, append([]string{"outline", "--root", s.tree.Path, "--"}, files...)...)
	command.Stderr, command.Env = &stderr, append(os.Environ(), telemetry.Unlogged)
	out, failed := command.Output() // a file that cannot be read has a record too
	records, decoder := make([]outline.Record, len(files)), json.NewDecoder(bytes.NewReader(out))
	for i := range records {
		if err := decoder.Decode(&records[i]); err != nil {
			return nil, NewFailure(process.Failed, "outline failed", cmp.Or(strings.TrimSpace(stderr.String()), errors.Join(failed, err).Error()))
		}
	}
	return records, nil
}

// fileTarget is a target that may name a file, and a part of it.
type fileTarget struct {
	path, name string
	first      int
	last       int // 0 for "path:line"
	hasLines   bool
}

func parseFileTarget(target string) fileTarget {
	if file, name, hasName := strings.Cut(target, "::"); hasName {
		return fileTarget{path: file, name: name}
	}
	colon := strings.LastIndexByte(target, ':')
	from, to, isRange := strings.Cut(target[colon+1:], "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if colon <= 0 || firstErr != nil || isRange && lastErr != nil {
		return fileTarget{path: target}
	}
	if outer := parseFileTarget(target[:colon]); outer.hasLines && !isRange { // a compiler's "path:line:column"
		return outer
	}
	return fileTarget{path: target[:colon], first: first, last: last, hasLines: true}
}

// pick returns the positions of the symbols that the target means in its file.
func (t fileTarget) pick(symbols []outline.Symbol) []int {
	if !t.hasLines {
		return symbolsNamed(symbols, t.name)
	}
	if position := outline.At(symbols, t.first); position >= 0 {
		return []int{position}
	}
	return nil
}

// symbolsNamed tries a whole qualified name, then its end, then a heading in any case.
func symbolsNamed(symbols []outline.Symbol, name string) (positions []int) {
	for _, fits := range []func(*outline.Symbol) bool{
		func(s *outline.Symbol) bool { return dotted(s.QualifiedName) == dotted(name) },
		func(s *outline.Symbol) bool {
			return s.Name == name || hasDottedSuffix(dotted(s.QualifiedName), dotted(name))
		},
		func(s *outline.Symbol) bool { return s.Type == outline.Heading && strings.EqualFold(s.Name, name) },
	} {
		for i := range symbols {
			if fits(&symbols[i]) {
				positions = append(positions, i)
			}
		}
		if positions != nil {
			break
		}
	}
	return positions
}

// rejections are the targets without an answer, where others of the same question have one.
type rejections struct {
	Rejected []Failure `json:"rejected,omitempty"`
}

// reject notes a target's failure, and returns any other error.
func (r *rejections) reject(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok {
		r.Rejected = append(r.Rejected, *failure)
		return nil
	}
	return err
}

// Err gives the exit code of the first rejected target.
func (r *rejections) Err() error {
	if r.Rejected == nil {
		return nil
	}
	var messages []string
	for i := range r.Rejected {
		messages = append(messages, r.Rejected[i].Error())
	}
	return process.Errorf(r.Rejected[0].code, "%s", strings.Join(messages, "; "))
}

// coverLive is cover for an answer that comes from the files themselves.
func (r *rejections) coverLive(c certainty) covered {
	for i := range r.Rejected {
		c.others = slices.Insert(c.others, i, Remedy{"target_rejected", r.Rejected[i].Error()})
	}
	b := &Block{Method: "live-file", Remedies: c.others}
	b.conclude(c)
	return covered{b}
}
