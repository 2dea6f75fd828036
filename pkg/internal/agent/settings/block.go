package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrEdited means that someone has edited managed text, so replacing it would lose their work.
var ErrEdited = errors.New("codemap's managed text has been edited, or its markers are damaged")

// Managed is text that codemap owns in a user's file. Its marker comment holds a checksum and lists the hosts that use
// the text, since hosts can share a file.
type Managed interface {
	// Hosts returns the hosts that the marker lists, or nil if the file has no managed text.
	Hosts(text string) ([]string, error)
	// Put sets the managed text's body and hosts, or removes the text if hosts is empty. If body is "", the current body is kept.
	Put(text, body string, hosts []string) (string, error)
}

const markerName = "codemap:integration:"

var layout = regexp.MustCompile(`\s+|-{3,}`)

// checksum ignores what git and Markdown formatters change: line ends, spacing, and the dashes under a table's header.
func checksum(body string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(layout.ReplaceAllString(body, ""))))
}

func marker(kind, body string, hosts []string) string {
	return fmt.Sprintf("%s%s v1 hosts=%s sha256=%s", markerName, kind, strings.Join(hosts, ","), checksum(body))
}

const markerPattern = ` v1 hosts=([a-z,]+) sha256=([0-9a-f]{64})`

func withNewlines(ours, text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(ours, "\r\n", "\n"), "\n", Newline(text))
}

// Block is managed text between two comments.
type Block struct{ open, close string }

// The comment styles of Markdown and TOML.
var (
	MarkdownBlock = Block{"<!-- ", " -->"}
	TOMLBlock     = Block{"# ", ""}
)

// find returns the submatch indexes of the whole block, its hosts, its checksum and its body; nil if there is no block.
func (b Block) find(text string) ([]int, error) {
	start, end := regexp.QuoteMeta(b.open+markerName), regexp.QuoteMeta(b.close)
	markers := len(regexp.MustCompile(`(?m)^[ \t]*`+start).FindAllString(text, -1))
	if markers == 0 {
		return nil, nil
	}
	at := regexp.MustCompile(`(?ms)^` + start + `begin` + markerPattern + end + `\r?\n(.*)^` + start + `end` + end).FindStringSubmatchIndex(text)
	if at == nil || markers != 2 || checksum(text[at[6]:at[7]]) != text[at[4]:at[5]] {
		return nil, ErrEdited
	}
	return at, nil
}

// Hosts implements Managed.
func (b Block) Hosts(text string) ([]string, error) {
	at, err := b.find(text)
	if at == nil {
		return nil, err
	}
	return strings.Split(text[at[2]:at[3]], ","), nil
}

// Put implements Managed. It appends a new block after a blank line, with a final newline only if the file had one.
func (b Block) Put(text, body string, hosts []string) (string, error) {
	at, err := b.find(text)
	if err != nil || at == nil && len(hosts) == 0 {
		return text, err
	}
	if at != nil && len(hosts) > 0 && (body == "" || checksum(body) == text[at[4]:at[5]]) {
		return text[:at[2]] + strings.Join(hosts, ",") + text[at[3]:], nil
	}
	block, newline := withNewlines(b.open+marker("begin", body, hosts)+b.close+"\n"+body+b.open+markerName+"end"+b.close, text), Newline(text)
	switch {
	case len(hosts) == 0:
		return joinAround(text[:at[0]], text[at[1]:]), nil
	case at != nil:
		return text[:at[0]] + block + text[at[1]:], nil
	case text == "":
		return block + newline, nil
	case strings.HasSuffix(text, "\n"):
		return text + newline + block + newline, nil
	}
	return text + newline + newline + block, nil
}

// joinAround joins the text before and after a removed block, and drops the line ends that were added with the block.
func joinAround(before, after string) string {
	chop := func(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") }
	if !strings.HasSuffix(chop(before), "\n") {
		return before + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	} else if after == "" {
		return chop(chop(before))
	}
	return chop(before) + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
}

// WholeFile is a Markdown file that codemap owns entirely. Its marker comes last, since front matter must come first.
type WholeFile struct{}

var trailer = regexp.MustCompile(`(?s)^(.*)<!-- ` + markerName + `file` + markerPattern + ` -->\s*$`)

// Hosts implements Managed.
func (WholeFile) Hosts(text string) ([]string, error) {
	if !strings.Contains(text, markerName) {
		return nil, nil
	}
	match := trailer.FindStringSubmatch(text)
	if match == nil || checksum(match[1]) != match[3] {
		return nil, ErrEdited
	}
	return strings.Split(match[2], ","), nil
}

// Put implements Managed. An existing file without a marker belongs to the user, and is left unchanged.
func (w WholeFile) Put(text, body string, hosts []string) (string, error) {
	switch owners, err := w.Hosts(text); {
	case err != nil || owners == nil && text != "":
		return text, err
	case len(hosts) == 0:
		return "", nil
	}
	if at := trailer.FindStringSubmatchIndex(text); at != nil && (body == "" || checksum(body) == text[at[6]:at[7]]) {
		return text[:at[4]] + strings.Join(hosts, ",") + text[at[5]:], nil
	}
	return withNewlines(body+"<!-- "+marker("file", body, hosts)+" -->\n", text), nil
}
