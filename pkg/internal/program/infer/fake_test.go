package infer_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"codemap/pkg/internal/scan/scantest"
)

// mayCall reports whether any line of a program may call a method.
func mayCall(t *testing.T, program, method string) bool {
	_, reader := scantest.Scan(t, map[string]string{"app.py": `from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import NamedTuple
class Real:
    def send(self): pass
class Fake:
    def send(self): pass
def go(m: Real): m.send()
` + program + "\n"})
	found := marksInIndex(reader)
	for _, mark := range []string{resolved, possible} {
		for _, names := range found[mark] {
			if slices.Contains(names, method) {
				return true
			}
		}
	}
	return false
}

func TestFakeReachesAnnotationIndirectly(t *testing.T) {
	for name, program := range map[string]string{
		"annotated *args":    "def each(*ms: Real): ms[0].send()\neach(Fake())",
		"annotated **kwargs": "def each(**ms: Real): pass\neach(a=Fake())",
		"wrappers":           "def a(*x, **k): go(*x, **k)\ndef b(*x, **k): a(*x, **k)\nb(Fake())",
		"taken from kwargs":  "def run(**k): go(k.pop('m'))\nrun(m=Fake())",
		"super":              "class B:\n    def __init__(s, m: Real): pass\nclass S(B):\n    def __init__(s, **k): super().__init__(**k)\nS(m=Fake())",
		"partial":            "partial(go, Fake())()",
		"call of a partial":  "def two(n, m: Real): pass\npartial(two, 1)(Fake())",
		"map":                "list(map(go, [Fake()]))",
		"key":                "sorted([Fake()], key=go)",
		"thread":             "Thread(args=(Fake(),), target=go)",
		"starred list":       "a = [Fake()]\ngo(*a)",
		"dict":               "go(**dict(m=Fake()))",
		"_make":              "class T(NamedTuple):\n    m: Real\nT._make([Fake()])",
		"cls":                "@dataclass\nclass D:\n    m: Real\n    @classmethod\n    def of(cls, *a): return cls(*a)\nD.of(Fake())",
		"unknown receiver":   "class S:\n    def use(s, m: Real): pass\ndef run(s): s.use(Fake())",
		"result of a fake":   "class A:\n    def get(s) -> Real: pass\nclass B:\n    def get(s): return Fake()\ndef use(a: A): a.get().send()\npartial(use, B())",
	} {
		t.Run(name, func(t *testing.T) { assert.True(t, mayCall(t, program, "Fake.send")) })
	}
}

func TestAnnotationRulesOutWhatCannotReachIt(t *testing.T) {
	for name, program := range map[string]string{
		"never packed":      "def run(*a): go(*a)\nrun(Real())\nprint(Fake())",
		"never spread":      "def log(*a): pass\nlog(Fake())\ngo(Real())",
		"named parameter":   "def run(x, *a): go(*a)\nrun(Fake(), Real())",
		"has its own place": "def two(m: Real, f: Fake): pass\npartial(two, Real(), Fake())",
		"only inspected":    "class S:\n    def __init__(s, m: Real): pass\nisinstance(Fake(), S)",
	} {
		t.Run(name, func(t *testing.T) { assert.False(t, mayCall(t, program, "Fake.send")) })
	}
}

func TestSyntaxCallsSpecialMethodsOfFake(t *testing.T) {
	for method, use := range map[string]string{"__call__": "m()", "__add__": "m + 1", "__radd__": "1 + m", "__getitem__": "m[0]", "__enter__": "with m: pass"} {
		body := ":\n    def " + method + "(self, other=0): pass\n"
		program := "class A" + body + "class B" + body + "def use(m: A):\n    " + use + "\npartial(use, B())"
		assert.True(t, mayCall(t, program, "B."+method), use)
	}
}

func TestSetattrMayStoreAnotherObject(t *testing.T) {
	const holder = "class A:\n    def __init__(s): s.x = Real()\n    def run(s): s.x.send()\n"
	assert.False(t, mayCall(t, holder, "Fake.send"))
	assert.True(t, mayCall(t, holder+"    def __setattr__(s, k, v): super().__setattr__(k, Fake())", "Fake.send"))
	assert.True(t, mayCall(t, holder+"class B(A):\n    def __setattr__(s, k, v): s.__dict__[k] = Fake()", "Fake.send"))
}
