"""Whether the cells of a column are lists, and what separates their members."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vatmine.errors import InputError, Offer
from vatmine.readers.source import Job
from vatmine.readers.tables.delimited import character
from vatmine.readers.tables.sample import DATE, NUMBER, Column
from vatmine.readers.tables.written_lists import as_list_cell
from vatmine.readers.values import MEMBER

SEPARATORS = ",;|\t"
LIST_VALUE = MEMBER.decode(errors="replace")  # in a table's head, what stands before each member of a list value
MOST_SEEN = 50  # columns
BRACKETS = ("[]", "{}")


class Lists(NamedTuple):
    separator: str
    is_evident: bool


def spelled(separator: str) -> str:
    return {"\t": "tab", " ": "space"}.get(separator, separator)


def _is_written(cell: str) -> bool:
    return cell[:1] + cell[-1:] in BRACKETS


def members(cell: str, separator: str) -> list[str]:
    if _is_written(cell):
        cell = as_list_cell(cell.encode(), separator).decode(errors="replace")
    parts = cell.split(LIST_VALUE if cell.startswith(LIST_VALUE) else separator)
    return [part.strip() for part in parts if part.strip()]


def mixing(cells: Sequence[str], separator: str) -> float:
    """The share of the members of lists that turn up in another place too, or alone.

    The members of real lists do. The parts of `Milk, whole`, `Portland, OR` and `Home|Garden|Tools` keep their places.
    """
    lists = [members(cell, separator) for cell in set(cells)]
    places = defaultdict[str, set[int]](set)
    for each in lists:
        for place, member in enumerate(each):
            places[member].add(place if len(each) > 1 else -1)
    listed = [member for each in lists if len(each) > 1 for member in each]
    return sum(len(places[member]) > 1 for member in listed) / max(len(listed), 1)


def lists_in(cells: Sequence[str]) -> Lists | None:
    """None if the cells show no sign of being lists."""
    cells = list(filter(None, cells))
    written = [cell for cell in cells if _is_written(cell) or cell.startswith(LIST_VALUE)]
    if cells and len(written) == len(cells):
        are_lists = any(len(members(cell, ",")) > 1 for cell in cells) and not any('":' in cell for cell in cells)
        return Lists(",", True) if are_lists or cells[0].startswith(LIST_VALUE) else None
    text = "".join(cells)
    found = [
        each for each in SEPARATORS if each in text and 5 * sum(each in cell for cell in cells) >= max(len(cells), 1)
    ]
    if not found or all(DATE.match(cell) for cell in cells):
        return None
    separator = max(found, key=lambda each: mixing(cells, each) * sum(each in cell for cell in cells))
    share = mixing(cells, separator)
    are_numbers = all(NUMBER.fullmatch(cell) and cell.count(",") < 2 for cell in cells)  # such as 2,5
    return Lists(separator, share >= 0.5 and not are_numbers)


def _separator_of_lists(cells: Sequence[str], name: str, job: Job) -> str:
    """What separates the items in cells that are known to be lists."""
    plain = [cell for cell in cells if not cell.startswith(("[", "{", LIST_VALUE))]
    spread = {each: sum(each in cell for cell in plain) for each in SEPARATORS}
    likely = [each for each in SEPARATORS if spread[each] and 2 * spread[each] >= max(spread.values())]
    if len(likely) > 1:
        likely.sort(key=lambda each: (mixing(plain, each), each != ","), reverse=True)
        first = next(filter(None, plain))
        raise InputError(
            f"{name}: more than one character could separate the items in a cell",
            *(Offer({"item_separator": spelled(each)}, f"first {members(first, each)[:5]}") for each in likely),
        )
    if likely:
        job.note(f"{name}: the items in a cell are taken to be separated by {likely[0]!r} (--item-separator)")
    elif plain:
        job.note(f"{name}: each row is a record, and its cell a list; if a row is one item, give --id")
    return likely[0] if likely else ","


def separator_for(columns: list[Column], layout: str, name: str, job: Job) -> str | None:
    """Where the cells of these columns of items are split. Unless they are known to be lists, that must be evident."""
    if (given := job.reading.item_separator) is not None:
        return None if given.lower() == "none" else character(given, "--item-separator")
    if layout == "baskets" and job.reading.item:
        return _separator_of_lists([cell for column in columns for cell in column.values], name, job)
    columns = [column for column in columns if column.values]
    for column in columns[: 1 if layout == "baskets" else MOST_SEEN]:
        found = lists_in(column.values)
        if found is None or any(cell.startswith(LIST_VALUE) for cell in column.values):
            continue
        where, separator = f"{name}: column {column.name!r}", spelled(found.separator)
        if found.is_evident and len(columns) == 1:
            job.note(f"{where} holds lists, which are split at {separator!r}; or give --item-separator 'none'")
            return found.separator
        if found.is_evident or (len(columns) == 1 and not column.is_numeric):
            job.note(f"{where} may hold lists, which are not split; to split them, give --item-separator {separator!r}")
    return None
