import functools


def register(function): return function
def task(): pass


@register  # -> register ! decorated
def decorated(): pass


class Money:
    def __add__(self, other): return self
    def __rmul__(self, other): pass
    def __iter__(self): yield self
    def __getitem__(self, key): pass
    def __len__(self): pass
    def __call__(self): pass
    def pay(self): pass

    @property
    def cents(self): pass

    @cents.setter
    def cents(self, value): pass


def operators(money: Money):
    (money + 1).pay()  # -> Money.__add__ Money.pay
    2 * money  # -> Money.__rmul__
    for coin in money:  # -> Money.__iter__
        coin.pay()  # -> Money.pay
    money[0], len(money), money()  # -> Money.__getitem__ Money.__len__ Money.__call__
    money.cents  # -> Money.cents
    money.cents = 1  # -> Money.cents


def values():
    later = functools.partial(task, 1)  # -> task ! task
    later()  # -> task


def invoke(target, name):
    getattr(target, name)()  # -> Money.pay


def by_name(money: Money, other):
    getattr(money, "pay")()  # -> Money.pay
    invoke(money, "pay")  # -> invoke Money.pay
    getattr(other, "pay")  # ? Money.pay
    hasattr(money, "pay")  # -> -


class Visitor:
    def visit(self, kind):
        getattr(self, "visit_" + kind)()  # -> Visitor.visit_a Sub.visit_b ! Visitor.visit_a

    def visit_a(self): pass
    def other(self): pass


class Sub(Visitor):
    def visit_b(self): pass


class Commands:
    def run(self, line):
        getattr(self, line.split()[0])()  # -> - ! Commands.stop

    def stop(self): pass
