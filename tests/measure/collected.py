#!/usr/bin/env python3
"""collected.py PACKAGE: compare the tests that codemap collects with `pytest --collect-only`. Prints one JSON line.

pytest   the node ids that pytest lists, without their parameters
missing  those that `dump tests` neither lists nor covers with a generated module or class
covered  those that it only covers
extra    the ids that it lists and pytest does not; `excess` is their share of pytest's
skipped  its ids in modules that skip themselves on import, and so are not listed by pytest

The differences go to stderr. It exits with 1 if a test is missing or the excess is over 1%.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

MOST_EXCESS = 0.01
# A plugin that names the modules which end their own collection, as with importorskip.
REPORTER = """
def pytest_collectreport(report):
    if not report.passed:
        print("\\nnot collected:", report.nodeid)
"""


def ask_pytest(spec: str, root: Path) -> tuple[set[str], set[str]]:
    """Return the node ids, and the modules that were skipped or failed."""
    (root.parent / "reporter.py").write_text(REPORTER)
    python = corpus.checkout(spec).parent / "env/bin/python"
    command = [*corpus.OFFLINE, str(python), "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", "-p", "reporter"]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": f"{root}:{root.parent}"}
    lines = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True, check=False).stdout.splitlines()
    ids = {found[1] for line in lines if (found := re.fullmatch(r"(\S+\.py::[^\s\[]+)(\[.*)?", line))}
    if not ids:
        sys.exit("pytest lists no test:\n" + "\n".join(lines[-20:]))
    return ids, {line.removeprefix("not collected: ") for line in lines if line.startswith("not collected: ")}


def ask_codemap(root: Path) -> dict[str, bool]:
    """Return each id, and whether it stands for generated tests."""
    done = subprocess.run(["scan-query", "dump", "tests"], cwd=root, stdout=subprocess.PIPE, text=True, check=True)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    return {record["id"]: record.get("generated", False) for record in records if "id" in record}


def score_collected(spec: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        shutil.copytree(corpus.checkout(spec), root, ignore=shutil.ignore_patterns(".cache"))
        ours, (real, skipped_modules) = ask_codemap(root), ask_pytest(spec, root)
    unlisted = real - ours.keys()
    covers = {name: {test for test in unlisted if test.startswith(name + "::")} for name, is_generated in ours.items() if is_generated}
    covered = {test for tests in covers.values() for test in tests}
    skipped = {name for name in ours if name.partition("::")[0] in skipped_modules}
    missing, extra = unlisted - covered, {name for name in ours.keys() - real - skipped if not covers.get(name)}
    for label, names in (("missing", missing), ("extra", extra)):
        for name in sorted(names):
            print(label, name, file=sys.stderr)
    counts = {"pytest": len(real), "missing": len(missing), "covered": len(covered), "extra": len(extra), "skipped": len(skipped)}
    return {**counts, "excess": round(len(extra) / len(real), 4)}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    corpus.activate(sys.argv[1])
    score = score_collected(sys.argv[1])
    print(json.dumps(score))
    sys.exit(1 if score["missing"] or score["excess"] > MOST_EXCESS else 0)
