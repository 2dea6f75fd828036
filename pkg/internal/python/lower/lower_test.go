package lower_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"codemap/pkg/internal/python/extract"
	"codemap/pkg/internal/python/facts"
)

type rule struct{ name, source, want string }

// lowered goes through extract, which finds the symbols and imports that lowering takes as its input.
func lowered(t *testing.T, source string) printer {
	file := new(extract.Extractor).Extract([]byte(source + "\n"))
	require.Nil(t, file.Problem)
	return printer{File: file}
}

// checkShown checks the argument of the call "show(...)" in each rule's source.
func checkShown(t *testing.T, rules []rule) {
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			p := lowered(t, rule.source)
			at := slices.IndexFunc(p.Code.Uses, func(use facts.Use) bool { return p.Code.Words[use.Word] == "show" })
			require.GreaterOrEqual(t, at, 0)
			assert.Equal(t, rule.want, p.print(facts.ID(p.Code.Exprs[p.Code.Uses[at].Expr].B)))
		})
	}
}

func TestScopes(t *testing.T) {
	checkShown(t, []rule{
		{"a local variable is replaced by its value", "def f():\n x = A()\n show(x.m)", "A().m"},
		{"a parameter shadows a global", "x = A\ndef f(x): show(x)", "param:x"},
		{"a function reads a global late", "x = A\ndef f(): show(x)", "x"},
		{"module code reads the current binding", "x = A\nshow(x)\nx = B", "A"},
		{"module code reads a builtin until it binds the name", "show(open)\nopen = A", "outer:open"},
		{"a closure sees every binding", "def f():\n x = A\n def g(): show(x)\n x = B", "phi(A, B)"},
		{"nonlocal binds the outer variable", "def f():\n x = A\n def g():\n  nonlocal x\n  x = B\n show(x)", "phi(A, B)"},
		{"global binds the module's variable", "x = A\ndef f():\n global x\n x = B\nshow(x)", "phi(A, B)"},
		{"a class body sees its own names", "class C:\n x = A\n show(x)", "A"},
		{"a method does not see them", "class C:\n x = A\n def m(self): show(x)", "x"},
		{"a comprehension keeps its variable", "def f(x):\n [x for x in A]\n show(x)", "param:x"},
		{"a walrus leaves its comprehension", "def f():\n [(y := x) for x in A]\n show(y)", "item(A)"},
		{"a private name is mangled", "class C:\n def m(self): show(self.__x)", "param:self._C__x"},
		{"super gets its class and self", "class C:\n def m(self): show(super().m)", "super(class:C, param:self).m"},
		{"a star import may rebind a name", "x = A\nfrom m import *\nshow(x)", "phi(A, starred:x)"},
	})
}

func TestControlFlow(t *testing.T) {
	checkShown(t, []rule{
		{"an assignment replaces", "def f():\n x = A\n x = B\n show(x)", "B"},
		{"branches merge", "def f(x):\n if c: x = A\n else: x = B\n show(x)", "phi(A, B)"},
		{"a branch may be skipped", "def f(x):\n if c: x = A\n show(x)", "phi(A, param:x)"},
		{"a branch that returns does not merge", "def f(x):\n if c:\n  x = A\n  return\n show(x)", "param:x"},
		{"a loop sees its later bindings", "def f(x):\n while c:\n  show(x)\n  x = x.next", "phi(param:x, phi(param:x, again).next)"},
		{"a handler sees every binding of the body", "def f(x):\n try:\n  x = A\n  x = B\n except E: show(x)", "phi(param:x, phi(A, B))"},
		{"a handler's variable has its type", "def f():\n try: pass\n except E as e: show(e)", "narrow(?, E)"},
		{"isinstance narrows", "def f(x):\n if isinstance(x, A): show(x)", "narrow(param:x, A)"},
		{"a guard narrows the rest", "def f(x):\n if not isinstance(x, A): return\n show(x)", "narrow(param:x, A)"},
		{"narrowing ends with its branch", "def f(x):\n if isinstance(x, A): pass\n show(x)", "param:x"},
		{"a class pattern narrows", "def f(x):\n match x:\n  case A(): show(x)", "narrow(param:x, A)"},
	})
}

func TestExpressions(t *testing.T) {
	checkShown(t, []rule{
		{"a loop unpacks its items", "def f():\n for _, x in A: show(x)", "unpack(item(A), 1)"},
		{"with enters", "def f():\n with A() as x: show(x)", "enter(A())"},
		{"or gives either side", "show(A or B)", "either(A, B)"},
		{"append adds to a variable", "def f():\n x = [A]\n x.append(B)\n show(x)", "phi(list[A], added(B))"},
		{"an annotation in a string is parsed", "def f():\n x: 'A' = B\n show(x)", "declared(instance(A), B)"},
		{"a computed string keeps its ends", "show(getattr(A, f'on_{B}_done'))", "getattr(A, 'on_*_done')"},
	})
}

func TestRoles(t *testing.T) {
	for _, rule := range []rule{
		{"a call", "a.f(b)", "reads a; calls f; passes b"},
		{"the first assignment defines", "x = a\nx = b", "passes a; defines x; passes b; writes x"},
		{"a local variable has no use unless it is called", "def f(g, x): g(x)", "defines f; calls-value g; hands-over param:g(param:x)"},
		{"a class", "class C(B):\n x: T", "defines C; inherits B; annotates T; defines x"},
		{"a decorator is called", "@d\ndef f(): pass", "calls d; defines f"},
		{"raise calls its class", "raise E", "calls E"},
		{"isinstance only inspects its class", "isinstance(a, C)", "calls isinstance; reads a; inspects C"},
		{"append fills its receiver", "a.append(b)", "fills a; calls append; passes b"},
		{"an import and __all__", "from m import f\n__all__ = ['f']", "imports f; exports f; defines __all__"},
		{"an operator", "a + b", "reads a; reads b; implies __add__(a, b)"},
		{"an operator on literals", "1 + 2", ""},
		{"with", "with a: pass", "reads a; implies a.__enter__; implies a.__exit__"},
		{"getattr", "getattr(a, 'f')", "calls getattr; reads a; spells f; reflects getattr(a, 'f')"},
		{"hasattr", "hasattr(a, 'f')", "calls hasattr; reads a; spells f; probes getattr(a, 'f')"},
		{"a patch", "patch('m.f')", "calls patch; spells m; mocks f"},
		{"a test's parameter", "def test_it(db, n=1): pass", "defines test_it; requests db"},
	} {
		t.Run(rule.name, func(t *testing.T) { assert.Equal(t, rule.want, lowered(t, rule.source).uses()) })
	}
}

func TestDefaultsRunOnImportAndBodiesDoNot(t *testing.T) {
	p := lowered(t, "def f(x=a):\n def inner(): b\nc")
	var got []string
	for _, run := range p.Code.Runs {
		got = append(got, fmt.Sprintf("from %s: symbol %d, body %d", p.Code.Words[p.Code.Uses[run.First].Word], run.Symbol, run.Body))
	}
	assert.Equal(t, []string{"from f: symbol 0, body 0", "from inner: symbol 0, body 1", "from c: symbol -1, body 0"}, got)
}
