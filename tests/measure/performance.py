#!/usr/bin/env python3
"""performance.py: build the tools and print the figures of docs/performance.md, as JSON Lines.

speed    speed.py's and edits.py's ratios, on sympy and on django
scale    seconds and peak megabytes on sympy and on ten renamed copies of it, and how much each grew
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus

HERE = Path(__file__).resolve().parent
MODULE, FUNCTION = "sympy.simplify.simplify", "simplify"
TARGET = f"{MODULE}::{FUNCTION}"
QUESTIONS = [["rdeps", MODULE], ["fn-rdeps", TARGET], ["dead-symbols"], ["test-impact", TARGET], ["fn-blast", TARGET], ["cycles"]]
EDIT = ["scan-query", "fn-rdeps", TARGET, "--limit", "1"]  # cost changes a function's body before this one
COPIES, RUNS = 10, 3


def copies_of_sympy(root: Path, count: int) -> Path:
    """Make a checkout with sympy, sympy1, sympy2 and so on, each of which imports only itself."""
    original = corpus.checkout("sympy") / "sympy"
    for name in ["sympy", *(f"sympy{number}" for number in range(1, count))]:
        for path in Path(shutil.copytree(original, root / name)).rglob("*.py"):
            path.write_bytes(re.sub(rb"\bsympy\b", name.encode(), path.read_bytes()))
    corpus.commit_all(root)
    time.sleep(2)  # let the timestamps age, as a real checkout's have
    return root


def cost(command: list, root: Path) -> tuple[float, float]:
    """Return the seconds and peak megabytes of one run."""
    if command == ["scan-index"]:
        shutil.rmtree(root / ".cache", ignore_errors=True)
    if command is EDIT:
        path = root / f"{MODULE.replace('.', '/')}.py"
        path.write_text(path.read_text().replace("    original_expr = expr =", "    signsimp(expr)\n    original_expr = expr =", 1))
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{command} ended with {child.returncode}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def growth(command: list, small: Path, large: Path) -> dict:
    """Run a command on both projects by turns, so that a change in the machine's pace hits both."""
    pairs = [(cost(command, small), cost(command, large)) for _ in range(RUNS)]
    row = {}
    for position, unit in enumerate(["seconds", "megabytes"]):
        one, ten = (statistics.median(pair[side][position] for pair in pairs) for side in (0, 1))
        row[unit] = {"one": round(one, 3), "ten": round(ten, 3), "growth": round(ten / one, 1)}
    return row


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["go", "build", "-o", f"{scratch}/bin/", "./cmd/..."], cwd=HERE.parents[1], check=True)
        os.environ["PATH"] = f"{scratch}/bin{os.pathsep}{os.environ['PATH']}"
        for package, other, target in [("sympy", "1.13.3", TARGET), ("django", "5.2.9", "django.urls.base::reverse")]:
            for script, *arguments in [("speed.py", package, target), ("edits.py", package, other, target)]:
                ratios = subprocess.run([sys.executable, HERE / script, *arguments], check=True, stdout=subprocess.PIPE).stdout
                print(json.dumps({"speed": package} | json.loads(ratios)), flush=True)
        small, large = (copies_of_sympy(Path(scratch) / f"times{count}", count) for count in (1, COPIES))
        ripgrep = corpus.environment("peers", "ruff", "ripgrep") / "bin/rg"
        commands: dict[str, list] = {"scan": ["scan-index"], "rg": [ripgrep, "-n", "-w", FUNCTION, "."]}
        for name, command in (commands | {question[0]: ["scan-query", *question] for question in QUESTIONS} | {"edit": EDIT}).items():
            print(json.dumps({"scale": name} | growth(command, small, large)), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 1:
        sys.exit(__doc__)
    main()
