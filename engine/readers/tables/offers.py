"""With no layout given, read a table in the evident way and say so, or refuse it and offer commands."""

import re
import shlex
from collections import Counter

from vatmine.errors import InputError
from vatmine.readers.files import extension_of
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import extent, filled, folded, header_row, listing, named_columns
from vatmine.readers.values import ABSENT, PRESENT, number_of

ID = re.compile(r"invoice|order|transaction|basket|session|receipt|member|customer|user|^t?id$|id$")
ITEM = re.compile(r"item|product|description|article|page|sku|event|name")
TIME = re.compile(r"date|time|day|^at$")
WAYS = {
    "baskets": "baskets, a record a row, with no header",
    "onehot": "onehot, a column an item",
}


def _is_flag(cell: str) -> bool:
    return cell.casefold() in ABSENT | PRESENT or number_of(cell) in (0, 1)


def _is_onehot(columns: list[str], body: list[list[str]], job: Job) -> bool:
    others = set(map(folded, named_columns(job.reading)))
    items = [i for i, column in enumerate(columns) if column and folded(column) not in others]
    cells = {row[i] for row in body for i in items if i < len(row)} - set(job.reading.missing)
    return any(cells) and all(map(_is_flag, cells))


def _is_baskets(rows: list[list[str]], body: list[list[str]]) -> bool:
    """Rows of different lengths, also before padding, unless that is only a title or a flaw in a long table."""
    lengths = Counter(map(len, body))
    regular = len(body) >= 10 and lengths.most_common(1)[0][1] >= 0.9 * len(body)
    if len(set(map(len, rows))) > 1 and not regular:
        return True
    padded = len(set(map(extent, rows))) > 1 and all(filled(row) == extent(row) for row in rows)
    wandering = {cell for row in rows for cell in row[:1]} & {cell for row in rows for cell in row[1:] if cell}
    return padded and bool(wandering) and any(cell and cell in row for cell in body[0] for row in body[1:])


def _suggestions(table: Table, columns: list[str], job: Job) -> str:
    def like(pattern: re.Pattern[str], *taken: str | None) -> str | None:
        names = [name for name in columns if name and name not in taken]
        return next(
            (name for part in pattern.pattern.split("|") for name in names if re.search(part, folded(name))), None
        )

    names = [name for name in columns if name] or ["COL"]
    key = like(ID) or names[0]
    item = like(ITEM, key) or names[-1]
    ways = [(f"--id {shlex.quote(key)} --item {shlex.quote(item)}", "a row an item")]
    if time := like(TIME, key, item):
        ways.append((f"{ways[0][0]} --time {shlex.quote(time)}", "sequences"))
    ways.append(("--format table", "each cell is column=value"))
    if not time:
        ways.append(("--format baskets", "each cell is an item"))
    command = f"vatmine mine {shlex.quote(table.name)} " if extension_of(table.name) else ""
    return " or ".join(f"`{command}{flags}` ({meaning})" for flags, meaning in ways)


def evident_layout(table: Table, job: Job) -> str:
    if table.raw:
        first = header_row(table.head, named_columns(job.reading))
        rows, body = list(filter(any, table.head)), list(filter(any, table.head[first:]))
    else:
        rows = body = [table.columns, *table.head]
    if len(rows) < 1 + (not table.raw):
        return "baskets"  # which reports that there are no records
    columns, has_header = body[0], not table.raw or job.reading.header is not False
    full = [row for row in body if len(row) > 1 or len(columns) == 1]  # a footer is refused later, by its line
    is_named = has_header and not (table.raw and all(map(_is_flag, columns)))
    if is_named and len(set(map(len, full))) == 1 and _is_onehot(columns, full[1:], job):
        layout = "onehot"
    elif _is_baskets(rows, body) if table.raw else table.is_lists:
        layout = "baskets"
    else:
        ways = " ".join(_suggestions(table, columns, job).splitlines())
        raise InputError(f"{table.name} can be read in several ways. Its columns are {listing(columns)}. Try {ways}")
    job.note(f"{table.name}: read as {WAYS[layout]} (--format)")
    return layout
