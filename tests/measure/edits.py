#!/usr/bin/env python3
"""edits.py PACKAGE OTHER_VERSION MODULE::FUNCTION: replay real edits and time the next answer. Prints one JSON line.

Each of 40 edits takes one hunk from another release of the package. Some leave a syntax error.

median, p90  fn-rdeps after an edit / ruff analyze graph on the whole package
resolved     the median number of modules that a refresh resolved
full         how many refreshes resolved them all
equal        whether `dump calls` and `dump refs` equal a cold scan's, compared after every tenth edit
"""

import difflib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus

EDITS = 40


def run(root: Path, *command: str, **variables: str) -> bytes:
    return subprocess.run(command, cwd=root, env=os.environ | variables, check=True, stdin=subprocess.DEVNULL, capture_output=True).stdout


def seconds(root: Path, *command: str) -> float:
    start = time.perf_counter()
    run(root, *command)
    return time.perf_counter() - start


def differing_files(root: Path, other: Path) -> list[Path]:
    names = sorted(path.relative_to(root) for path in root.rglob("*.py"))
    return [name for name in names if (other / name).exists() and (root / name).read_bytes() != (other / name).read_bytes()]


def take_hunk(path: Path, source: Path, chance: random.Random) -> None:
    lines, wanted = (file.read_bytes().splitlines(keepends=True) for file in (path, source))
    steps = chance.choice(list(difflib.SequenceMatcher(None, lines, wanted).get_grouped_opcodes()))
    (_, start, _, wanted_start, _), (_, _, end, _, wanted_end) = steps[0], steps[-1]
    path.write_bytes(b"".join(lines[:start] + wanted[wanted_start:wanted_end] + lines[end:]))


def equals_cold_scan(root: Path) -> bool:
    with tempfile.TemporaryDirectory() as cold:
        dumps = [("scan-query", "dump", table) for table in ("calls", "refs")]
        return all(run(root, *dump) == run(root, *dump, CODEMAP_INDEX_DIR=cold) for dump in dumps)


def main(name: str, version: str, target: str) -> None:
    ruff = corpus.environment("peers", "ruff", "ripgrep") / "bin/ruff"
    other, chance = corpus.checkout(f"{name}={version}"), random.Random(1)
    ratios, refreshes, equal = [], [], True
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(corpus.checkout(name), Path(scratch, "project"), ignore=shutil.ignore_patterns(".cache")))
        time.sleep(2)  # let the copy's timestamps age, as a real checkout's have
        run(root, "scan-index")
        for path in chance.sample(differing_files(root, other), EDITS):
            take_hunk(root / path, other / path, chance)
            ours = seconds(root, "scan-query", "fn-rdeps", target)
            ratios.append(ours / seconds(root, str(ruff), "analyze", "graph", "-q"))
            refreshes.append(json.loads(run(root, "scan-query", "status"))["last_refresh"])
            print(f"{1000 * ours:5.0f} ms {refreshes[-1]['resolved_modules']:5} modules  {path}", file=sys.stderr)
            if len(ratios) % 10 == 0:
                equal &= equals_cold_scan(root)
    figures = {
        "median": round(statistics.median(ratios), 2),
        "p90": round(sorted(ratios)[EDITS * 9 // 10], 2),
        "resolved": statistics.median(refresh["resolved_modules"] for refresh in refreshes),
        "full": sum(refresh["mode"] == "full" for refresh in refreshes),
        "equal": equal,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
