import abc
import operator
from typing import TYPE_CHECKING


class Red:
    def paint(self): pass


class Blue:
    def paint(self): pass


class Both:
    def __enter__(self): return Red()
    async def __aenter__(self): return Blue()
    def __iter__(self): yield Red()
    def __aiter__(self): return self
    async def __anext__(self): return Blue()


async def asynchronous(both: Both):
    with both as one:
        one.paint()  # -> Red.paint
    async with both as two:
        two.paint()  # -> Blue.paint
    for three in both:
        three.paint()  # -> Red.paint
    async for four in both:
        four.paint()  # -> Blue.paint
    (await anext(both)).paint()  # -> Both.__anext__ Blue.paint


class Left:
    def __sub__(self, other) -> Red:
        return Red() if other else NotImplemented

    def __mod__(self, other): return Red()
    def __imod__(self, other): return Blue()


class Right:
    def __rsub__(self, other): return Blue()
    def __rmod__(self, other): return Blue()
    def __radd__(self, other): return Blue()
    def __rmul__(self, other): return Blue()


class Heir(Left):
    def __rmod__(self, other): return Blue()


def reflected(left: Left, right: Right):
    (left - right).paint()  # -> Left.__sub__ Right.__rsub__ Red.paint Blue.paint
    (left % right).paint()  # -> Left.__mod__ Red.paint
    (left % Heir()).paint()  # -> Heir Left.__mod__ Heir.__rmod__ Red.paint Blue.paint
    ("a" + right).paint()  # -> Blue.paint ? Red.paint Colours.paint Paintable.paint
    ([0] * right).paint()  # -> Blue.paint ? Red.paint Colours.paint Paintable.paint


class Tally:
    def __ixor__(self, other): return Total()
    def sum_up(self): pass


class Total:
    def sum_up(self): pass


class Account:
    def __init__(self):
        self.tally = Tally()

    def in_place(self):
        self.tally ^= 1
        self.tally.sum_up()  # -> Tally.sum_up Total.sum_up
        local = Tally()
        while self:
            local.sum_up()  # -> Tally.sum_up Total.sum_up
            local ^= 1


class Palette(type):
    def __getitem__(cls, name): return Blue()
    def __iter__(cls): yield Red()
    def __instancecheck__(cls, thing): return True


class Colours(metaclass=Palette):
    def paint(self): pass


class Paintable(abc.ABC):
    @classmethod
    def __subclasshook__(cls, other): return True

    def paint(self): pass


def metaclasses():
    Colours["blue"].paint()  # -> Palette.__getitem__ Blue.paint Colours.paint
    for colour in Colours:  # -> Palette.__iter__
        colour.paint()  # -> Red.paint
    red = Red()
    if isinstance(red, Colours):
        red.paint()  # -> Red.paint Colours.paint


def by_hook(thing: Paintable):
    thing.paint()  # -> Paintable.paint Red.paint Blue.paint Colours.paint


def defaults(reds: list[Red]):
    min(reds, default=Blue()).paint()  # -> Blue Red.paint Blue.paint


def late_generator():
    brush = Red()
    later = (brush.paint() for _ in "ab")  # -> Red.paint Blue.paint
    any(brush.paint() for _ in "ab")  # -> Red.paint
    brush = Blue()
    return later


class Box:
    __match_args__ = ("depth", "breadth")

    @property
    def depth(self): pass

    @depth.setter
    def depth(self, brush: Red):
        brush.paint()  # -> Red.paint Blue.paint

    @property
    def breadth(self): pass

    def keys(self): pass


class Crate(Box):
    def __init__(self, name):
        self.depth = Blue()  # -> Blue Box.depth
        setattr(self, name, 0)  # ! Box.depth


def properties(box: Box):
    match box:
        case Box(_):  # -> Box.depth
            pass
    operator.attrgetter("depth", "breadth")  # ? Box.depth Box.breadth
    operator.attrgetter("lid.breadth")  # ? Box.breadth
    "{0.depth}".format(box)  # ! Box.depth
    print("{box.breadth:>3} {{box.depth}}")  # ! Box.breadth
    print(**box)  # -> Box.keys


class Host:
    def serve(self): pass


if TYPE_CHECKING:
    Hosted = Host
else:
    Hosted = object


class Guest(Hosted):
    def visit_host(self):
        self.serve()  # -> Host.serve Waiter.serve


class Waiter:
    def serve(self): pass


class Party(Guest, Waiter): pass


def running_total(right: Right):
    total = 0
    while total:
        total.paint()  # -> Blue.paint ? Red.paint Colours.paint Paintable.paint
        total += right
