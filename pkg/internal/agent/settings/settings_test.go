package settings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"codemap/tests/testenv"
)

// anyObject draws a JSON object with at least one key, laid out in any way, with comments and trailing commas.
func anyObject(t *rapid.T, depth int) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", "", " ", "\n", "\n\t", "\r\n    ", " // note\n  ", "/* note */", "\n\n  /* a\n b */ "}).Draw(t, "gap")
	}
	var members []string
	for _, key := range []string{"a", "b", "list"}[:rapid.IntRange(1, 3).Draw(t, "keys")] {
		value := `"x"`
		if key == "list" {
			value = "[" + gap() + "1" + gap() + rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + gap() + "]"
		} else if key == "b" && depth > 0 {
			value = anyObject(t, depth-1)
		}
		members = append(members, gap()+`"`+key+`":`+gap()+value+gap())
	}
	return "{" + strings.Join(members, ",") + rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + gap() + "}"
}

func TestRemovingUndoesPutting(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := anyObject(t, 1) + rapid.SampledFrom([]string{"", "\n", "\r\n"}).Draw(t, "end")
		path := rapid.SampledFrom([][]string{{"new"}, {"b", "new"}, {"list", End}, {"b", "list", End}, {"x", "y", End}}).Draw(t, "path")
		added, err := PutJSON(text, path, map[string]any{"ours": []int{1, 2}})
		require.NoError(t, err)
		var value any
		require.NoError(t, DecodeJSON(added, &value))
		placed := append([]string{}, path...)
		for i, step := range path {
			if list, ok := value.([]any); ok {
				value, placed[i] = list[len(list)-1], string(rune('0'+len(list)-1))
			} else {
				value = value.(map[string]any)[step]
			}
		}
		assert.Equal(t, map[string]any{"ours": []any{1.0, 2.0}}, value)
		removed, err := RemoveJSON(added, placed)
		require.NoError(t, err)
		assert.Equal(t, text, removed, added)
	})
}

func TestRemovingKeepsTheOtherValuesAndComments(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := `{"kept": 1,` + anyObject(t, 0)[1:]
		removed, err := RemoveJSON(text, []string{rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key")})
		require.NoError(t, err)
		var before, after map[string]any
		require.NoError(t, DecodeJSON(text, &before))
		require.NoError(t, DecodeJSON(removed, &after))
		assert.Subset(t, before, after)
		assert.GreaterOrEqual(t, len(after), len(before)-1)
		assert.GreaterOrEqual(t, strings.Count(removed, "note"), strings.Count(text, "note")-1, "only one inside the member may go")
	})
}

func TestABlockComesOutAsItWentIn(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"", "# Title", " text "}), 0, 4).Draw(t, "lines"), newline)
		block := rapid.SampledFrom([]Block{MarkdownBlock, TOMLBlock}).Draw(t, "block")
		added, err := block.Put(text, "body\n", []string{"claude", "codex"})
		require.NoError(t, err)
		hosts, err := block.Hosts(added)
		require.NoError(t, err)
		assert.Equal(t, []string{"claude", "codex"}, hosts)
		removed, err := block.Put(added, "", nil)
		require.NoError(t, err)
		assert.Equal(t, text, removed)
		_, err = block.Put(strings.Replace(added, "body", "mine", 1), "", nil)
		assert.ErrorIs(t, err, ErrEdited)
	})
}

func FuzzPutJSON(f *testing.F) {
	f.Add("{\"hooks\": {/* c */}, // d\n}")
	f.Fuzz(func(t *testing.T, text string) {
		added, err := PutJSON(text, []string{"hooks", "Stop", End}, "ours")
		if err == nil {
			_, err = parse(added)
			require.NoError(t, err, added)
		}
	})
}
