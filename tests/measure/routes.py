#!/usr/bin/env python3
"""routes.py SAMPLE [PYTHON]: compare `scan-query routes` on PATH with the running framework. Prints one JSON line.

SAMPLE is django, flask or fastapi, from tests/testdata/routes, and PYTHON has those frameworks and Django REST framework.
SAMPLE may also be wagtail, which is wagtail.test.urls in the corpus. Differences go to stderr.

routes   the framework's routes; for Django, the named ones
named    the share of them whose name is listed
exact    the share whose pattern is the same too, and for Flask and FastAPI the methods
extra    listed routes with a name that the framework lacks; marked counts instead those that are conditional or have an unknown part
urls     the share of the sample's requests.txt for which both pick the same route, or none
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import corpus

SAMPLES = Path(__file__).resolve().parent.parent / "testdata/routes"
Route = tuple[str, str, str]  # name, pattern, methods


def spell(methods: Any) -> str:
    return ",".join(sorted(set(methods) - {"HEAD", "OPTIONS", "*"}))


def django_routes(patterns: Any, prefix: str = "/", namespace: str = "") -> Iterator[Route]:
    for entry in patterns:
        text = prefix + str(entry.pattern).removeprefix("^").removesuffix("$")
        if hasattr(entry, "url_patterns"):
            yield from django_routes(entry.url_patterns, text, f"{namespace}{entry.namespace}:" if entry.namespace else namespace)
        elif entry.name:
            yield namespace + entry.name, text, ""


def django_truth(requests: list[str]) -> tuple[list[Route], list[str | None]]:
    import_module("django").setup()
    urls = import_module("django.urls")

    def serving(path: str) -> str | None:
        try:
            match = urls.resolve(path)
        except urls.Resolver404:
            return None
        return str(match.view_name) if match.url_name else ""

    return list(django_routes(urls.get_resolver().url_patterns)), [serving(path) for path in requests]


def flask_truth(requests: list[str]) -> tuple[list[Route], list[str | None]]:
    rules = import_module("shop").create_app().url_map

    def serving(path: str) -> str | None:
        try:
            return str(rules.bind("localhost").match(path)[0])
        except import_module("werkzeug.exceptions").HTTPException:
            return None

    return [(rule.endpoint, rule.rule, spell(rule.methods)) for rule in rules.iter_rules()], [serving(path) for path in requests]


def starlette_routes(routes: Any, prefix: str = "", namespace: str = "") -> Iterator[Route]:
    for route in routes:
        if getattr(route, "routes", None):
            yield from starlette_routes(route.routes, prefix + route.path, f"{namespace}{route.name}:" if route.name else namespace)
        elif hasattr(route, "routes"):
            yield namespace + route.name, prefix + route.path + "/{path:path}", ""
        elif not hasattr(route, "methods"):
            yield namespace + route.name, prefix + route.path, "WEBSOCKET"
        else:
            methods = route.methods or [name.upper() for name in ("get", "post", "put", "patch", "delete") if hasattr(route.endpoint, name)]
            yield namespace + route.name, prefix + route.path, spell(methods)


def starlette_serving(routes: Any, scope: dict[str, Any]) -> str | None:
    for route in routes:
        match, more = route.matches(scope)
        if match.name == "FULL" and getattr(route, "routes", None):
            inner = starlette_serving(route.routes, scope | more)
            return f"{route.name}:{inner}" if inner and route.name else inner
        if match.name == "FULL":
            return str(route.name)
    return None


def fastapi_truth(requests: list[str]) -> tuple[list[Route], list[str | None]]:
    routes = import_module("shop.main").app.routes
    return list(starlette_routes(routes)), [starlette_serving(routes, {"type": "http", "method": "GET", "path": path}) for path in requests]


def ask(root: Path, *operands: str) -> list[dict[str, Any]]:
    done = subprocess.run(
        ["scan-query", "routes", *operands, "--limit", "0", "--format", "json"], cwd=root, capture_output=True, check=True
    )
    return list(json.loads(done.stdout)["routes"])


def compare(sample: str, root: Path, python: str) -> dict[str, Any]:
    listed = root / "requests.txt"
    requests = listed.read_text().split() if listed.exists() else []
    is_django = sample in ("django", "wagtail")
    variables = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(root)}
    variables["DJANGO_SETTINGS_MODULE"] = "wagtail.test.settings" if sample == "wagtail" else "config.settings"
    command = [python, str(Path(__file__).resolve()), "--truth", "django" if is_django else sample, *requests]
    routes, served = json.loads(subprocess.run(command, cwd=root, env=os.environ | variables, stdout=subprocess.PIPE, check=True).stdout)
    truth = {(name, pattern, methods) for name, pattern, methods in routes}

    rows = [row for row in ask(root) if row["name"] and (sample != "wagtail" or "wagtail.test.urls" in row["apps"])]
    ours = {(row["name"], row["pattern"], "" if is_django else spell(row["methods"])) for row in rows}
    names, true_names = {route[0] for route in ours}, {route[0] for route in truth}
    absent = [row for row in rows if row["name"] not in true_names]
    extra = [row for row in absent if not row.get("conditional") and "<?>" not in row["name"] + row["pattern"]]
    notes = [f"{'differs' if route[0] in names else 'missed'} {route}" for route in truth - ours] + [f"extra {row}" for row in extra]
    agreed = 0
    for path, name in zip(requests, served, strict=True):
        picked = next((row["name"] for row in ask(root, path) if is_django or {"GET", "*"} & set(row["methods"])), None)
        agreed += picked == name
        if picked != name:
            notes.append(f"url {path}: {picked}, not {name}")
    print(*sorted(notes), sep="\n", end="\n" if notes else "", file=sys.stderr)
    return {
        "routes": len(truth),
        "named": round(sum(route[0] in names for route in truth) / len(truth), 3),
        "exact": round(len(truth & ours) / len(truth), 3),
        "extra": len(extra),
        "marked": len(absent) - len(extra),
        "urls": round(agreed / len(requests), 3) if requests else None,
    }


def main(sample: str, python: str = sys.executable) -> None:
    source = corpus.checkout(sample) if sample == "wagtail" else SAMPLES / sample
    if sample == "wagtail":
        python = str(source.parent / "env/bin/python")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(source, Path(folder) / sample, ignore=shutil.ignore_patterns(".git", ".cache")))
        corpus.commit_all(root)
        print(json.dumps(compare(sample, root, python)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--truth":
        print(json.dumps({"django": django_truth, "flask": flask_truth, "fastapi": fastapi_truth}[sys.argv[2]](sys.argv[3:])))
    else:
        main(*sys.argv[1:])
