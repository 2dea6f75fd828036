"""Print CPython's syntax tree for each file named on stdin, as the oracle for codemap's parser.

Each file gives a line "FILE <path>", then either "INVALID" or one line a node in pre-order,
with the children of a node sorted by field name. Runs on Python 3.9 and later.
"""

import ast
import sys
import warnings
from collections.abc import Iterator

# Before 3.12, positions inside an f-string are not those of the source.
EXACT_FSTRINGS = sys.version_info >= (3, 12)
OPERATORS = (ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.expr_context)
CONSTANT_TYPES = {str: "Str", bytes: "Bytes", int: "Number", float: "Number", complex: "Number"}


def detail(node: ast.AST) -> str:
    """Return what a node says beside its children: names, operator, context, value."""
    words: list[str] = []
    if isinstance(node, ast.Constant) or type(node).__name__ == "MatchSingleton":
        value = vars(node)["value"]
        words.append(CONSTANT_TYPES.get(type(value), repr(value)))
    for field in ("id", "attr", "arg", "name", "rest", "module", "asname"):
        if isinstance(getattr(node, field, None), str):
            words.append(getattr(node, field))
    for field in ("names", "kwd_attrs"):
        words += [name for name in getattr(node, field, []) if isinstance(name, str)]
    operators = [getattr(node, "op", None), *getattr(node, "ops", [])[:1], getattr(node, "ctx", None)]
    words += [type(op).__name__ for op in operators if op and not isinstance(op, ast.Load)]
    words += [f"{field}={getattr(node, field)}" for field in ("level", "is_lazy", "is_async") if getattr(node, field, 0)]
    return " ".join(words)


def describe(tree: ast.AST) -> Iterator[str]:
    """Yield a line for each node, without recursion: real trees are thousands deep."""
    pending: list[tuple[str, ast.AST]] = [("", tree)]
    while pending:
        field, node = pending.pop()
        place = ""
        if hasattr(node, "end_col_offset"):
            place = "{lineno}:{col_offset}-{end_lineno}:{end_col_offset}".format(**vars(node))
        yield f"{field} {type(node).__name__} {place} {detail(node)}"
        if isinstance(node, ast.JoinedStr) and not EXACT_FSTRINGS:
            continue
        for name in sorted(node._fields, reverse=True):
            value = getattr(node, name, None)
            for child in reversed(value if isinstance(value, list) else [value]):
                if isinstance(child, ast.AST) and not isinstance(child, OPERATORS):
                    pending.append((name, child))


def main() -> None:
    """Describe every file."""
    warnings.simplefilter("ignore")
    out = sys.stdout.buffer
    out.write(b"EXACT\n" if EXACT_FSTRINGS else b"OPAQUE\n")
    for line in sys.stdin.buffer:
        path = line.rstrip(b"\r\n")
        with open(path, "rb") as file:
            source = file.read()
        try:
            lines = list(describe(ast.parse(source)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            lines = ["INVALID"]
        out.write(b"FILE " + path + b"\n" + "\n".join(lines).encode() + b"\n")


if __name__ == "__main__":
    main()
