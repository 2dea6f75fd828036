package docref

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Every reference must stand where it says, since a rename edits there.
func FuzzPositions(f *testing.F) {
	f.Add(".. autoclass:: a.B\n   :members: c, d\n\n:py:meth:`t <~.a.B.c>` [a.b][] [t][a.b]\n\n.. autosummary::\n\n   ~a.b\n")
	f.Add("::: a.b\n```{eval-rst}\n.. currentmodule:: a\n```\n{func}`a.b()` [`a.b`][]")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		lines := strings.Split(text, "\n")
		for _, ref := range slices.Concat(InFile("a.rst", text), InFile("a.md", text), InDocstring(text)) {
			assert.True(t, strings.HasPrefix(lines[ref.Line-1][ref.Column-1:], ref.Target), "%+v", ref)
		}
	})
}
