package workspace

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/tests/testenv"
)

func TestUnseenBeyondTheLimitsIsNotRead(t *testing.T) {
	root := t.TempDir()
	files := map[string]string{".codemapignore": "big\nmany\n", "big/data.py": "", "big/program": ""}
	for i := range maxUnseenEntries {
		files[fmt.Sprintf("many/m%d.py", i)] = ""
	}
	testenv.Write(t, root, files)
	tree, err := Open(root)
	require.NoError(t, err)
	defer tree.Close()
	require.NoError(t, os.Truncate(tree.Abs("big/data.py"), maxUnseenBytes+1))
	require.NoError(t, os.Truncate(tree.Abs("big/program"), MaxDataSize+1))

	config, _ := tree.Config(nil)
	listing := tree.List(config, nil, nil)
	assert.Equal(t, []Unseen{{"many", Excluded, "many", beyondLimit}}, listing.Unlisted)
	var visited []Unseen
	tree.ReadUnseen(t.Context(), listing, config, nil, "big", func(file Unseen, _ []byte) { visited = append(visited, file) })
	assert.Equal(t, []Unseen{{"big/data.py", Excluded, "big", beyondLimit}}, visited)
}
