lazy import a
lazy from b import c
try: pass
except A, B: pass
t"a{b!r:{c}}" rt"{d=}"
[*a for a in b], {*a for a in b}, {**a for a in b}, (*a for a in b), f(*a for a in b)
def f[T = int, *Ts = *a, **P = b](): pass
match a:
    case +1: pass
