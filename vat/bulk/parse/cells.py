"""Work on the cells of a table: number their combinations, and split those that hold lists."""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import trimmed
from vatmine.vat.jit import I32, I64, U8, kernel
from vatmine.vat.texts import Texts

MEMBER = 0xFE  # in a cell that holds a list, the byte before each member; UTF-8 never holds it


@kernel
def number_rows(text: U8, width: int, table: Table, numbers: I32) -> int:
    """Give equal numbers to equal rows of `width` bytes."""
    for row in range(len(numbers)):
        numbers[row] = intern(table, text, row * width, (row + 1) * width)
    return 0


@kernel
def split_cells(cells: Texts, separator: int, table: Table, starts: I64, members: I32) -> int:
    """The members of each cell, trimmed, without empty ones. A cell that is not a list is split at `separator`."""
    text, count = cells.data, 0
    for cell in range(len(cells.starts) - 1):
        at, stop = cells.starts[cell], cells.starts[cell + 1]
        mark = MEMBER if at < stop and text[at] == MEMBER else separator
        while at < stop:
            first = at
            while at < stop and text[at] != mark:
                at += 1
            start, end = trimmed(text, first, at)
            if start < end:
                members[count] = intern(table, text, start, end)
                count += 1
            at += 1
        starts[cell + 1] = count
    return 0
