import pkg
from pkg import *
from pkg import inner as alias


def f(): pass
def g(): pass


def shadowed(f):
    f()  # -> -


def local_import():
    from pkg.inner import deep as f
    f()  # -> deep


def bound_later():
    def closure():
        f()  # -> g
    f = g  # -> g ! g
    return closure


def comprehension():
    [f for f in ()]
    f()  # -> f


def rebinds():
    global handler
    handler = deep  # -> deep ! deep


def reads_global():
    handler()  # -> deep


class Scope:
    def f(self): pass
    value = f(None)  # -> Scope.f

    def method(self):
        f()  # -> f

    def __hidden(self): pass

    def mangled(self):
        self.__hidden()  # -> Scope.__hidden


class Heir(Scope):
    def __hidden(self): pass


def outside(scope: Scope):
    scope._Scope__hidden()  # -> Scope.__hidden


def through_modules():
    starred()  # -> starred
    pkg.deep()  # -> deep
    pkg.inner.deep()  # -> deep
    alias.deep()  # -> deep


def anywhere(default=f()):  # -> f
    f"{f()}"  # -> f
    return lambda: [f() for _ in ()]  # -> f
