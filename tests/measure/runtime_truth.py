"""A pytest plugin that records what a project's code really calls while its tests run.

Needs Python 3.12 or newer. From the project's root:

    TRUTH_OUT=truth.json PYTHONPATH=.:<this folder> pytest -p runtime_truth --assert=plain ...

Names are `module::Class.method`. Code in a nested function counts towards the outermost one.

sites     one row per (caller, name spelled at the call): the project definitions that it reached,
          and whether every call of that name in that caller ran
families  groups of methods that override one another
executed  test file -> the project functions that ran during its tests
entered   function -> the nearest project code on the stack when it started, however it was called
"""

import ast
import builtins
import functools
import gc
import inspect
import json
import os
import sys
import types
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

ROOT = Path.cwd().resolve()
MONITOR = sys.monitoring
TOOL = 4
OUTSIDE, MOCKED = "<outside>", "<mocked>"
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# Equal code in two files compares equal, so the file is part of the key.
Code = tuple[str, types.CodeType]

reached: dict[tuple[Code, int], set[str]] = defaultdict(set)
executed: dict[str, set[Code]] = defaultdict(set)
entered: dict[Code, set[str]] = defaultdict(set)
running_test_file: str | None = None


@functools.cache
def module_of(filename: str) -> str | None:
    path = Path(filename).resolve()
    if path.suffix != ".py" or not path.is_relative_to(ROOT) or not path.exists():
        return None
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def function_name(code: types.CodeType) -> str | None:
    module = module_of(code.co_filename)
    return module and f"{module}::{code.co_qualname}"


def owner_of(code: types.CodeType | None) -> str:
    """Name the outermost function around some code, or else its module."""
    if code is None:
        return OUTSIDE
    outermost = code.co_qualname.split(".<locals>")[0]
    is_function = code.co_flags & inspect.CO_OPTIMIZED or outermost != code.co_qualname
    return f"{module_of(code.co_filename)}::{outermost if is_function and '<' not in outermost else '<module>'}"


def file_of_class(cls: type) -> str:
    """Go by a method if there is one, since a package may set `__module__` to the place that exports the class."""
    for member in vars(cls).values():
        if type(member) is types.FunctionType and member.__code__.co_qualname == f"{cls.__qualname__}.{member.__name__}":
            return member.__code__.co_filename
    return getattr(sys.modules.get(cls.__module__), "__file__", None) or ""


def definition_of(target: Any) -> str:
    """Name the `def` or `class` behind a callable, looking through decorators."""
    if issubclass(type(target), mock.NonCallableMock):
        return MOCKED
    if issubclass(type(target), type):
        module = module_of(file_of_class(target))
        return f"{module}::{target.__qualname__}" if module else OUTSIDE
    for _ in range(20):
        if type(target) in (types.MethodType, staticmethod, classmethod):
            target = target.__func__
            continue
        try:
            target = object.__getattribute__(target, "__wrapped__")
        except AttributeError:
            break
    if type(target) is types.FunctionType:
        return function_name(target.__code__) or OUTSIDE
    return OUTSIDE if isinstance(target, (types.BuiltinFunctionType, types.MethodDescriptorType)) else MOCKED


def on_call(code: types.CodeType, offset: int, target: object, _first_argument: object) -> object:
    # A class statement is a call too, and ends where the last call in its last method does.
    if module_of(code.co_filename) and target is not builtins.__build_class__:
        reached[(code.co_filename, code), offset].add(definition_of(target))
    return MONITOR.DISABLE


def on_start(code: types.CodeType, _offset: int) -> object:
    if running_test_file and module_of(code.co_filename):
        executed[running_test_file].add((code.co_filename, code))
    # A generator or coroutine starts where it is consumed, not where it is called.
    if module_of(code.co_filename) and not code.co_flags & SUSPENDS:
        frame: types.FrameType | None = sys._getframe(1).f_back
        while frame and not module_of(frame.f_code.co_filename):
            frame = frame.f_back
        entered[code.co_filename, code].add(owner_of(frame.f_code if frame else None))
    return MONITOR.DISABLE


