"""What a notebook shows of a result: its first rows, and what the command would say beneath them."""

from collections.abc import Iterator
from html import escape
from typing import Protocol

from vatmine.errors import in_keywords
from vatmine.run.run import Run


class Shown(Protocol):
    run: Run

    def preview(self) -> list[list[str]]: ...

    def caveats(self) -> Iterator[str]: ...

    def advice(self) -> str: ...


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def html_of(result: Shown, whole: str) -> str:
    """`whole` says how many rows there are in all."""
    names, *rows = result.preview()
    notes = [*result.run.session.input.notes, *result.caveats()]
    if not rows and result.run.complete:
        notes.append(result.advice())
    body = _row("th", names) + "".join(_row("td", row) for row in rows)
    beneath = "".join(f"<p><small>{escape(in_keywords(note))}</small></p>" for note in notes)
    return f"<table><caption>{len(rows)} of {escape(whole)}</caption>{body}</table>{beneath}"
