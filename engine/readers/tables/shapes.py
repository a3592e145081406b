"""The layout of a table and the shape of its records, from the options. Those that conflict are refused."""

from vatmine.errors import InputError
from vatmine.options.reading import LAYOUTS, NEEDS_TIME
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables import offers
from vatmine.readers.tables.columns import listing
from vatmine.vat.records import Shape


def layout_of(table: Table, job: Job) -> str:
    reading = job.reading
    if reading.format in LAYOUTS:
        return reading.format
    if reading.source is not None or reading.target is not None:
        return "long"
    if len(reading.item) > 1 or table.is_attributes or (reading.map and reading.map.columns and not reading.item):
        return "table"
    if reading.item:
        return "long" if reading.groups_rows else "table" if reading.map and reading.map.bins else "baskets"
    return offers.evident_layout(table, job)


def shape_of(layout: str, table: Table, job: Job) -> Shape:
    reading = job.reading
    has_edges = reading.source is not None or reading.target is not None
    if reading.cut and not reading.time:
        cause = NEEDS_TIME
    elif has_edges and not (
        layout == "long" and reading.groups_rows and reading.source and reading.target and len(reading.item) < 2
    ):
        cause = "an edge list needs --id, --source and --target, and takes one --item as the edge's label"
    elif layout == "long" and not (reading.groups_rows and (reading.item or has_edges)):
        cause = "the long layout needs --id and --item"
    elif reading.time and not reading.groups_rows:
        cause = "--time orders the rows of a record, so it needs --id, --session-gap or --window"
    elif (reading.groups_rows or reading.segment_by) and reading.classes is not None:
        cause = "with --id or --segment-by, records have no order for --classes to follow, so give --class COL"
    elif reading.groups_rows and reading.outcomes is not None:
        cause = "with --id, records have no order for --outcomes to follow, so give --outcome COL"
    elif reading.value and (has_edges or reading.time or job.wanted not in (None, Shape.ITEMS)):
        cause = "--value is for itemsets, so it takes no --time, no edges and no other --kind"
    elif reading.value and not (layout == "long" and len(reading.item) == 1):
        cause = "--value needs a table with a row for each item, so give --id and one --item"
    elif has_edges and job.wanted is Shape.EDGES and not reading.time:
        cause = "the edges of a walk need --time"
    elif has_edges:
        return Shape.EDGES if reading.time and job.wanted is not Shape.GRAPH else Shape.GRAPH
    else:
        return Shape.EVENTS if reading.time else Shape.ITEMS
    cause = f"{table.name}: {cause}; the columns are {listing(table.columns)}"
    raise InputError(cause) if reading.classes is not None else offers.refusal(table, cause, job)
