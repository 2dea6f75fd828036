match a, *b:
    case 1 | -2 | 3 + 4j | "s" "t" | None | a.b: pass
    case [a, *_] | (b, *c) | () | (d) if e: pass
    case {"k": v, a.b: _, **rest} | {}: pass
    case P(1, x=2,) | a.B() as c: pass
    case a, *b,: pass
match (a):
    case _: pass
with (a as b, c as d,): pass
try: pass
except* A as e: pass
x[*a], x[*a, b]
def f[T: int, *Ts, **P](*a: *Ts): pass
class C[T](B): pass
type X[T] = list[T]
f"{a["k"]} {f"{b!s}"} {'\n'.join(c)} \N{EM DASH}{
    d  # comment
}" f"" f'''{a = :{b}x}'''