MONITOR.use_tool_id(TOOL, "runtime_truth")
MONITOR.register_callback(TOOL, MONITOR.events.CALL, on_call)
MONITOR.register_callback(TOOL, MONITOR.events.PY_START, on_start)
MONITOR.set_events(TOOL, MONITOR.events.CALL | MONITOR.events.PY_START)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    global running_test_file
    running_test_file = item.nodeid.split("::")[0]
    MONITOR.restart_events()
    try:
        return (yield)
    finally:
        running_test_file = None


@functools.cache
def outline(filename: str) -> tuple[dict, set[str]]:
    """Return a file's calls inside functions, keyed by where they end, and its definitions."""
    calls, definitions = {}, set()
    stack: list[tuple[ast.AST, str]] = [(ast.parse(Path(filename).read_bytes()), f"{module_of(filename)}::")]
    while stack:
        node, prefix = stack.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            definitions.add(prefix + node.name)
            for call in (n for statement in node.body for n in ast.walk(statement)):
                if isinstance(call, ast.Call) and isinstance(call.func, (ast.Name, ast.Attribute)):
                    name = call.func.id if isinstance(call.func, ast.Name) else call.func.attr
                    where = (call.func.end_lineno, call.func.end_col_offset)
                    calls[call.end_lineno, call.end_col_offset] = (prefix + node.name, name, *where)
            continue
        if isinstance(node, ast.ClassDef):
            definitions.add(prefix + node.name)
            prefix += node.name + "."
        stack.extend((child, prefix) for child in ast.iter_child_nodes(node))
    return calls, definitions


def site_rows() -> list[dict]:
    targets: dict[tuple[str, tuple], set[str]] = defaultdict(set)
    for ((_, code), offset), found in reached.items():
        _, line, _, column = list(code.co_positions())[offset // 2]
        targets[code.co_filename, (line, column)] |= found
    groups = defaultdict(list)
    for filename in {filename for filename, _ in targets}:
        for end, (caller, name, line, column) in outline(filename)[0].items():
            groups[caller, name, filename].append((line, column, targets.get((filename, end), set())))
    return [
        {
            "caller": caller,
            "name": name,
            "path": str(Path(filename).resolve().relative_to(ROOT)),
            "at": [[line, column] for line, column, _ in calls],
            "reached": sorted(set().union(*(found for _, _, found in calls))),
            "all_ran": all(found for _, _, found in calls),
        }
        for (caller, name, filename), calls in sorted(groups.items())
        if any(found for _, _, found in calls)
    ]


def override_families() -> list[list[str]]:
    families = set()
    for cls in (o for o in gc.get_objects() if issubclass(type(o), type)):
        owners = [(definition_of(base), base) for base in type.__dict__["__mro__"].__get__(cls)]
        by_name = defaultdict(set)
        for owner, base in owners:
            if owner != OUTSIDE:
                for name in vars(base):
                    by_name[name].add(f"{owner}.{name}")
        families |= {frozenset(group) for group in by_name.values() if len(group) > 1}
    return sorted(sorted(group) for group in families)


def pytest_unconfigure() -> None:
    MONITOR.set_events(TOOL, 0)
    definitions = set().union(*(outline(str(path))[1] for path in ROOT.rglob("*.py")))
    callers: dict[str, set[str]] = defaultdict(set)
    for (_, code), found in entered.items():
        if code.co_flags & inspect.CO_OPTIMIZED and (function := function_name(code)) and function in definitions:
            callers[function].update(found)
    truth = {
        "entered": {function: sorted(found) for function, found in callers.items()},
        "definitions": sorted(definitions),
        "sites": site_rows(),
        "families": [group for group in override_families() if len(definitions.intersection(group)) > 1],
        "executed": {
            test: sorted(definitions & {function_name(code) for _, code in codes}) for test, codes in executed.items()
        },
    }
    Path(os.environ["TRUTH_OUT"]).write_text(json.dumps(truth))
