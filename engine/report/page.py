"""The one HTML file. Its policy lets the browser run this script and this style, and load nothing else."""

import base64
import hashlib
import json
from collections.abc import Iterator
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = (
    "dom", "numbers", "state", "controls", "source", "search", "held", "drawing", "cells", "table", "listing", "export",
    "records", "patterns", "scatter", "rules", "tree", "details", "lattice", "main",
)  # fmt: skip
STYLES = ("page", "tables", "figures")


def _asset(name: str) -> str:
    return (files("vatmine.report") / "assets" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _json(value: Any) -> bytes:
    """With no `<`, nothing in it can end the element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c").encode()


def json_pieces(value: Any) -> Iterator[bytes]:
    """A row at a time: rows share their labels, so their text may be far larger than they are."""
    if not (value and (isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict)))):
        yield _json(value)
    elif isinstance(value, dict):
        for i, (key, part) in enumerate(value.items()):
            yield (b"," if i else b"{") + _json(key) + b":"
            yield from json_pieces(part)
        yield b"}"
    else:
        for i, row in enumerate(value):
            yield b"," if i else b"["
            yield from json_pieces(row) if isinstance(row, dict) and "overview" in row else [_json(row)]
        yield b"]"


def page_of(content: dict[str, Any]) -> Iterator[bytes]:
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in STYLES)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    if content["live"]:
        policy += "; connect-src 'self'"
    before, after = _asset("page.html").split("$content")
    yield Template(before).substitute(policy=policy, style=style).encode()
    yield from json_pieces(content)
    yield Template(after).substitute(script=script).encode()
