import logging

import library


def by_function(name, bases, members):
    return type(name, bases, members)


class First(metaclass=by_function):  # ! First.first_rule
    def first_rule(self): pass


class Variadic(type):
    def __new__(*args):
        library.collect(args[3])  # ! Second.second_rule


class Second(metaclass=Variadic):
    def second_rule(self): pass


class Third:
    def third_rule(self): pass

    rules = dict(locals())  # ! Third.third_rule


class Console:
    def flush(self): pass


class Handler(logging.StreamHandler):
    def __init__(self):
        super().__init__(Console())  # ! Console.flush
