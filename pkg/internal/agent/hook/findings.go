package hook

import (
	"fmt"
	"slices"
	"time"

	"codemap/pkg/internal/base/textfile"
)

// findings is the answer of "scan-query edit-impact".
type findings struct {
	Broken          []brokenLine
	Possibly        []brokenLine `json:"possibly_broken"`
	Written         []brokenLine `json:"written_broken"`
	WrittenPossibly []brokenLine `json:"written_possibly_broken"`
	Unparsed        []string     `json:"unparsed_files"`
}

type brokenLine struct {
	Path, Reason, Text string
	Line               int
}

// section is some lines under their heading.
type section struct {
	heading string
	lines   *[]brokenLine
}

// sections puts what is certain first.
func (f *findings) sections() []section {
	return []section{
		{"in the new lines:", &f.Written}, {"broken:", &f.Broken},
		{"possibly broken:", &f.Possibly}, {"possibly wrong in the new lines:", &f.WrittenPossibly},
	}
}

func (c *invocation) saidName(site brokenLine) string {
	return c.noteName(saidNote, c.Agent, site.Path, site.Text, site.Reason)
}

// dropSaid removes what the agent has been told since a time. Two checks can cover one change: those of calls that
// run side by side, and those of the edits to a file that does not parse.
func (c *invocation) dropSaid(f *findings, since time.Time) {
	for _, part := range f.sections() {
		*part.lines = slices.DeleteFunc(*part.lines, func(site brokenLine) bool {
			said, ok := c.noteTime(c.saidName(site))
			return ok && !said.Before(since)
		})
	}
}

// say returns the findings as text, and notes the lines that it shows as said.
func (c *invocation) say(f *findings) (text string) {
	const mostLines, mostWritten = 40, 15
	left, shown := 0, 0
	for _, part := range f.sections() {
		heading := "\n" + part.heading
		for i, site := range *part.lines {
			line := heading + "\n" + textfile.Printable(fmt.Sprintf("%s:%d: %s  [%s]", site.Path, site.Line, site.Text, site.Reason))
			// The agent can see its own lines, so they must not crowd out the others.
			if shown == mostLines || len(text)+len(line) > longestReply-1000 || part.lines == &f.Written && i >= mostWritten {
				left++
				continue
			}
			text, heading, shown = text+line, "", shown+1
			_ = c.notes().Write(c.saidName(site), []byte{'\n'}) // if this fails, the line may be said twice
		}
	}
	if left > 0 {
		text += fmt.Sprintf("\n(%d more; %s diff-impact --format grouped lists all that is broken since the last commit)", left, scanQuery())
	}
	return text
}
