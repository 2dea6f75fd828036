import contextlib
import typing as t
from typing import Optional, Self

import pytest
from native import made


class A:
    def go(self): pass
    def same(self) -> Self: ...
    def __enter__(self): return self
    def __exit__(self, *error): pass


class B:
    def go(self): pass


class SubA(A):
    def extra(self): pass


Either = t.Union[A, "B"]
SHARED = A()


def annotations(a: "A", b: Optional[B], c: A | B | None, d: Either, e: type[B], *rest: A):
    a.go()  # -> A.go
    b.go()  # -> B.go
    c.go()  # -> A.go B.go
    d.go()  # -> A.go B.go
    e().go()  # -> B B.go
    rest[0].go()  # -> A.go
    SubA().same().extra()  # -> SubA A.same SubA.extra
    made().go()  # -> made B.go
    t.cast(B, unknown).go()  # -> B.go


class Holder:
    declared: B
    shared = A()

    def setUp(self):
        self.field = A()
        self.items = []
        self.items.append(B())

    @property
    def part(self): return self.field

    def use(self):
        self.field.go()  # -> A.go
        self.declared.go()  # -> B.go
        self.shared.go()  # -> A.go
        self.part.go()  # -> Holder.part A.go
        self.items[0].go()  # -> B.go ? A.go
        SHARED.go()  # -> A.go


def make(): return B()
def pair(): return A(), B()
def identity(value): return value
async def fetch(): return A()
def generate(): yield B()


@contextlib.contextmanager
def managed(): yield B()


async def results():
    make().go()  # -> make B.go
    first, second = pair()
    second.go()  # -> B.go
    identity(first).go()  # -> identity A.go
    identity(second).go()  # -> identity B.go
    (await fetch()).go()  # -> fetch A.go
    with first as entered, managed() as other:  # -> A.__enter__ A.__exit__ managed
        entered.go()  # -> A.go
        other.go()  # -> B.go
    for item in generate():
        item.go()  # -> B.go


def containers(items: list[A], table: dict[str, B], both: tuple[A, B]):
    for index, item in enumerate(sorted(items)):
        item.go()  # -> A.go
    [value.go() for key, value in table.items()]  # -> B.go
    table.get("x").go()  # -> B.go ? Bag.get
    both[1].go()  # -> B.go


def narrowing(thing):
    if isinstance(thing, A):
        thing.go()  # -> A.go
    thing.go()  # ? A.go B.go
    if not isinstance(thing, B):
        return
    thing.go()  # -> B.go


def flow(flag):
    value = A()
    while flag:
        value.go()  # -> A.go B.go
        value = B()
    try:
        value = A()
        risky()
        value = None
    except OSError:
        value.go()  # -> A.go B.go


def hinted(argument):
    argument.go()  # -> A.go ? B.go


def forwards(argument): hinted(argument)
forwards(A())


class Slot:
    def __init__(self):
        self.filled = None

    def use(self):
        self.filled.go()  # ? A.go B.go


@pytest.fixture  # ! ready
def ready():
    yield B()


@pytest.fixture(name="renamed")
def _fixture(ready): return ready  # -> ready


def converted[T](value: T) -> T: return library(value)


class Factory:
    kind = A

    def __init__(self):
        self.kind = subclass_of(self.kind)

    def build(self):
        converted(B()).go()  # -> converted B B.go ? A.go
        self.kind()  # -> - ? A


Tree = t.Union[A, t.List["Tree"], t.Dict[str, "Tree"], t.Tuple["Tree", "Tree"]]


def recursive_alias(tree: Tree):
    if isinstance(tree, A):
        tree.go()  # -> A.go


@pytest.fixture
def hen(egg): return egg


@pytest.fixture
def egg(hen): return hen
