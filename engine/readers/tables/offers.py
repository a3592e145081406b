"""With no layout given, read a table in the evident way and say so, or refuse it and offer the likely ways."""

from collections import Counter
from dataclasses import replace
from typing import Any

from vatmine.errors import InputError, Offer
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import extent, filled, find_column, folded, header_row, listing, named_columns
from vatmine.readers.tables.first_row import FirstRow
from vatmine.readers.tables.sample import Sample, is_flag, leading_columns
from vatmine.readers.tables.subheader import subheader

WAYS = {"baskets": "baskets, a record a row", "onehot": "onehot, a column an item"}
MOST_OFFERS = 3
ROLE_OPTIONS = ("id", "item", "time", "source", "target", "class_", "smiles")


def _is_onehot(columns: list[str], body: list[list[str]], job: Job) -> bool:
    others = set(map(folded, named_columns(job.reading)))
    items = [i for i, column in enumerate(columns) if column and folded(column) not in others]
    cells = {row[i] for row in body for i in items if i < len(row)} - set(job.reading.missing)
    return any(cells) and all(map(is_flag, cells))


def _is_baskets(rows: list[list[str]], body: list[list[str]]) -> bool:
    """Rows of different lengths, also before padding, unless that is only a title or a flaw in a long table."""
    lengths = Counter(map(len, body))
    regular = len(body) >= 10 and lengths.most_common(1)[0][1] >= 0.9 * len(body)
    if len(set(map(len, rows))) > 1 and not regular:
        return True
    padded = len(set(map(extent, rows))) > 1 and all(filled(row) == extent(row) for row in rows)
    wandering = {cell for row in rows for cell in row[:1]} & {cell for row in rows for cell in row[1:] if cell}
    return padded and bool(wandering) and any(cell and cell in row for cell in body[0] for row in body[1:])


def _offers(sample: Sample, job: Job, is_raw: bool) -> list[Offer]:
    from vatmine.readers.tables.ranking import Ranking

    if not sample.rows:
        return []
    offers = [candidate.offer() for candidate in Ranking(sample, job).best_first()[:MOST_OFFERS]]
    given = job.reading.given()
    for options, _ in offers:
        is_assumed = options.get("format") != "baskets"
        if is_raw and job.reading.header is None and sample.has_header != is_assumed:
            options["header"] = sample.has_header
        if "source" not in options:
            options |= dict.fromkeys(given.keys() & {"source", "target"})
        if "format" in given and "format" not in options:
            options["format"] = None
    return [offer for offer in offers if not job.reading.cut or (given | offer[0]).get("time")]


def _several_ways(table: Table, sample: Sample, job: Job) -> InputError:
    found = f"Its columns are {listing(sample.names)}" if sample.has_header else "It seems to have no header"
    return InputError(f"{table.name} can be read in several ways. {found}", *_offers(sample, job, table.raw))


def _has_id(sample: Sample, job: Job) -> bool:
    named = set(map(folded, named_columns(job.reading)))
    return leading_columns(sample, [each for each in sample.columns if folded(each.name) not in named]) > 0


def _raw_layout(table: Table, job: Job) -> str:
    header, missing = job.reading.header, job.reading.missing
    first = header_row(table.head, named_columns(job.reading))
    rows, body = list(filter(any, table.head)), list(filter(any, table.head[first:]))
    if not rows:
        return "baskets"  # which reports that there are no records
    top = FirstRow(body)
    if header is not False and subheader(body[1:]):
        rows.remove(body.pop(1))
    full = [row for row in body if len(row) > 1 or len(body[0]) == 1]  # a footer is refused later, by its line
    is_named = header is not False and not all(map(is_flag, body[0]))
    if is_named and len(set(map(len, full))) == 1 and _is_onehot(body[0], full[1:], job):
        return "onehot"
    is_baskets = _is_baskets(rows, body)
    if header is None:
        header = top.heads_baskets or not (is_baskets or top.may_be_record)
    sample = Sample(body[0], body[1:], missing) if header else Sample(None, rows, missing)
    is_even = header and len(set(map(len, full))) == 1  # so only a title or a footer has another length
    if is_baskets and not (_has_id(sample, job) or (is_even and job.reading.header is None)):
        return "baskets"
    raise _several_ways(table, sample, job)


def evident_layout(table: Table, job: Job) -> str:
    if table.raw:
        layout = _raw_layout(table, job)
    elif table.head and _is_onehot(table.columns, table.head, job):
        layout = "onehot"
    elif table.is_lists or not table.head:
        layout = "baskets"
    else:
        raise _several_ways(table, Sample(table.columns, table.head, job.reading.missing), job)
    if any(map(any, table.head)):
        job.note(f"{table.name}: read as {WAYS[layout]} (--format)")
    return layout


def refusal(table: Table, cause: str, job: Job, *dropped: str) -> InputError:
    """For options that do not suit a table whose header is settled. The offers do without the `dropped` options."""
    job = replace(job, reading=replace(job.reading, **dict.fromkeys(dropped)))
    offers = _offers(Sample(table.columns, table.head, job.reading.missing), job, is_raw=False)
    for options, _ in offers:
        options |= {name: None for name in dropped if name not in options}
    return InputError(cause, *offers)


def _for_column(table: Table, option: str, name: str, cause: str, job: Job) -> InputError:
    from difflib import get_close_matches

    if name.isdigit() and table.raw and job.reading.header is not False:
        return InputError(cause, Offer({"header": False}))
    known = {folded(column): column for column in table.columns}
    if near := get_close_matches(folded(name), known, 1):
        given: Any = getattr(job.reading, option)
        value = [known[near[0]] if each == name else each for each in ([given] if isinstance(given, str) else given)]
        return InputError(cause, Offer({option: value if len(value) > 1 else value[0]}))
    return refusal(table, cause, job, option) if option in ("id", "item", "time") else InputError(cause)


def require_columns(table: Table, job: Job) -> None:
    """Refuse a column that is not there, and offer the one that was meant."""
    given = job.reading.given()
    for option in reversed([each for each in ROLE_OPTIONS if each in given]):
        for name in [given[option]] if isinstance(given[option], str) else given[option]:
            try:
                find_column(table, name)
            except InputError as error:
                if error.offers or folded(name) in map(folded, table.columns):
                    raise
                raise _for_column(table, option, name, error.cause, job) from None
