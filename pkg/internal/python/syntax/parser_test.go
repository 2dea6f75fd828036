package syntax_test

import (
	"os"
	"strings"
	"testing"

	gpython "github.com/go-python/gpython/parser"
	"github.com/go-python/gpython/py"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/python/source"
	"codemap/pkg/internal/python/syntax"
)

func parse(text string) *syntax.Tree { return new(syntax.Parser).Parse(text) }

func samples(t testing.TB) (texts []string) {
	for _, path := range pythonFiles(t, "testdata") {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		texts = append(texts, string(data))
	}
	return texts
}

func TestAcceptsEveryVersionAndLineEnding(t *testing.T) {
	for _, text := range samples(t) {
		want := describe(parse(text), true)
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			tree := parse(strings.ReplaceAll(text, "\n", ending))
			require.Nil(t, tree.Err)
			assert.Equal(t, want, describe(tree, true))
		}
	}
}

func TestAcceptsPython36(t *testing.T) {
	for _, text := range []string{
		"x.cuda(async=True)\n",
		"from asyncio import async\nasync def f():\n    await g()\nawait = 1\n",
		"f(x for x in y,)\n",
	} {
		assert.Nil(t, parse(text).Err, text)
	}
	assert.NotNil(t, parse("async def f():\n    x = await\n").Err)
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]struct {
		line   int
		reason string
	}{
		"x = 1\nprint 'a'\n":             {2, "found a string"},
		"f(a,\n\ndef g(): pass\n":        {1, "'(' was never closed"},
		"x = [\n1)\n":                    {2, "does not match"},
		"x = 1\ny = 'a\n":                {2, "unterminated string"},
		"x = '''a\n\n":                   {1, "unterminated string"},
		"if a:\nb\n":                     {1, "indented block"},
		"a\n  b\n":                       {2, "unexpected indent"},
		"if a:\n    b\n  c\n":            {3, "unindent"},
		"if a:\n        b\n\tc\n":        {3, "tabs and spaces"},
		"f() = 1\n":                      {1, "cannot assign"},
		"f(a=1, b)\n":                    {1, "positional argument follows"},
		"def f(a=1, b): pass\n":          {1, "without a default"},
		"x = 017\n":                      {1, "leading zeros"},
		"x = 1a\n":                       {1, "invalid number"},
		"x = b'é'\n":                     {1, "ASCII"},
		"x = 'C:\\Users'\n":              {1, `\U escape`},
		"x = f'{a'\n":                    {1, "string"},
		"x = f'}'\n":                     {1, "single '}'"},
		"x = “a”\n":                      {1, "invalid character"},
		"try: a\nb\n":                    {2, "'except' or 'finally'"},
		"@a\nb\n":                        {2, "after a decorator"},
		"a\n<<<<<<< HEAD\n":              {2, "merge conflict"},
		"x = a \\ b\n":                   {1, "continuation"},
		strings.Repeat("(", 1001):        {1, "1000 levels"},
		strings.Repeat("-", 2000) + "a":  {1, "1000 levels"},
		strings.Repeat("lambda:", 2000):  {1, "1000 levels"},
		strings.Repeat("a+", 200_000):    {1, "chain of more than"},
		strings.Repeat("f'{", 200) + "a": {1, "nested f-strings"},
	} {
		err := parse(text).Err
		if name := text[:min(len(text), 40)]; assert.NotNil(t, err, name) {
			assert.Contains(t, err.Message, want.reason, name)
			assert.Equal(t, want.line, source.NewLines(text).Line(err.Offset), name)
		}
	}
}

func TestAcceptsNestingUpToTheLimit(t *testing.T) {
	assert.Nil(t, parse(strings.Repeat("[", 1000)+strings.Repeat("]", 1000)).Err)
	assert.Nil(t, parse("if a: b\n"+strings.Repeat("elif a: b\n", 20_000)).Err)
	assert.Nil(t, parse(strings.Repeat("a+", 50_000)+"a").Err)
}

func TestStringValues(t *testing.T) {
	for literal, want := range map[string]string{
		`"a" 'b' r"\n"`:          `ab\n`,
		`"\x41\101\u00e9\q\\\""`: `AAé\q\"`,
		"'''a\\\r\nb\r\nc'''":    "ab\nc",
		`"{{}}"`:                 "{{}}",
	} {
		tree := parse(literal)
		assert.Equal(t, want, tree.StringValue(tree.Root.First.First), literal)
	}
	tree := parse(`f"{{a}}{b}"`)
	assert.Equal(t, "{a}", tree.StringValue(tree.Root.First.First.First))
}

// TestAgreesWithGPython is the oracle for machines without Python, on the syntax of 3.4.
func TestAgreesWithGPython(t *testing.T) {
	accepted := 0
	for line := range strings.Lines(strings.Join(samples(t), "")) {
		for _, text := range []string{line, strings.Replace(line, ",", "", 1), strings.Replace(line, " ", " ( ", 1)} {
			text = strings.TrimLeft(text, " ")
			if _, err := gpython.ParseString(text, py.ExecMode); err == nil && !strings.HasPrefix(text, "try") { // it takes a try without handlers
				assert.Nil(t, parse(text).Err, text)
				accepted++
			}
		}
	}
	assert.Greater(t, accepted, 30)
}

// FuzzParse checks that no input panics, and that every node lies within the source and within its parent.
func FuzzParse(f *testing.F) {
	for _, text := range samples(f) {
		f.Add([]byte(text))
		for line := range strings.Lines(text) {
			f.Add([]byte(line))
		}
	}
	var parser syntax.Parser
	f.Fuzz(func(t *testing.T, data []byte) {
		text, _ := source.Decode(data)
		tree := parser.Parse(text)
		tree.Root.Walk(func(n *syntax.Node) bool {
			if n.Start > n.End || int(n.End) > len(text) || n.NameStart > n.NameEnd || int(n.NameEnd) > len(text) {
				t.Fatalf("%v spans %d-%d of %d", n.Kind, n.Start, n.End, len(text))
			}
			for c := n.First; c != nil && tree.Err == nil; c = c.Next {
				if c.Field != syntax.Decorators && c.Kind != syntax.Arguments && (c.Start < n.Start || c.End > n.End) {
					t.Fatalf("%v at %d-%d lies outside %v at %d-%d", c.Kind, c.Start, c.End, n.Kind, n.Start, n.End)
				}
			}
			if n.IsString() {
				tree.StringValue(n)
			}
			return true
		})
	})
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat(strings.Join(samples(b), ""), 100)
	b.SetBytes(int64(len(text)))
	var parser syntax.Parser
	for b.Loop() {
		parser.Parse(text)
	}
}
