package tests

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"codemap/tests/testenv"
)

var shopQuestions = []string{
	"rdeps shop.cart --details", "deps shop.cli --depth 0", "cycles", "central", "fn-rdeps Cart.add", "fn-deps main", "fn-blast rounded", "refs Cart", "context Cart.total",
	"hierarchy Cart", "test-impact rounded --details", "dead-symbols", "why-live rounded", "dump refs", "symbols shop.cart", "uncovered --all",
}

// forge changes a number in one record of an index, and mends that record's checksum.
func forge(t *rapid.T, index []byte) {
	records := regexp.MustCompile(`(?m)^([\[{].*\d.*[\]}]|"[A-Za-z0-9+/=]{4,}"),?$`).FindAllSubmatchIndex(index, -1)
	at := rapid.SampledFrom(records).Draw(t, "record")
	record := index[at[2]:at[3]]
	entry := bytes.Index(index, fmt.Appendf(nil, "%016x%08x", at[2], len(record)))
	if entry < 0 {
		return
	}
	before := uint32(xxh3.Hash(record))
	if packed := []byte(nil); record[0] == '"' && json.Unmarshal(record, &packed) == nil {
		packed[rapid.IntRange(0, len(packed)-1).Draw(t, "byte")] = rapid.ByteMax(40).Draw(t, "value")
		base64.StdEncoding.Encode(record[1:], packed)
	} else if digits := regexp.MustCompile(`\d`).FindAllIndex(record, -1); digits != nil {
		record[rapid.SampledFrom(digits).Draw(t, "digit")[0]] = rapid.ByteRange('0', '9').Draw(t, "value")
	}
	checksum := index[entry+24 : entry+32]
	old, err := strconv.ParseUint(string(checksum), 16, 32)
	require.NoError(t, err)
	copy(checksum, fmt.Sprintf("%08x", uint32(old)^before^uint32(xxh3.Hash(record))))
}

// An index from elsewhere is read only under --no-heal. Whatever it holds, it crashes nothing, and no answer claims to be complete.
func TestAForgedIndex(t *testing.T) {
	original := shop(t)
	ask(t, original, "list")
	index, err := os.ReadFile(filepath.Join(original, ".cache/codemap/shop.json"))
	require.NoError(t, err)
	root := filepath.Join(t.TempDir(), "shop")
	require.NoError(t, os.CopyFS(root, os.DirFS("testdata/shop")))
	testenv.CheckFew(t, 30, func(t *rapid.T) {
		forged := slices.Clone(index)
		for range 3 {
			forge(t, forged)
		}
		testenv.Write(t, root, map[string]string{".cache/codemap/shop.json": string(forged)})
		format := rapid.SampledFrom([]string{"json", "text"}).Draw(t, "format")
		for _, question := range shopQuestions {
			c := scanQuery(root, append(strings.Fields(question), "--no-heal", "--timeout", "20", "--format", format)...)
			out, _ := c.CombinedOutput()
			require.Contains(t, []int{0, 1, 3}, c.ProcessState.ExitCode(), "%s: %.2000s", question, out)
			require.NotContains(t, string(out), `"query_complete": true`, question)
		}
	})
}

func TestDamageInsideTheIndexIsHealed(t *testing.T) {
	root := manyImporters(t, 3)
	ask(t, root, "list")
	path := filepath.Join(root, ".cache/codemap/project.json")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(`"name":"user1"`), []byte(`"name":"wrong"`)), 0o644))

	assert.Error(t, scanQuery(root, "rdeps", "base", "--no-heal").Run())
	assert.Equal(t, "user0\nuser1\nuser2\n", ask(t, root, "rdeps", "base", "--jq", ".imported_by[]"))
}

func TestDamageAnywhereGivesARightAnswerOrAnError(t *testing.T) {
	root := shop(t)
	answers := map[string]string{}
	for _, question := range shopQuestions {
		answers[question] = ask(t, root, append(strings.Fields(question), "--format", "text")...)
	}
	path := filepath.Join(root, ".cache/codemap/shop.json")
	intact, err := os.ReadFile(path)
	require.NoError(t, err)
	testenv.CheckFew(t, 150, func(t *rapid.T) {
		damaged, question := slices.Clone(intact), rapid.SampledFrom(shopQuestions).Draw(t, "question")
		// Drawn numbers cluster near 0, and the factor spreads them.
		at := rapid.IntRange(0, len(intact)).Draw(t, "at") * 7919 % len(intact)
		clear(damaged[at:min(at+64, len(intact))])
		require.NoError(t, os.WriteFile(path, damaged, 0o644))

		args := append(strings.Fields(question), "--format", "text")
		out, err := scanQuery(root, args...).Output()
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			require.Contains(t, string(exit.Stderr), "ask once more")
			out = []byte(ask(t, root, args...))
		}
		require.Equal(t, answers[question], string(out))
	})
}
