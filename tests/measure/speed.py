#!/usr/bin/env python3
"""speed.py PACKAGE MODULE::FUNCTION: time the codemap tools on PATH beside ruff and ripgrep. Prints one JSON line.

Each figure is the median of ours / theirs over alternating whole-process runs; below 1 we are faster.

cold     scan-index with no cache             / ruff analyze graph (imports only)
edit     add a caller to MODULE, then ask     / ruff analyze graph   (fn-rdeps; symbols until that exists)
rdeps    rdeps MODULE, freshness check on     / rg -n -w FUNCTION
callers  fn-rdeps MODULE::FUNCTION            / rg -n -w FUNCTION   (null while there is no such command)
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

        def seconds(command: list) -> float:
            start = time.perf_counter()
            done = subprocess.run(command, cwd=root, check=True, stdin=subprocess.DEVNULL, capture_output=True)
            elapsed = time.perf_counter() - start
            if command[0] == "scan-query" and expected.encode() not in done.stdout:
                sys.exit(f"{' '.join(command)} does not mention {expected}")
            return elapsed

        def versus(label: str, ours: list, theirs: list, runs: int, prepare: Callable[[], object] = lambda: None) -> float:
            pairs = []
            for _ in range(runs + 1):
                prepare()
                pairs.append((seconds(ours), seconds(theirs)))
            medians = (f"{1000 * statistics.median(side):.0f} ms" for side in zip(*pairs[1:], strict=True))
            print(label, " against ".join(medians), file=sys.stderr)
            return round(statistics.median(a / b for a, b in pairs[1:]), 2)

        def add_function() -> None:
            nonlocal expected
            expected = f"added_{time.time_ns()}"
            source.write_text(f"{source.read_text()}\n\ndef {expected}():\n    return {function}()\n")

        ruff, grep = [peers / "ruff", "analyze", "graph", "-q"], [peers / "rg", "-n", "-w", function, "."]
        rdeps, callers = ["scan-query", "rdeps", module], ["scan-query", "fn-rdeps", target]
        time.sleep(2)  # let the copy's timestamps age, as a real checkout's have
        figures: dict[str, float | None] = {}
        figures["cold"] = versus("cold", ["scan-index"], ruff, 5, lambda: shutil.rmtree(root / ".cache", ignore_errors=True))
        figures["rdeps"] = versus("rdeps", rdeps, grep, 20)
        has_callers = subprocess.run(callers, cwd=root, capture_output=True, check=False).returncode == 0
        figures["callers"] = versus("callers", callers, grep, 20) if has_callers else None
        figures["edit"] = versus("edit", callers if has_callers else ["scan-query", "symbols", module], ruff, 5, add_function)
    print(json.dumps(figures))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
