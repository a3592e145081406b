"""The ways in which a sample can be read: for each, its options and the records that it gives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from vatmine.errors import Offer
from vatmine.readers.tables.list_cells import members, spelled
from vatmine.readers.tables.sample import Column
from vatmine.readers.values import amount_of


class Candidate(NamedTuple):
    options: dict[str, Any]
    meaning: str
    first: list[str]  # the items of the record that the first row belongs to
    is_ordered: bool = False

    def offer(self) -> Offer:
        return Offer.showing(self.options, self.meaning, self.first, " -> " if self.is_ordered else ", ")


def _names(columns: Iterable[Column]) -> str | list[str]:
    names = [column.name for column in columns]
    return names[0] if len(names) == 1 else names


def grouped(ids: Sequence[Column], cells: Iterable[str]) -> list[list[str]]:
    """The cells of each id, in the order of the rows."""
    records = defaultdict[tuple[str, ...], list[str]](list)
    for key, cell in zip(zip(*(column.cells for column in ids), strict=True), cells, strict=True):
        if all(key) and cell:
            records[key].append(cell)
    return list(records.values())


def _first(ids: Sequence[Column], cells: Iterable[str]) -> list[str]:
    return next(iter(grouped(ids, cells)), [])


def _events(id: Column, cells: Iterable[str], times: Sequence[Column]) -> list[str]:
    """The first record's cells, those of one time together. Only numbers and ISO dates are put in order."""
    moments = [" ".join(each) for each in zip(*(column.cells for column in times), strict=True)]
    events = defaultdict[str, list[str]](list)
    first = next(filter(None, id.cells), "")
    for key, moment, cell in zip(id.cells, moments, cells, strict=True):
        if key == first and cell:
            events[moment].append(cell)
    order = list(events)
    if all(moment.isdigit() or moment[:4].isdigit() for moment in order):
        order.sort(key=lambda moment: moment.zfill(20) if moment.isdigit() else moment)
    return [", ".join(events[moment]) for moment in order]


def long(ids: Sequence[Column], item: Column) -> Candidate:
    first = list(dict.fromkeys(_first(ids, item.cells)))
    return Candidate({"id": _names(ids), "item": item.name}, "a row an item", first)


def sequences(id: Column, item: Column, times: Sequence[Column]) -> Candidate:
    options = {"id": id.name, "item": item.name, "time": _names(times)}
    return Candidate(options, "sequences", _events(id, item.cells, times), is_ordered=True)


def edges(id: Column, source: Column, target: Column, times: Sequence[Column], label: Column | None) -> Candidate:
    options: dict[str, Any] = {"id": id.name, "source": source.name, "target": target.name}
    if times:
        options["time"] = _names(times)
    elif label:
        options["item"] = label.name
    pairs = (f"{a} to {b}" for a, b in zip(source.cells, target.cells, strict=True))
    return Candidate(options, f"{'walks' if times else 'graphs'}, a row an edge", _first([id], pairs))


def lists(column: Column, separator: str) -> Candidate:
    options = {"item": column.name}
    if any(sign in cell for sign in ",;|\t" if sign != separator for cell in column.values) or separator == " ":
        options["item_separator"] = spelled(separator)
    return Candidate(options, "a list in a cell", members(column.cells[0], separator))


def molecules(column: Column) -> Candidate:
    return Candidate({"smiles": column.name}, "a molecule a row", column.values[:1])


def _by_columns(layout: str, ignored: Sequence[Column]) -> dict[str, Any]:
    return {"format": layout, "ignore": _names(ignored)} if ignored else {"format": layout}


def onehot(items: Sequence[Column], ignored: Sequence[Column]) -> Candidate:
    first = [column.name for column in items if amount_of(column.cells[0]) > 0]
    return Candidate(_by_columns("onehot", ignored), "a column an item", first)


def table(items: Sequence[Column], ignored: Sequence[Column]) -> Candidate:
    first = [f"{column.name}={column.cells[0]}" for column in items if column.cells[0]]
    return Candidate(_by_columns("table", ignored), "each cell is column=value", first)


def baskets(items: Sequence[Column], ignored: Sequence[Column]) -> Candidate:
    first = [column.cells[0] for column in items]
    return Candidate(_by_columns("baskets", ignored), "each cell is an item", list(filter(None, first)))
