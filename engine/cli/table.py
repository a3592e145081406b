"""The first rows as a table for a terminal."""

import shutil
from typing import Any

from vatmine.family.listing import Listing

RULE_COLUMNS = 6  # a terminal shows rules up to their lift
NARROWEST = 40  # characters for a pattern


def table_of(listing: Listing[Any]) -> str:
    rows, cells = listing.preview(), len(listing.columns.cells)
    if cells > 1:
        shown = [i for i, name in enumerate(rows[0]) if i < RULE_COLUMNS or name == listing.view.order]
        rows = [[row[i] for i in shown] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(NARROWEST, (shutil.get_terminal_size().columns - sum(widths[cells:]) - 2 * len(widths)) // cells)
    widths[:cells] = [min(width, room) for width in widths[:cells]]

    def fitted(column: int, text: str) -> str:
        width = widths[column]
        if column >= cells:
            return text.rjust(width)
        return text.ljust(width) if len(text) <= width else text[: width - 1] + "…"

    return "\n".join("  ".join(fitted(*cell) for cell in enumerate(row)) for row in rows)
