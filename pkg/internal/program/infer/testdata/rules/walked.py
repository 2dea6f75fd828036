import bisect
import contextlib
import inspect


class Plugin:
    pass


class Audit(Plugin):
    def on_audit(self): pass


def walk_subclasses():
    for found in Plugin.__subclasses__():
        for name in dir(found):
            getattr(found, name)  # ! Audit.on_audit
        found.__dict__.items()  # ! Audit.on_audit
    for found in type.__subclasses__(Plugin):
        vars(found).values()  # ! Audit.on_audit
    for found in Audit.mro():
        vars(found).values()  # ! Audit.on_audit


def descendants(base):
    return base.__subclasses__() + [below for child in base.__subclasses__() for below in descendants(child)]


def walk_descendants():
    for found in descendants(Plugin):
        vars(found).values()  # ! Audit.on_audit
    waiting = [Plugin]
    while waiting:
        found = waiting.pop()
        waiting.extend(found.__subclasses__())
        vars(found).values()  # ! Audit.on_audit


def walk_by_library():
    inspect.getmembers_static(Audit)  # ! Audit.on_audit
    inspect.getattr_static(Audit, "on_audit")  # -> Audit Audit.on_audit
    map(vars, [Audit])  # ! Audit.on_audit


class Sized:
    @property
    def girth(self): pass

    def grow(self, name):
        object.__setattr__(self, "girth", 4)  # -> Sized.girth
        super().__setattr__("girth", 4)  # -> Sized.girth
        object.__delattr__(self, "girth")  # -> Sized.girth
        object.__getattribute__(self, "girth")  # -> Sized.girth
        object.__setattr__(self, name, 4)  # ! Sized.girth


class Sink:
    def drain(self): pass


def hand_over(sink=Sink()):
    bisect.insort(sink, 1)  # ! Sink.drain
    map(contextlib.closing, [sink])  # ! Sink.drain
    print(**{"file": sink})  # ! Sink.drain


class Preparing(type):
    @classmethod
    def __prepare__(cls, name, bases):  # ! Prepared.on_prepared
        return {}


class Prepared(metaclass=Preparing):
    def on_prepared(self): pass
