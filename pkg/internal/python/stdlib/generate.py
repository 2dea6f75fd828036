"""Print attributes.txt: the public attributes of the standard library's classes.

Run it with each supported Python, and pass the earlier output on stdin to merge it in.
A line has a top-level module, or "builtins.TYPE", and the names that its classes define.
The line "builtins" has the names of the builtins themselves.
"""

import builtins
import importlib
import pkgutil
import sys
import warnings

SKIPPED = {"antigravity", "this", "idlelib", "turtledemo", "turtle", "test", "tests", "lib2to3", "ensurepip", "encodings", "pydoc_data"}


def attributes(cls: type) -> set[str]:
    """Return the names that a subclass could override, but for special ones."""
    return {name for name in dir(cls) if not name.endswith("__") and not name.isupper()}


def modules(top: str) -> list[object]:
    """Import a module and its public submodules, leaving out what this platform lacks."""
    try:
        module = importlib.import_module(top)
    except Exception:
        return []
    inner = (info.name for info in pkgutil.iter_modules(getattr(module, "__path__", [])))
    return [module, *(found for name in inner if name[0] != "_" and name not in SKIPPED for found in modules(f"{top}.{name}"))]


def main() -> None:
    """Merge this Python's names into those on stdin."""
    warnings.simplefilter("ignore")
    table = {owner: set(names) for owner, *names in map(str.split, sys.stdin)}
    table.setdefault("builtins", set()).update(dir(builtins))
    for name, value in vars(builtins).items():
        if isinstance(value, type) and name[0] != "_":
            table.setdefault(f"builtins.{name}", set()).update(attributes(value))
    for top in sorted(sys.stdlib_module_names - SKIPPED - {"builtins"}):
        for module in modules(top) if top[0] != "_" else []:
            for value in list(vars(module).values()):
                if isinstance(value, type):
                    table.setdefault(top, set()).update(attributes(value))
    for owner in sorted(table):
        print(owner, *sorted(table[owner]))


if __name__ == "__main__":
    main()
