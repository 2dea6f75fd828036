package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrEdited means that managed text is not as it was written, so replacing it would lose someone's work.
var ErrEdited = errors.New("codemap's managed text has been edited, or its markers are damaged")

// Managed is text of ours in a user's file. Its marker names the hosts that it serves, since they may share the file.
type Managed interface {
	// Hosts returns those hosts; none if the file has no such text.
	Hosts(text string) ([]string, error)
	// Put gives the text a body for some hosts, or takes it out if there are none. A body of "" keeps the one that is there.
	Put(text, body string, hosts []string) (string, error)
}

const markerName = "codemap:integration:"

var layout = regexp.MustCompile(`\s+|-{3,}`)

// checksum leaves out what git and Markdown formatters change: line ends, spacing, and the rules of tables.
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

// The blocks of the two kinds of file.
var (
	MarkdownBlock = Block{"<!-- ", " -->"}
	TOMLBlock     = Block{"# ", ""}
)

// find returns the block's place, hosts, checksum and body, as a regexp's indexes; nil if there is none.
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

// Put implements Managed. A new block goes last, after a blank line, and the file ends as it did.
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
		return without(text[:at[0]], text[at[1]:]), nil
	case at != nil:
		return text[:at[0]] + block + text[at[1]:], nil
	case text == "":
		return block + newline, nil
	case strings.HasSuffix(text, "\n"):
		return text + newline + block + newline, nil
	}
	return text + newline + newline + block, nil
}

// without joins what stood around a block, less the line ends that came with it.
func without(before, after string) string {
	chop := func(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r") }
	if !strings.HasSuffix(chop(before), "\n") {
		return before + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	} else if after == "" {
		return chop(chop(before))
	}
	return chop(before) + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
}

// WholeFile is a Markdown file that is ours entirely. Its marker comes last, since front matter must come first.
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

// Put implements Managed. It leaves a file that is someone else's.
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
