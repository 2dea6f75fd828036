#!/usr/bin/env python3
"""answers.py: compare the size of codemap's answers with ripgrep's, on the tasks of answers.json. Prints a table, then one JSON line.

A task has a question, and the lines that answer it. Those are model-labelled: read from the source, and for chains, routes and
members confirmed by running the package. Both tools' output must hold every one of them.

codemap   one command, in the grouped format
rg        the smallest of several searches for the task's names, which include those that only the answer reveals
tuned     a search that was written with the answer in hand, and may pick lines by their receivers or arguments
"""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import corpus

Lines = set[tuple[str, int]]

COMMANDS = {
    "signature": ["callers", "--family"],
    "callers": ["callers", "--family"],
    "trace": ["fn-path"],
    "route": ["routes"],
    "importers": ["importers"],
    "subclasses": ["hierarchy"],
    "members": ["hierarchy", "--members"],
}
SEARCHES = [
    r"\b(NAMES)\b",
    r"\b(NAMES)\(",
    r"\.(NAMES)\(",
    r"def (NAMES)\(",
    r"class .*\b(NAMES)\b",
    r"^ *(from|import) .*(NAMES)",
    r"path\((\s*.*\b(NAMES)\b)",
]
SCOPES = [["-t", "py"], ["-t", "py", "-g", "!test*"]]


def run(root: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def lines_of_grouped(text: str) -> Lines:
    """Read the lines that an answer shows or lists by number. Escapes do not count."""
    found, folder, path = set(), "", ""
    for line in text.split("\nescapes:")[0].splitlines():
        if match := re.fullmatch(r"in (\S+/)", line):
            folder = match[1]
        elif re.fullmatch(r"\S+\.\w+", line):
            path = folder + line
        elif match := re.match(r" (\d+): ", line):
            same_receiver = "".join(re.findall(r"\[same receiver: ([\d,]+)", line)).split(",")
            members = re.findall(r"\w\(\) (\d+)(?:,|$)", line)
            found |= {(path, int(number)) for number in [match[1], *same_receiver, *members] if number}
    return found


def search(root: Path, arguments: list[str], answer: Lines) -> int | None:
    """Return the size of a search's output, or None if it lacks a line of the answer."""
    text = re.sub(r"(?m)^\./", "", run(root, "rg", "-n", *arguments, "."))
    found = {(path, int(number)) for path, number in re.findall(r"(?m)^(\S+?\.py):(\d+):", text)}
    return len(text.encode()) if answer <= found else None


def lines_of(answer: dict[str, list[int]]) -> Lines:
    return {(path, number) for path, numbers in answer.items() for number in numbers}


def measure(task: dict) -> dict:
    corpus.activate(task["package"])
    root, answer = corpus.checkout(task["package"]), lines_of(task["answer"])
    text = run(root, "scan-query", *COMMANDS[task["kind"]], *task["targets"], "--format", "grouped")
    missing = min((lines_of(each) - lines_of_grouped(text) for each in [task["answer"], *task.get("alternatives", [])]), key=len)
    for path, number in sorted(missing):
        print("missing", f"{path}:{number}", *task["targets"], file=sys.stderr)
    patterns = [pattern.replace("NAMES", "|".join(task["names"])) for pattern in SEARCHES]
    sizes = [search(root, [*scope, "-U", pattern], answer) for pattern, scope in itertools.product(patterns, SCOPES)]
    return {
        "whole": not missing,
        "codemap": len(text.encode()),
        "rg": min(size for size in sizes if size),
        "tuned": search(root, task["tuned"], answer),
    }


def main() -> None:
    rows = []
    for task in json.loads(Path(__file__).with_suffix(".json").read_text()):
        rows.append(row := measure(task))
        print(*(f"{row[key]:7}" for key in ("codemap", "rg", "tuned")), task["kind"], task["targets"][0].split("::")[-1])
    size = sum(row["codemap"] for row in rows)
    summary: dict[str, object] = {"tasks": len(rows), "whole": sum(row["whole"] for row in rows), "bytes": size}
    for rival in ("rg", "tuned"):
        larger = sum(row["codemap"] > row[rival] for row in rows)
        summary[rival] = {"share": round(size / sum(row[rival] for row in rows), 3), "larger": larger}
    print(json.dumps(summary))


if __name__ == "__main__":
    if len(sys.argv) != 1:
        sys.exit(__doc__)
    main()
