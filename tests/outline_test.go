package tests

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// samples holds a file for each language. Each has nesting, and a comment and a string that look like definitions.
const samples = "testdata/languages"

type outlined struct {
	Path, Skipped string
	ErrorLine     int `json:"syntax_error_line"`
	Symbols       []struct {
		Name, Type, Signature string
		QualifiedName         string `json:"qualified_name"`
		StartLine             int    `json:"start_line"`
		EndLine               int    `json:"end_line"`
	}
}

func outlines(t testing.TB, files ...string) []outlined {
	records := make([]outlined, len(files))
	decoder := json.NewDecoder(strings.NewReader(output(t, exec.Command(filepath.Join(binDir, "scan-index"), append([]string{"outline"}, files...)...))))
	for i := range records {
		require.NoError(t, decoder.Decode(&records[i]))
	}
	return records
}

func hasGrammars(t testing.TB) bool { return outlines(t, samples+"/sample.go")[0].Skipped == "" }

func sampleFiles(t testing.TB) []string {
	files, err := filepath.Glob(samples + "/[sS]ample.*")
	require.NoError(t, err)
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, ".want") })
}

func (o *outlined) table() string {
	var text strings.Builder
	for _, s := range o.Symbols {
		fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("%d-%d %s %s | %s", s.StartLine, s.EndLine, s.Type, s.QualifiedName, s.Signature)))
	}
	return text.String()
}

func TestOutlineOfEachLanguage(t *testing.T) {
	for _, file := range sampleFiles(t) {
		t.Run(filepath.Ext(file)[1:], func(t *testing.T) {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			want, err := os.ReadFile(file + ".want")
			require.NoError(t, err)
			for name, saved := range map[string]string{
				"as it is":   string(content),
				"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(string(content), "\n", "\r\n"),
				"no newline": strings.TrimSuffix(string(content), "\n"),
			} {
				copied := filepath.Join(t.TempDir(), filepath.Base(file))
				require.NoError(t, os.WriteFile(copied, []byte(saved), 0o644))
				got := outlines(t, copied)[0]
				if strings.Contains(got.Skipped, "without cgo") {
					t.Skip(got.Skipped)
				}
				assert.Equal(t, string(want), got.table(), name)
				assert.Zero(t, got.ErrorLine, name)
			}
		})
	}
}

// goDefinitions returns "name:line" for each function, method and type that go/parser finds.
func goDefinitions(file string) (found []string) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	for node := range ast.Preorder(tree) {
		var name *ast.Ident
		switch node := node.(type) {
		case *ast.FuncDecl:
			name = node.Name
		case *ast.TypeSpec:
			name = node.Name
		default:
			continue
		}
		found = append(found, fmt.Sprintf("%s:%d-%d", name.Name, positions.PositionFor(name.Pos(), false).Line, positions.PositionFor(node.End(), false).Line))
	}
	return found
}

// TestOutlineOfGoLibrary takes every tenth file of Go's standard library, or all with CODEMAP_TEST_FULL=1.
func TestOutlineOfGoLibrary(t *testing.T) {
	if !hasGrammars(t) {
		t.Skip("needs cgo")
	}
	var files []string
	seen := 0
	root := filepath.Join(strings.TrimSpace(output(t, exec.Command("go", "env", "GOROOT"))), "src") + string(filepath.Separator)
	require.NoError(t, filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || file == filepath.Join(root, "cmd")) {
			return fs.SkipDir
		}
		if strings.HasSuffix(file, ".go") {
			if seen++; seen%10 == 0 || os.Getenv("CODEMAP_TEST_FULL") != "" {
				files = append(files, file)
			}
		}
		return err
	}))
	wanted, found := 0, 0
	for batch := range slices.Chunk(files, 100) {
		for _, got := range outlines(t, batch...) {
			have := map[string]bool{}
			for _, s := range got.Symbols {
				have[fmt.Sprintf("%s:%d-%d", s.Name, s.StartLine, s.EndLine)] = true
			}
			for _, definition := range goDefinitions(got.Path) {
				if wanted++; have[definition] {
					found++
				} else {
					t.Log("missed", got.Path, definition)
				}
			}
		}
	}
	t.Logf("%d of %d definitions in %d files", found, wanted, len(files))
	require.NotZero(t, wanted)
	assert.GreaterOrEqual(t, float64(found)/float64(wanted), 0.995)
}

// BenchmarkOutline times "scan-query outline" on 2,000 lines of each language, in turns with ripgrep on CODEMAP_BENCH_ROOT.
func BenchmarkOutline(b *testing.B) {
	root := os.Getenv("CODEMAP_BENCH_ROOT")
	if _, err := exec.LookPath("rg"); err != nil || root == "" {
		b.Skip("needs rg, and a project in CODEMAP_BENCH_ROOT")
	}
	for _, sample := range sampleFiles(b) {
		b.Run(filepath.Ext(sample)[1:], func(b *testing.B) {
			content, err := os.ReadFile(sample)
			require.NoError(b, err)
			// The first line may be one that a file has only once.
			head, body, _ := strings.Cut(string(content), "\n")
			file := filepath.Join(b.TempDir(), filepath.Base(sample))
			require.NoError(b, os.WriteFile(file, []byte(head+"\n"+strings.Repeat(body, 2000/strings.Count(body, "\n")+1)), 0o644))
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				ask(b, filepath.Dir(file), "outline", file, "--format", "text")
				ours, start = ours+time.Since(start), time.Now()
				output(b, exec.Command("rg", "-n", "-w", "reverse", root))
				theirs += time.Since(start)
			}
			b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(theirs), "of-rg")
		})
	}
}
