package scantest_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/index"
	"codemap/pkg/internal/scan/scantest"
)

func TestScanIndexesTheFiles(t *testing.T) {
	tree, reader := scantest.Scan(t, map[string]string{"shop/__init__.py": "", "shop/cart.py": "def total(): pass\n"})

	var modules []string
	for _, module := range index.All(reader, index.Catalog) {
		modules = append(modules, module.Name)
	}
	assert.Equal(t, []string{"shop", "shop.cart"}, modules)
	assert.FileExists(t, filepath.Join(tree.Path, "shop", "cart.py"))
}
