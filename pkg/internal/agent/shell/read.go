package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// readOptions matches what may stand between each program and the one file that it prints.
var readOptions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:cat|nl)(?: -[-a-z]+)*|(sed -n \d+(?:,(?:\d+|\$))?p|(?:head|tail)(?: -[nc]? ?\+?\d+)?))$`)
})

// Read returns the one file that a call prints. part is "" for the whole file, and otherwise the options that select a slice.
func (c Call) Read() (file, part string, ok bool) {
	last := len(c.Words) - 1
	if last == 0 || strings.HasPrefix(c.Words[last], "-") || !slices.Contains([]string{"cat", "nl", "sed", "head", "tail"}, c.Program()) {
		return "", "", false
	}
	match := readOptions().FindStringSubmatch(strings.Join(append([]string{c.Program()}, c.Words[1:last]...), " "))
	if match == nil {
		return "", "", false
	}
	return c.Words[last], match[1], true
}
