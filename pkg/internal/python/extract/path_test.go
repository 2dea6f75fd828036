package extract_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/python/facts"
)

func TestPathFolders(t *testing.T) {
	for code, want := range map[string]string{
		`__path__.append(os.path.join(os.path.dirname(__file__), "more"))`:         "more",
		`__path__.insert(0, str(Path(__file__).resolve().parents[1] / "shared"))`:  "../shared",
		"here = Path(__file__).parent\n__path__ += [here / 'a', f'{here}/b']":      "a b",
		`__path__ = [__path__[0] + "/impl/" + name] + __path__`:                    "impl/*",
		"for name in NAMES: __path__.append(os.path.join(__path__[0], 'x', name))": "x/*",
		`__path__.append(os.path.join(home(), "plugins"))`:                         "*/plugins",
		`__path__.extend(find())`: "*",
		`__path__ = __import__("pkgutil").extend_path(__path__, __name__)`: "",
		"a = a\n__path__.append(a)":                                        "*",
	} {
		file := new(extract.Extractor).Extract([]byte(code))
		assert.Equal(t, want, strings.ReplaceAll(strings.Join(file.PathFolders, " "), facts.Wildcard, "*"), code)
		assert.True(t, file.ExtendsPath, code)
	}
}
