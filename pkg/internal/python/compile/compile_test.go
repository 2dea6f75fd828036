package compile

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"codemap/pkg/internal/python/syntax"
)

// twins has code that Python refuses, a part of the message, and similar code that it accepts.
var twins = [][3]string{
	{"def f():\n await g()", "'await'", "async def f():\n await g()"},
	{"async def f():\n lambda: await g()", "'await'", "def f():\n return (await x for x in y)"},
	{"def f():\n [x async for x in y]", "'async for'", "async def f():\n [[x async for x in y] for y in z]"},
	{"def f():\n async with a: pass", "'async with'", "async def f():\n def g(a=await b): pass"},
	{"class A:\n return", "'return'", "def f():\n return"},
	{"yield 1", "'yield'", "lambda: (yield)"},
	{"def f():\n [(yield) for x in y]", "comprehension", "def f():\n [x for x in (yield)]"},
	{"async def f():\n yield from g()", "'yield from'", "def f():\n yield from g()"},
	{"async def f():\n return 1\n yield", "async generator", "async def f():\n return 1\n def g(): yield"},
	{"for x in y: pass\nelse: break", "'break'", "while a:\n for x in y: pass\n else: break"},
	{"while a:\n def f(): continue", "'continue'", "while a:\n try: pass\n finally: continue"},
	{"while a:\n try: pass\n except* E: break", "except*", "try: pass\nexcept* E:\n while a: break"},
	{"def f(a, *, a): pass", "parameter a", "def f(a, b=lambda a: a): pass"},
	{"f(a=1, a=2)", "keyword a", "f(**a, **a)"},
	{"a = 1\ndef f():\n nonlocal a", "nonlocal a", "def f():\n def g():\n  nonlocal a\n import a"},
	{"def f():\n print(a)\n global a", "before", "def f():\n [a for b in c]\n import a\n global a"},
	{"def f(a):\n global a", "a parameter", "def f(b=a):\n global a"},
	{"def f():\n global a\n a: int = 1", "annotated", "global a\na: int = 1"},
	{"import a\nfrom __future__ import annotations", "first", "'doc'\nfrom __future__ import annotations\nfrom .__future__ import a"},
	{"from __future__ import annotation", "no feature", "from __future__ import division as d"},
	{"def f():\n from a import *", "import *", "if b:\n from a import *"},
	{"try: pass\nexcept: pass\nexcept E: pass", "bare", "try: pass\nexcept E: pass\nexcept: pass\nelse: pass"},
	{"*a = b", "list or tuple", "*a, = b"},
	{"*a, *b = c", "only one", "*a, (*b, c) = *d, *e"},
	{"a = *b", "alone", "a = f(*b)"},
	{"__debug__ = 1", "__debug__", "a = __debug__"},
	{"[a := 1 for a in b]", "loops over", "[c := a for a in b]"},
	{"class A:\n [c := a for a in b]", "class body", "class A:\n (c := 1)"},
	{"match a:\n case b: pass\n case 1: pass", "everything", "match a:\n case b if c: pass\n case _: pass"},
	{"match a:\n case [b, b]: pass", "twice", "match a:\n case [b, _, _] | [b]: pass"},
	{"def f[T, T](): pass", "type parameter", "def f[T](T): pass"},
}

func check(code string, isNotebook bool) []syntax.Error {
	return Check(new(syntax.Parser).Parse(code+"\n"), isNotebook)
}

func TestTwins(t *testing.T) {
	for _, twin := range twins {
		if found := check(twin[0], false); len(found) != 1 || !strings.Contains(found[0].Message, twin[1]) {
			t.Errorf("%q: got %v, want one error with %q", twin[0], found, twin[1])
		}
		if tree := new(syntax.Parser).Parse(twin[2] + "\n"); tree.Err != nil || Check(tree, false) != nil {
			t.Errorf("%q: got %v and %v, want no error", twin[2], tree.Err, Check(tree, false))
		}
	}
}

func TestNotebook(t *testing.T) {
	if found := check("a = await f()\nfrom __future__ import annotations\nglobal a\ndef g():\n await f()", true); len(found) != 1 {
		t.Errorf("got %v, want only the await in g", found)
	}
}

// samples prints each file of Python's library, and each string and doctest in them, with whether it compiles.
const samples = `
import ast, doctest, json, pathlib, sysconfig, textwrap, warnings
warnings.simplefilter("ignore")
def show(code):
    try: code.encode(); tree = ast.parse(code)
    except Exception: return
    try: compile(code, "", "exec", dont_inherit=True); error = ""
    except SyntaxError as e: error = e.msg
    except Exception: return
    print(json.dumps([code, error]))
    return tree
for path in pathlib.Path(sysconfig.get_path("stdlib")).rglob("*.py"):
    tree = "site-packages" not in path.parts and show(path.read_text("utf-8", "replace"))
    for node in ast.walk(tree) if tree and "test" in path.parts else ():
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
            show(textwrap.dedent(node.value))
            try: [show(example.source) for example in doctest.DocTestParser().get_examples(node.value)]
            except ValueError: pass
`

func TestAgainstCPython(t *testing.T) {
	python := os.Getenv("CODEMAP_TEST_COMPILER")
	if python == "" {
		t.Skip("set CODEMAP_TEST_COMPILER to a Python 3.8 or later, to compare with it on its own library")
	}
	output, err := exec.CommandContext(t.Context(), python, "-I", "-B", "-c", samples).Output()
	if err != nil {
		t.Fatal(err)
	}
	accepted, refused, missed := 0, 0, map[string]int{}
	for line := range strings.Lines(string(output)) {
		var sample [2]string
		if err := json.Unmarshal([]byte(line), &sample); err != nil {
			t.Fatal(err)
		}
		tree := new(syntax.Parser).Parse(sample[0])
		switch found := Check(tree, false); {
		case sample[1] == "" && found != nil:
			t.Errorf("false alarm %v in %.300q", found, sample[0])
		case sample[1] == "":
			accepted++
		case found == nil && tree.Err == nil:
			missed[sample[1]]++
		default:
			refused++
		}
	}
	t.Logf("both accept %d and refuse %d; only Python refuses %v", accepted, refused, missed)
}

func FuzzCheck(f *testing.F) {
	for _, twin := range twins {
		f.Add(twin[0])
		f.Add(twin[2])
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, found := range check(code, false) {
			if int(found.Offset) > len(code) || found.Message == "" {
				t.Errorf("%q: bad error %v", code, found)
			}
		}
	})
}
