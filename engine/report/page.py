"""The one HTML file. Its policy lets the browser run this script and this style, and load nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

SCRIPTS = ("dom", "source", "drawing", "table", "patterns", "rules", "details", "lattice", "main")
STYLES = ("page", "figures")


def _asset(name: str) -> str:
    return (files("vatmine.report") / "assets" / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def to_json(value: Any) -> str:
    """With no `<`, nothing in it can end the element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def page_of(content: dict[str, Any]) -> str:
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in STYLES)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    ) + "; connect-src 'self'" * content["live"]
    return Template(_asset("page.html")).substitute(policy=policy, style=style, script=script, content=to_json(content))
