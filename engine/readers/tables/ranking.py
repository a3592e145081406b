"""Rank the ways to read a table, by the names of its columns and by the records that each way gives of a sample.

Scores share one scale. Any table can be read as column=value, which scores 2 to 4.5. Another reading passes that by
its records alone (up to about 4), by names that say so (up to 3 each), or by a form that is hard to mistake (6 to 12).
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product

from vatmine.readers.source import Job
from vatmine.readers.tables import candidates
from vatmine.readers.tables.candidates import Candidate, grouped
from vatmine.readers.tables.column_names import IDS, NO_LABELS, TOTAL, Role, are_numbered
from vatmine.readers.tables.columns import folded
from vatmine.readers.tables.list_cells import lists_in, mixing
from vatmine.readers.tables.sample import HOUR, NO_VALUE, Column, Sample, is_molecule, leading_columns
from vatmine.readers.values import amount_of
from vatmine.vat.records import Shape

AS_ID = {Role.BASKET: 3.0, Role.CASE: 3.0, Role.PERSON: 2.0, Role.KEY: 1.0, Role.SOURCE: 1.5}
AS_ITEM = {Role.ITEM: 3.0, Role.ACTIVITY: 3.0, Role.CATEGORY: 1.5, Role.TARGET: 1.5}
MOST_TRIED = 8  # columns as the id, and as the item
MOST_SEEN = 200  # columns that are looked at for a role
Scored = Iterator[tuple[float, Candidate]]


def _named(column: Column, weights: dict[Role, float]) -> float:
    return weights.get(column.role, 0) * column.meaning.fit


def _is_label(column: Column) -> bool:
    is_figure = column.has_fractions or column.is_date or column.is_hour
    return bool(column.values) and not is_figure and not (column.role in NO_LABELS and column.is_numeric)


def _runs(column: Column) -> bool:
    """Whether the rows of each value are together."""
    return len(list(groupby(column.values))) <= 1.1 * len(column.distinct)


def _share_grouped(records: list[list[str]]) -> float:
    """The share of rows that are in records of two or more different items."""
    return sum(len(record) for record in records if len(set(record)) > 1) / max(sum(map(len, records)), 1)


def _likeness_to_baskets(records: list[list[str]]) -> float:
    """From 0 to 1. Real records hold several items, seldom one twice, and share items with each other."""
    counts = Counter(item for record in records for item in set(record))
    once_each = counts.total() / max(sum(map(len, records)), 1)
    shared = sum(count for count in counts.values() if count > 1) / max(counts.total(), 1)
    return float(min(1, 2 * _share_grouped(records) ** 0.5) * once_each * min(1, 0.5 + 2 * shared))


class Ranking:
    """Readings that agree with the options that were given."""

    def __init__(self, sample: Sample, job: Job) -> None:
        self._sample, self._reading, self._wanted = sample, job.reading, job.wanted
        reading = job.reading
        taken = {*map(folded, [*reading.id, *reading.time, *reading.ignore, reading.class_ or ""]), ""}
        self._free = [column for column in sample.columns if folded(column.name) not in taken]
        self._seen = self._free[:MOST_SEEN]

    def _given(self, names: Sequence[str | None]) -> list[Column]:
        return [each for each in self._sample.columns if folded(each.name) in [folded(name) for name in names if name]]

    def _ids(self) -> list[Column]:
        labels = sorted(filter(_is_label, self._seen), key=lambda column: -_named(column, AS_ID))
        return self._given(self._reading.id)[:1] or labels[:MOST_TRIED]

    def _times(self, id: Column) -> list[Column]:
        """The column that orders an id's rows, or a date and an hour."""
        times = [each for each in self._seen if each.is_date or (each.role is Role.TIME and each.is_numeric)]
        hours = [each for each in self._seen if each.is_hour]
        best = max(times or hours, default=None, key=lambda each: (
            _share_grouped(grouped([id], each.cells)) > 0, each.is_date, len(each.values), each.role is Role.TIME
        ))  # fmt: skip
        if given := self._given(self._reading.time):
            return given
        if best is None:
            return []
        return [best, *hours[:1]] if best.is_date and not HOUR.search(best.values[0]) else [best]

    def _pair_score(self, id: Column, item: Column) -> float:
        records = grouped([id], item.cells)
        names = _named(id, AS_ID) + _named(item, AS_ITEM)
        if id.role is Role.ITEM and item.role is Role.CATEGORY and _share_grouped(records) > 0.5:
            names += 3  # things and their tags
        if not _share_grouped(records):  # a few rows of a large table in no order may share no id
            may_be_shuffled = len(self._free) <= 5 and not id.counts_up and len(id.cells) > 100
            return names * (0.8 if may_be_shuffled else 0.3)
        is_attribute = len(id.distinct) < 20 and not _runs(id) and len(id.cells) > 10 * len(id.distinct)
        score = names * (0.5 if is_attribute or item.is_unique else 1)
        if not is_attribute:
            is_first = id is self._sample.column(0)
            score += _likeness_to_baskets(records) * (2 + 1.5 * is_first + 0.5 * _runs(id))
        score += 0.3 * item.mostly(lambda cell: not re.search(r"\d{3}|^\d+$", cell))  # words are read more easily
        score -= 1.0 * (item.role in IDS and item.meaning.fit == 1) + 1.0 * (id.role in AS_ITEM) + 2 * item.is_flags
        return score - 0.01 * self._sample.columns.index(item)

    def _long(self) -> Scored:
        labels = sorted(filter(_is_label, self._seen), key=lambda column: -_named(column, AS_ITEM))
        items = self._given(self._reading.item) or labels[:MOST_TRIED]
        pairs = [(self._pair_score(id, item), id, item) for id, item in product(self._ids(), items) if id is not item]
        if not pairs:
            return
        score, id, item = max(pairs, key=lambda pair: pair[0])
        if not self._reading.time:
            yield score, candidates.long(self._given(self._reading.id) or [id], item)
        times = self._times(id)
        if not times:
            return
        is_log = (id.role is Role.CASE or item.role is Role.ACTIVITY) and self._wanted is not Shape.ITEMS
        is_log = is_log or self._wanted in (Shape.EVENTS, Shape.EDGES)
        if not is_log and not self._reading.time and self._are_visits(id, item, times[0]):
            yield score + 0.1, candidates.long([id, times[0]], item)
        person = max((pair for pair in pairs if pair[1].role is Role.PERSON), key=lambda pair: pair[0], default=None)
        if person and not self._reading.id and not _share_grouped(grouped([id], times[-1].cells)):
            id = person[1]  # all of a basket is bought at once
        is_unnamed_log = id.role not in IDS and item.role is Role.UNKNOWN and times[0].is_date and not item.is_numeric
        is_first = is_log or (is_unnamed_log and self._wanted is None)
        yield score + (0.2 if is_first else -0.2), candidates.sequences(id, item, times)

    def _are_visits(self, id: Column, item: Column, time: Column) -> bool:
        """Whether a basket is what one person bought at one time."""
        if id.role is not Role.PERSON or self._reading.id or any(each.role is Role.RATING for each in self._seen):
            return False
        is_scattered = not _runs(id) or len(id.distinct) > 0.7 * len(id.cells)
        may_be_shuffled = len(id.cells) > 100 and is_scattered and not HOUR.search(time.values[0])
        return time.is_date and (may_be_shuffled or _share_grouped(grouped([id, time], item.cells)) > 0.5)

    def _edges(self) -> Scored:
        labels = list(filter(_is_label, self._seen))
        sources = self._given([self._reading.source]) or [each for each in labels if each.role is Role.SOURCE]
        targets = self._given([self._reading.target]) or [each for each in labels if each.role is Role.TARGET]
        are_named = bool(sources and targets)
        for source, target in [(sources[0], targets[0])] if are_named else pairwise(labels[1:4]):
            overlap = len(source.distinct & target.distinct) / min(len(source.distinct), len(target.distinct))
            ids = [each for each in self._ids() if each not in (source, target) and each.repeats]
            if not ids or not (are_named or (overlap >= 0.5 and len(source.distinct | target.distinct) > 2)):
                continue
            id = ids[0]
            rest = [each for each in labels if each not in (id, source, target)]
            label = next((each for each in rest if folded(each.name) in ("label", "type", "relation", "bond")), None)
            times = [] if self._wanted is Shape.GRAPH else self._times(id)
            is_asked = self._wanted in (Shape.GRAPH, Shape.EDGES) or self._reading.source or self._reading.target
            is_grouped = id.role in IDS or (_runs(id) and len(id.distinct) > 1)
            score = 3 * are_named + 2 * overlap + 2 * is_grouped + _named(id, AS_ID) + 9 * bool(is_asked)
            yield score * (1 if is_grouped or is_asked else 0.4), candidates.edges(id, source, target, times, label)

    def _lists(self) -> Scored:
        for column in self._seen:
            named = _named(column, AS_ITEM)
            if found := lists_in(column.values):
                score = 6 + named if found.is_evident else named + 1 + 3 * (len(self._free) == 1)
                if found.is_evident and not column.has_fractions and column.role not in NO_LABELS:
                    yield score + mixing(column.values, found.separator), candidates.lists(column, found.separator)
                elif not column.is_numeric:
                    yield score, candidates.lists(column, found.separator)
            elif named and column.name.lower().endswith("s") and mixing(column.values, " ") >= 0.5:
                yield 2 + named, candidates.lists(column, " ")

    def _molecules(self) -> Scored:
        for column in self._seen:
            has_bonds = any(len(cell) > 2 and re.search(r"[(=]|CC|cc", cell) for cell in column.values)
            if column.mostly(is_molecule) and (column.role is Role.SMILES or has_bonds):
                yield 10 + 2 * (column.role is Role.SMILES), candidates.molecules(column)

    def _others(self, items: Sequence[Column]) -> list[Column]:
        kept = set(items)
        return self._given(self._reading.ignore) + [each for each in self._free if each not in kept]

    def _onehot(self) -> Scored:
        """Columns of yes and no; or of amounts, if many of those are absent, as in a pivot table."""
        named = [each for each in self._free if not each.is_named_id and not TOTAL.fullmatch(each.name)]
        amounts = [each for each in named if all(amount_of(cell) >= 0 for cell in each.distinct)]
        amounts = [each for each in amounts if not (each is self._free[0] and each.is_unique and not each.is_flags)]
        flags = [each for each in amounts if each.is_flags]
        cells = [cell for each in amounts for cell in each.cells]
        absent = sum(cell in NO_VALUE or not amount_of(cell) for cell in cells) / max(len(cells), 1)
        always = [each for each in amounts if not each.is_flags and all(map(amount_of, each.cells))]
        is_pivot = absent >= 0.15 and len(amounts) >= len(self._free) - 2 and len(always) <= 1 + len(amounts) // 20
        is_pivot = is_pivot and not any(each.role in NO_LABELS and each.meaning.fit == 1 for each in amounts)
        items = amounts if is_pivot and len(flags) < len(amounts) - len(always) + (len(cells) < 50) else flags
        if len(items) < 2 or not self._sample.has_header:
            return
        lost = [each for each in self._others(items) if each in named and not each.is_unique and not each.is_date]
        candidate = candidates.onehot(items, self._others(items))
        if tokens := sorted({cell for each in items for cell in each.cells} & set(NO_VALUE)):
            candidate.options["missing"] = [*self._reading.missing, *tokens]
        yield 9 * (len(items) / (len(items) + len(lost))) ** 3 - 2 * (items != flags), candidate

    def _baskets(self) -> Scored:
        """Columns that draw on the same labels, after any that do not."""
        columns = [each for each in self._sample.columns if each in self._free or not each.name]
        spread = Counter(value for each in columns for value in each.distinct)
        start = leading_columns(self._sample, columns)
        items = [each for each in columns[start:] if not each.is_named_id]
        values = [value for each in items for value in each.values]
        if len(items) < 2 or not values:
            return
        wandering = sum(spread[value] > 1 for value in values) / len(values)
        rows = [list(filter(None, row)) for row in zip(*(each.cells for each in items), strict=True)]
        once_each = sum(len(set(row)) == len(row) for row in rows) / len(rows)
        packed = [all(row[: sum(map(bool, row))]) for row in zip(*(each.cells for each in items), strict=True)]
        is_ragged = len(set(map(len, rows))) > 1 and all(packed)
        is_numbered = self._sample.has_header and are_numbered([each.name for each in items])
        score = (wandering * (5.5 if len(items) > 2 else 3) + 3 * is_ragged + 3 * is_numbered) * once_each**2
        if len(set(map(len, self._sample.rows))) > 2:  # no other layout takes such rows
            score += 6 * is_ragged
        if self._sample.has_header and not (is_numbered or is_ragged):
            score /= 2
        ignored = self._given(self._reading.ignore) + [each for each in columns if each.name and each not in items]
        yield score, candidates.baskets(items, ignored)

    def _table(self) -> Scored:
        def is_id(column: Column) -> bool:
            is_name = column.is_unique and not column.is_numeric and len(column.cells) >= 20
            is_serial = column is self._free[0] and len(column.distinct) > max(0.9 * len(column.cells), 100)
            is_name = is_name or (is_serial and column.mostly(str.isdigit))
            return column.is_named_id or is_name or (column.counts_up and len(column.cells) >= 20)

        items = [each for each in self._free if not is_id(each)] or self._free
        few = sum(len(each.distinct) <= max(len(each.cells) ** 0.5, 2) for each in items)
        if items:
            score = 2 + 2.5 * few / len(items) if len(self._free) > 2 else 1
            yield score + 0.1 * min(len(items) - 3, 5), candidates.table(items, self._others(items))

    def best_first(self) -> list[Candidate]:
        reading = self._reading
        scored = [*self._long(), *self._edges()]
        if not (reading.item or reading.source or reading.target or reading.format == "long"):
            rest = [*self._lists(), *self._molecules(), *self._onehot(), *self._baskets(), *self._table()]
            scored += [] if reading.time and not reading.id else rest
        scored.sort(key=lambda each: -each[0])
        return [candidate for score, candidate in scored if score >= min(scored[0][0], 1)]
