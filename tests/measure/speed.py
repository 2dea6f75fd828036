#!/usr/bin/env python3
"""speed.py PACKAGE MODULE::FUNCTION: time the codemap tools on PATH beside ruff and ripgrep. Prints one JSON line.

Each figure is the median of ours / theirs over alternating whole-process runs; below 1 we are faster.

first    rdeps MODULE with no cache                / ruff analyze graph (imports only)
cold     scan-index with no cache                  / the same
tests    test-impact MODULE::FUNCTION              / the same
edit     add a caller to MODULE, then fn-rdeps     / the same
check    add a caller to MODULE, then diff-impact  / the same
rdeps    rdeps MODULE, freshness check on          / rg -n -w FUNCTION
callers  fn-rdeps MODULE::FUNCTION                 / the same

rdeps_edited and callers_edited are rdeps and callers after the edits, when the index has a delta.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import corpus


def main(spec: str, target: str) -> None:
    peers = corpus.environment("peers", "ruff", "ripgrep") / "bin"
    module, function = target.split("::")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(corpus.checkout(spec), Path(scratch) / "project", ignore=shutil.ignore_patterns(".cache")))
        source = root / (module.replace(".", "/") + ".py")
        expected = module  # text that every answer must hold
        figures: dict[str, float] = {}

        def seconds(command: list[str]) -> float:
            start = time.perf_counter()
            done = subprocess.run(command, cwd=root, check=True, stdin=subprocess.DEVNULL, capture_output=True)
            elapsed = time.perf_counter() - start
            if command[0] == "scan-query" and expected.encode() not in done.stdout:
                sys.exit(f"{' '.join(command)} does not mention {expected}")
            return elapsed

        def versus(label: str, ours: list[str], theirs: list[str], runs: int, prepare: Callable[[], object] = lambda: None) -> None:
            pairs = []
            for _ in range(runs + 1):
                prepare()
                pairs.append((seconds(ours), seconds(theirs)))
            medians = (f"{1000 * statistics.median(side):.0f} ms" for side in zip(*pairs[1:], strict=True))
            print(label, " against ".join(medians), file=sys.stderr)
            figures[label] = round(statistics.median(a / b for a, b in pairs[1:]), 2)

        def drop_cache() -> None:
            shutil.rmtree(root / ".cache", ignore_errors=True)

        def add_function() -> None:
            nonlocal expected
            expected = f"added_{time.time_ns()}"
            source.write_text(f"{source.read_text()}\n\ndef {expected}():\n    return {function}()\n")

        ruff, grep = [str(peers / "ruff"), "analyze", "graph", "-q"], [str(peers / "rg"), "-n", "-w", function, "."]
        rdeps, callers = ["scan-query", "rdeps", module], ["scan-query", "fn-rdeps", target]
        time.sleep(2)  # let the copy's timestamps age, as a real checkout's have
        versus("first", rdeps, ruff, 5, drop_cache)
        versus("cold", ["scan-index"], ruff, 5, drop_cache)
        versus("rdeps", rdeps, grep, 20)
        versus("callers", callers, grep, 20)
        versus("tests", ["scan-query", "test-impact", target], ruff, 5)
        versus("edit", callers, ruff, 5, add_function)
        versus("check", ["scan-query", "diff-impact"], ruff, 5, add_function)
        versus("callers_edited", callers, grep, 20)
        expected = module
        versus("rdeps_edited", rdeps, grep, 20)
    print(json.dumps(figures))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
