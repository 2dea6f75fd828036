import kit
import other
from compat import Case
from kit.stubs import fetch


class Store:
    def get(self, key): ...


class Patient(kit.Client):
    def get(self, url): ...


class Form:
    def save(self): ...


class Draft:
    def save(self): ...


# What a library returns rules the project's members out, unless it may be a subclass or anything.
def results(thing):
    kit.Client().get("/")  # -> -
    kit.connect().get("/")  # -> -
    kit.shared.get("/")  # -> -
    kit.maybe().get("/")  # ? Patient.get
    kit.many()[0].get("/")  # ? Patient.get
    fetch("/").get("/")  # ? Patient.get
    kit.reader().get("/")  # ? Patient.get Store.get
    kit.lazy.get("/")  # ? Patient.get Store.get
    kit.same(thing).get("/")  # ? Patient.get Store.get
    kit.stubbed().get("/")  # ? Patient.get Store.get
    kit.Options(client=thing).client.get("/")  # ? Patient.get Store.get
    kit.load(Form, 1).save()  # -> Form Form.save


# A library's code reads the attributes of the project's subclass.
class Plain(Case):
    form_class = Form

    def check(self):
        self.client.get("/")  # -> -
        self.given.get("/")  # ? Patient.get Store.get
        self.make_form().save()  # -> Form.save


class Faked(Case):
    client_class = Store

    def check(self):
        self.client.get("/")  # -> Store.get


class Helpers:
    def login(self):
        self.client.get("/login")  # -> -


class Mixed(Helpers, Case): ...


# A descriptor or a metaclass may put something else in the place of a library's object.
class Row(kit.Record):
    column = kit.Column()
    linked = kit.Descriptor()

    def save(self): ...

    def use(self):
        self.column.get("/")  # ? Patient.get Store.get
        self.linked.get("/")  # ? Patient.get Store.get
        self.copy().save()  # -> Row.save


def hand_over():
    other.publish(Row())  # ! Row.use
