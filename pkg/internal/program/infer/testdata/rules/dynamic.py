import contextlib
import functools
import json
from abc import ABC


class One:
    def act(self): pass


class Two:
    def act(self): pass
    def rest(self): pass


class Either(One if flag else Two): pass


def conditional_base():
    Either().act()  # -> Either One.act Two.act


class Gauge:
    @property
    def level(self): pass


class Dial(Gauge):
    @Gauge.level.setter
    def level(self, value): pass


def extended_property():
    Dial().level  # -> Dial Dial.level Gauge.level


class Loose:
    def __init__(self, **options):
        self.part = One()
        self.__dict__.update(options)

    def use(self):
        self.part.act()  # -> One.act ? Two.act Swapped.act


class Tight:
    def __init__(self):
        self.piece = One()
        setattr(self, "piece", Two())

    def use(self):
        self.piece.act()  # -> One.act Two.act


class Sink:
    def write(self, text): pass


json.dump(1, Sink())  # ! Sink.write


def swallowed():
    value = Two()
    with contextlib.suppress(ValueError):
        risky()
        value = One()
    value.act()  # -> One.act Two.act


class Named:
    def do_it(self): pass

    def dispatch(self, kind):
        name = "do"
        name += "_" + kind
        getattr(self, name)()  # -> Named.do_it


def poke(target: Two, name):
    getattr(target, name)()  # -> Two.act ! Two.rest


poke(Two(), "act")
functools.partial(poke, Two())
One.__dict__["act"]  # -> One.act


class Actor(ABC):
    def perform(self): pass


@Actor.register
class Mime:
    def perform(self): pass


def registered(actor: Actor):
    actor.perform()  # -> Actor.perform Mime.perform


def with_fake(one: One):
    one.act()  # -> One.act Two.act


with_fake(Two())
current = One()


def early():
    current.act()  # -> One.act Two.act


early()
current = Two()


def pytest_configure(config): pass


class Swap(type):
    def __call__(cls): return Two()


class Swapped(metaclass=Swap):
    def act(self): pass


Swapped().act()  # -> Swapped Swap.__call__ Swapped.act Two.act
hasattr(Gauge(), "level")  # -> Gauge Gauge.level


class Lender:
    def twice(self):
        self.rest()  # -> Lender.rest Two.rest

    def rest(self): pass


class Borrower(Two):
    twice = Lender.twice
