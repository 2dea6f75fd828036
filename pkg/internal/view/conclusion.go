package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codemap/pkg/internal/base/english"
	"codemap/pkg/internal/base/lists"
)

// This file puts the index block into words, for the formats that do not show it.

// Caveat says what a reader who does not see the index block must still be told.
func (c *Assessment) Caveat() string { return c.Index.caveat() }

func (b *Block) caveat() string {
	if b == nil {
		return ""
	}
	var parts []string
	if b.emptyRoot != "" {
		parts = append(parts, "no Python module was found in "+b.emptyRoot)
	}
	if !b.QueryComplete {
		parts = append(parts, fmt.Sprintf("incomplete (%s): %s", b.Reason, b.Remedies[0].Remedy))
	}
	if b.TotalAvailable > 0 {
		parts = append(parts, fmt.Sprintf("truncated: there are %d in all; %s shows them", b.TotalAvailable, b.showAllFlag))
	} else if b.Truncated {
		parts = append(parts, "truncated: a list was cut short; --limit 0 shows all")
	}
	return strings.Join(parts, "; ")
}

// Conclusion is the last line of the grouped format. Unlike the caveat it gives every reason, and names no JSON key.
func (c *Assessment) Conclusion(isFolded bool) string {
	b := c.Index
	var reasons, cuts []string
	for _, remedy := range b.Remedies {
		if text := cmp.Or(remedy.Plain, remedy.Remedy); !slices.Contains(reasons, text) {
			reasons = append(reasons, text)
		}
	}
	switch {
	case b.cutWords != "":
		cuts = []string{b.showAllFlag + " shows what is cut: " + b.cutWords}
	case b.TotalAvailable > 0 && !b.hasDoubts:
		cuts = []string{fmt.Sprintf("%s shows what is cut, %d in all", cmp.Or(b.showAllFlag, "--limit 0"), b.TotalAvailable)}
	case b.Truncated || isFolded:
		cuts = []string{cmp.Or(b.showAllFlag, "--limit 0") + " shows what is cut"}
	}
	switch {
	case reasons != nil:
		return "incomplete: " + strings.Join(append(reasons, cuts...), "; ")
	case cuts != nil:
		return "nothing is in doubt; " + cuts[0]
	case b.emptyRoot != "":
		return b.caveat()
	}
	return "complete"
}

// doubtsInWords counts an answer's possible sites and escapes by the headings that they stand under.
func (c *Completeness) doubtsInWords(isAllThatIsLeft bool) string {
	if !strings.HasPrefix(c.PossibleKey, "possibl") && c.escapeCount == 0 {
		return "" // they are not listed here, and the remedy says where
	}
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+english.Plural(n, noun))
		}
	}
	if c.PossibleKey == "possibly_broken" {
		count(c.PossibleCount, "possibly broken line")
	} else {
		count(c.PossibleCount-c.unlikelyCount, "possible line")
	}
	count(c.unlikelyCount, "unlikely line")
	count(c.escapeCount, "escape")
	text := english.List(parts) + map[bool]string{true: " is", false: " are"}[c.PossibleCount+c.escapeCount == 1] + " in doubt"
	if isAllThatIsLeft {
		return "only " + text
	}
	return text
}

// unparsedInWords names the files that did not parse, and the lines of each that could matter.
func unparsedInWords(files []RelevantFile) string {
	const mostLines = 8
	var parts []string
	for _, file := range files {
		part := fmt.Sprintf("%s:%d", file.Path, file.Line)
		if lines := lists.Map(file.Mentions, strconv.Itoa); len(lines) > 0 {
			part += " (read " + english.Plural(len(lines), "line") + " " + english.JoinSome(lines, mostLines) + ")"
		}
		parts = append(parts, part)
	}
	return "a file that could matter did not parse: " + english.JoinSome(parts, 3)
}
