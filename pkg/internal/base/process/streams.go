package process

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"codemap/pkg/internal/base/textfile"
)

// Streams are the standard streams of a process.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Notef prints one line on stderr.
func (s Streams) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Err, textfile.Printable(fmt.Sprintf(format, args...)))
}

// MaxInput is the most bytes that are read from stdin or from a file of requests.
const MaxInput = 256 << 20

// ReadInput reads at most MaxInput bytes of text, and decodes a BOM or UTF-16.
func ReadInput(in io.Reader) ([]byte, error) {
	// Read in pieces, since io.ReadAll would copy an oversized input repeatedly before it could be refused.
	var pieces [][]byte
	for total := 0; total <= MaxInput; {
		piece := make([]byte, min(max(total, 4<<10), 4<<20))
		size, err := io.ReadFull(in, piece)
		if pieces, total = append(pieces, piece[:size]), total+size; err == nil || total > MaxInput {
			continue
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = nil
		}
		return textfile.Decode(slices.Concat(pieces...)), err
	}
	return nil, Errorf(Usage, "the input is larger than the limit of %d MB", MaxInput>>20)
}

// ReadNamedInput reads the named file, or stdin if the name is "-".
func (s Streams) ReadNamedInput(name string) ([]byte, error) {
	if name == "-" {
		return ReadInput(s.In)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, &Error{Usage, err}
	}
	defer func() { _ = file.Close() }()
	data, err := ReadInput(file)
	if err != nil {
		return nil, &Error{Usage, err}
	}
	return data, nil
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Confirm asks a question on the terminal, and reports whether the answer is yes.
func (s Streams) Confirm(question string) bool {
	_, _ = fmt.Fprint(s.Err, question+" [y/N] ")
	answer, _ := bufio.NewReader(s.In).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// PrintJSON writes a value as one line.
func PrintJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// WriteNamed writes an output file that the user named. To protect against a mistyped name, it overwrites an existing
// file only if that is empty or isOfKind accepts it.
func WriteNamed(name string, content []byte, kind string, isOfKind func([]byte) bool) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if old, _ := os.ReadFile(name); !isOfKind(old) {
			return Errorf(Failed, "%s exists and is not a %s, so it is not replaced", name, kind)
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o666)
}
