"""Settle which row of a text file or a sheet is its header, if any is."""

from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import extent, header_row, named_columns
from vatmine.readers.tables.first_row import FirstRow
from vatmine.readers.tables.subheader import subheader


def _header_of_baskets(table: Table, names: list[str], job: Job) -> int | None:
    row = header_row(table.head, names)
    first = next((i for i, cells in enumerate(table.head) if any(cells)), 0)
    for each in dict.fromkeys([row, first]):
        if not any(map(str.isdigit, names)) and FirstRow(table.head[each:]).heads_baskets:
            if job.reading.header is None:
                job.note(f"{table.name}: row {each + 1} is taken as a header; if it is a record, give --no-header")
            return each
    if job.reading.header is None:
        return None
    return row if names else first


def _header(table: Table, layout: str, job: Job) -> int | None:
    reading = job.reading
    names = named_columns(reading)
    if reading.header is False:
        return None
    if layout == "baskets" and not reading.item:
        return _header_of_baskets(table, names, job)
    row = header_row(table.head, names)
    if reading.header or reading.map or not all(map(str.isdigit, names)):
        return row
    is_found = not names or set(names) <= set(table.head[row] if table.head else ())
    top = FirstRow(table.head if names else table.head[row:])
    if is_found and top.is_record:
        job.note(f"{table.name}: its first row is like the others, so it is taken as a record; or give --header")
        return None
    if is_found and top.may_be_record and layout != "onehot":
        job.note(f"{table.name}: row {row + 1} is taken as the header; if it is a record, give --no-header")
    return row


def settle_header(table: Table, layout: str, job: Job) -> None:
    """Name a raw table's columns, and skip all that comes before its rows."""
    if not table.raw:
        return
    row = _header(table, layout, job)
    if row is None:
        table.columns = [str(i + 1) for i in range(max(map(extent, table.head), default=0))]
    elif row < len(table.head):
        if any(map(any, table.head[:row])):
            job.note(f"{table.name}: row {row + 1} is taken as the header, and the rows above it as a title")
        table.columns = table.head[row]
        table.skip(row + 1)
        if below := subheader(table.head):
            job.note(f"{table.name}: row {row + 2} is taken as {below}, and is left out")
            table.skip(1)
        for i in range(extent(table.columns), len(table.columns)):
            if layout != "baskets" and any(cells[i] for cells in table.head if i < len(cells)):
                job.note(f"{table.name}: column {i + 1} has no name and is left out")
