import a.b as c, d
from .. import (e as f, g,)
from .... h . i import *
@a.b(c)[0]
async def f(a, b=1, /, c: int = 2, *d: str, e, f=3, **g) -> None:
    global x; nonlocal_ = yield
    async with a as (b, c), d as e[0]: await x ** -await y
    async for x, *y in a, b: continue
    else: del a, (b.c), [d[0]]
    return *a, b
class A(B, *c, metaclass=M, **k): "doc"; x: int; (y): int = 1; z.w: "T" = yield
while a if b else c: break
else: pass
try: raise E from None
except (A, B) as e: assert a, b
except: raise
else: x = y = z, = lambda a, *, b=1, **c: (yield from d)
finally: x //= 1; x **= 2; x >>= 3; x @= y
if (a := 1): pass
elif not a in b is not c < d != e: pass
elif a or b and c | d ^ e & f << g + h * ~i % j: pass
with (a): pass
with (a, b) as c, (yield): pass
x[1:2, ::3, ..., a:b:], x[:], x[a,], x[(b := 1)]
f(a, *b, c=1, *d, **e), f(x for x in y), (x async for x in y if a if b for z in w)
{}, {a}, {*a, b}, {a: b, **c}, {a: b for a in c}, {a for a in b}, [], [a, *b], [a for a in b], (), (a,)
0, 0_0, 1_000.0e-1j, .5, 5., 0xF_f, 0o7, 0b1, 1if a else 2, 1..real, 09.5
"a" 'b' """c
""", rb'\'', u"\N{EM DASH}\x41\u0041\101", b"\u", "a\
b"
f"{a!r:>{b}} {{}} {c=}" "d", rf"\{a}", f'{a:{b}.{c}}', f"{(lambda: 1)()} {a != b} {a[1:2]}"
match = case = type = lazy = print
match(a); match[a]: int; match * b; type(a)
größe = ｆ = 1 + \
    2
