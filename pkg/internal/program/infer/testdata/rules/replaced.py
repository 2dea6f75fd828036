import dataclasses
from typing import NamedTuple, Protocol
from unittest import mock

import drifted


class Disk:
    def store(self): pass


class Memory:
    def store(self): pass


class Tape:
    def store(self): pass


@dataclasses.dataclass
class Service:
    counter: int = dataclasses.field(init=False)
    first: Disk
    second: Disk
    third: Disk = dataclasses.field(default_factory=Tape)

    def use(self):
        self.first.store()  # -> Disk.store Memory.store
        self.second.store()  # -> Disk.store Tape.store
        self.third.store()  # -> Disk.store Tape.store


class Pair(NamedTuple):
    near: Disk
    far: Disk


def generated(pair: Pair):
    dataclasses.replace(Service(Memory(), Disk()), second=Tape())
    Pair(far=Memory(), near=Disk())
    pair.near.store()  # -> Disk.store
    pair.far.store()  # -> Disk.store Memory.store


def lying() -> Disk:
    return Memory()


def each(disks: list[Disk]):
    disks[0].store()  # -> Disk.store Tape.store


class Drifts(Protocol):
    def drift(self): ...


def by_module(thing: Drifts):
    thing.drift()  # -> Drifts.drift drift


lying().store()  # -> lying Disk.store Memory.store
each([Tape()])
by_module(drifted)
drifted.opened().unwind()  # -> opened ? _Real.unwind


class Maker:
    def produce(self): return Disk()

    def twice_over(self):
        self.once()  # -> Maker.once Stranger.once

    def once(self): pass


class Stranger:
    def once(self): pass


def better(self): return Memory()


Maker.produce = better
Maker().produce().store()  # -> Maker Maker.produce better Disk.store Memory.store
Maker.twice_over(Stranger())


class Larva:
    def grow(self):
        self.__class__ = Moth

    def travel(self): pass


class Moth:
    def travel(self): pass


Larva().travel()  # -> Larva Larva.travel Moth.travel


def swap(cls): return Tape
def keep(cls): return cls


@swap
class Traded:
    def store(self): pass


@keep
class Kept:
    def store(self): pass


def decorated():
    Traded().store()  # -> Traded Tape Traded.store Tape.store
    Kept().store()  # -> Kept Kept.store
    mock.patch("replaced.Disk", Memory)  # ! Memory.store
    mock.patch.object(Maker, "produce", return_value=Tape())  # ! Tape.store


class Frame:
    medium = Disk()

    def draw_all(self):
        self.draw_one()  # -> Frame.draw_one Border.draw_one ? Loner.draw_one
        self.medium.store()  # -> Disk.store Tape.store

    def draw_one(self): pass


class Border:
    def draw_one(self):
        super().draw_one()  # -> Frame.draw_one


class Loner:
    def draw_one(self): pass


def made_by_call(base):
    type("Framed", (Border, Frame), {"medium": Tape()})
    type("Mixed", (Loner, base), {})  # ! Loner.draw_one


@dataclasses.dataclass(kw_only=True)
class Titled:
    label: str


@dataclasses.dataclass
class Vault(Titled):
    main: Disk
    seed: dataclasses.InitVar[Disk]
    _: dataclasses.KW_ONLY
    spare: Disk

    def __post_init__(self, seed: Disk):
        self.main.store()  # -> Disk.store Memory.store
        seed.store()  # -> Disk.store Tape.store
        self.spare.store()  # -> Disk.store


class Labelled(Vault):
    def __init__(self):
        super().__init__(Memory(), Tape(), label="", spare=Disk())


class Watched(Titled):
    @property
    def label(self): pass


def spread(disk: Disk, maker: Maker):
    disk.store()  # -> Disk.store Tape.store


Watched(label="")  # -> Watched Watched.label
spread(**{"disk": Tape(), "maker": Maker()})
mock.patch("replaced.Service", Maker)  # ! Maker.produce Disk.store


class Passerby:
    def wave(self): pass


def lend(thing):
    Maker.once(thing)  # ! Passerby.wave


lend(Passerby())
