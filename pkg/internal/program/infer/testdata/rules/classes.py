from abc import ABC, abstractmethod
from typing import Protocol

import django.db.models as models


class Shape(ABC):
    def __init__(self): pass

    @abstractmethod
    def area(self): pass

    def describe(self):
        self.area()  # -> Shape.area Circle.area Square.area Measured.area

    @classmethod
    def make(cls):
        return cls()  # -> Shape Shape.__init__ Square.__init__

    @staticmethod
    def unit(): pass

    class Meta:
        def load(self): pass


class Circle(Shape):
    def area(self): pass


class Square(Shape):
    def __init__(self): pass
    def area(self): pass


class Measured:
    def area(self): pass


class Mixed(Measured, Shape): pass


class Unrelated:
    def area(self): pass


def concrete():
    shape = Circle()  # -> Circle Shape.__init__
    shape.area()  # -> Circle.area
    shape = Square()  # -> Square Square.__init__
    shape.area()  # -> Square.area
    Circle.make().area()  # -> Shape.make Circle.area
    shape.unit()  # -> Shape.unit
    Shape.Meta().load()  # -> Shape.Meta Shape.Meta.load
    Mixed().area()  # -> Mixed Shape.__init__ Measured.area


class Top:
    def step(self): pass


class Left(Top):
    def step(self):
        super().step()  # -> Top.step Right.step


class Right(Top):
    def step(self): pass


class Plain(Top): pass
class Diamond(Left, Right): pass
class Linear(Plain, Right): pass


def c3(linear: Linear):
    linear.step()  # -> Right.step


class Closes(Protocol):
    def shut(self): ...
    def is_shut(self): ...


class Door:
    def shut(self): pass
    def is_shut(self): pass


class Mouth:
    def shut(self): pass


def protocol(thing: Closes):
    thing.shut()  # -> Closes.shut Door.shut


class Article(models.Model):
    def save(self): pass  # ! Article.save


class Draft:
    def save(self): pass


class Bag(dict):
    def get(self): pass  # ! Bag.get
    def weigh(self): pass


def third_party(model: models.Model, table: dict):
    model.save()  # ? Article.save
    models.load().save()  # ? Article.save Draft.save
    table.get()  # ? Bag.get
    {}.get()  # -> -


class Proxy:
    def __getattr__(self, name): pass


def delegated(proxy: Proxy):
    proxy.weigh()  # ? Bag.weigh


class Typed(Top):
    if TYPE_CHECKING:
        def step(self) -> int: ...


def declared_only():
    Typed().step()  # -> Typed Top.step ? Typed.step
