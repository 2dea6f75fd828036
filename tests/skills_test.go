package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func skillNames(t *testing.T) (names []string) {
	entries, err := os.ReadDir("../skills")
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// TestSkillCommands runs every command that a skill shows, in order. SHA stands for that of the plan which the same tool last printed for it.
func TestSkillCommands(t *testing.T) {
	commands := regexp.MustCompile("(?m)(?:^|\\| `)((?:scan-index|scan-query|codemap-[a-z]+)\\b[^`\n]*)")
	for _, name := range skillNames(t) {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("../skills", name, "SKILL.md"))
			require.NoError(t, err)
			assert.Regexp(t, "^---\nname: "+name+"\ndescription: [^\n]+\n---\n", string(text))
			root := shop(t)
			testenv.Write(t, root, map[string]string{"shop/spare.py": "def unused_helper():\n    pass\n"})
			ask(t, root, "list")
			found := commands.FindAllStringSubmatch(string(text), -1)
			require.NotEmpty(t, found)
			sums := map[string]string{}
			for _, match := range found {
				words := strings.Fields(match[1] + " -")
				key := words[0] + map[string]string{"codemap-rename": words[1]}[words[0]]
				printed := shell(t, root, strings.Replace(match[1], " SHA", " "+sums[key], 1))
				if sum := regexp.MustCompile(`\b[0-9a-f]{64}\b`).FindString(printed); sum != "" {
					sums[key] = sum
				}
			}
		})
	}
}

func TestManifestsHaveTheBinariesVersion(t *testing.T) {
	for _, path := range []string{"../.claude-plugin/plugin.json", "../.codex-plugin/plugin.json"} {
		var manifest struct{ Version string }
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &manifest))
		assert.Equal(t, "scan-query "+manifest.Version+"\n", ask(t, ".", "--version"), path)
	}
}
