import pytest

from receivers import A, _fixture, ready


def test_fixture(ready):  # -> ready
    ready.go()  # -> B.go


def test_renamed(renamed):
    renamed.go()  # -> B.go


@pytest.mark.parametrize("cls, size", [(A, 1)])
def test_parametrized(cls, size):
    cls().go()  # -> A A.go ? B.go
