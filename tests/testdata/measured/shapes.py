"""Each kind of statement that coverage.py counts in its own way."""

import contextlib
from typing import TYPE_CHECKING, Protocol

counter = 0


class Sized(Protocol):
    def size(self) -> int: ...

    def weight(self) -> int:
        ...


class Box:
    """A class is the bodies of its methods."""

    limit: int = 3

    class Lid:
        def open(self):
            return 1

    @property
    def size(self):
        """Only a docstring and a return."""
        return (
            1
            + 2
        )

    def nested(
        self,
        factor=lambda x: x,
    ):
        global counter
        later: int

        @contextlib.contextmanager
        def inner():
            nonlocal later
            yield later

        if factor:
            later = 1
        else:
            def hidden():
                return 2
        with inner() as a, \
                inner() as b:
            return a + b


def unreachable(x):
    if 0:
        print("never")
    while True:
        if x: break
        x = 1; x += 1
    for item in [x]:
        continue
        print(item)
    else:
        "not a docstring"
    try:
        return x
    except ValueError:
        raise
    finally:
        x = None
    print("never")


def excluded(x):
    if TYPE_CHECKING:
        print("types")
    elif x == 1:  # pragma: no cover
        print("one")
    elif x == 2:
        print("two")
    else:  # pragma: no cover
        print("other")
    print(
        x,  # pragma: no cover
    )
    return [
        y
        for y in range(x)
    ]


@contextlib.contextmanager  # pragma: no cover
def whole():
    yield


async def never_run():
    pass


def only_documented():
    """Nothing else."""


if __name__ == "__main__":
    print(Box().size, Box().nested(), unreachable(0), excluded(2))
