"""No module imports itself through others, whether at its top, in a function or only for types."""

import ast
import graphlib
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
UPWARD = PROJECT["tool"]["importlinter"]["contracts"][0]["ignored_imports"]


def modules():
    for package, folder in PROJECT["tool"]["setuptools"]["package-dir"].items():
        root = Path(__file__).parents[2] / folder
        for path in root.rglob("*.py"):
            yield ".".join([package, *path.relative_to(root).with_suffix("").parts]).removesuffix(".__init__"), path


def imports_of(path, known):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in known else node.module for name in names)


def test_there_is_no_circle_of_imports():
    paths = dict(modules())
    graph = {
        name: {other for other in imports_of(path, paths) if other in paths and f"{name} -> {other}" not in UPWARD}
        for name, path in paths.items()
    }
    assert "vatmine.storage.db" in graph["vatmine.run.run"]
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(paths)
