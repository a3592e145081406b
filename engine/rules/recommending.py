"""Recommendations for many records: for each, the labels of the best rules that apply to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from vatmine.family.columns import Columns, Lead, Numbers
from vatmine.family.listing import Listing
from vatmine.family.ranking import Ranking
from vatmine.family.readable import temporary_log
from vatmine.family.summary import Summary
from vatmine.family.view import totals_of
from vatmine.options.labels import value_of
from vatmine.rules.index import RuleIndex
from vatmine.run.run import Run
from vatmine.storage.db import Holders
from vatmine.storage.family.log import BlockLog, add_totals
from vatmine.storage.forks import cached_property
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.family.batches import Patterns, concatenate
from vatmine.vat.bulk.family.codes import SEPARATOR, sides
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.family.recommend import VACANT, Offers, Slots, fill_slots
from vatmine.vat.jit import prepare
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records
from vatmine.vat.search.blocks import Totals

if TYPE_CHECKING:
    from vatmine.writers import Writer

PLACING = ("page", "place", "rank")  # stored after the rule's own columns: where the record is, and the item's rank
SLOTS_A_JOB = 1 << 15
SIZE_BITS = 32


class Recommendation(NamedTuple):
    id: Any
    rank: int
    item: Any
    antecedent: Any
    confidence: float
    lift: float


def _items(rules: Patterns) -> np.ndarray:
    return rules.codes.words[rules.codes.starts[1:] - 1]


class RecommendationColumns(Columns):
    """A row is stored as its rule and its placing."""

    noun = "recommendations"
    cells = ("antecedent",)
    spmf: Mapping[str, str] = {"confidence": "CONF", "lift": "LIFT"}

    def __init__(self, of_rules: Columns, other: Run) -> None:
        super().__init__(of_rules.run, (*of_rules.stored, *PLACING))
        self._of_rules, self._data, self.asked = of_rules, other.data, of_rules.asked
        self.leading = ("id", "rank", "item")

    @property
    def shown(self) -> list[str]:
        return list(self.types)

    def codes(self, batch: Patterns) -> Codes:
        return sides(batch.codes)[0]

    def numbers(self, batch: Patterns) -> Numbers:
        rules = batch._replace(extra=self._table(batch)[:, : -len(PLACING)].ravel())
        return {name: self._of_rules.column(rules, name) for name in ("confidence", "lift")}

    def _ids(self, pages: np.ndarray, places: np.ndarray) -> Lead:
        records, rows = np.unique(pages << SIZE_BITS | places, return_inverse=True)
        ids: list[Any] = []
        for page in np.unique(pages).tolist():
            ids += Holders(self._data, page, records[records >> SIZE_BITS == page] - (page << SIZE_BITS)).ids(value_of)
        return Lead(ids, rows, is_whole=not self._data.facts.has_ids)

    def leads(self, batch: Patterns) -> list[Lead]:
        pages, places, ranks = self._table(batch)[:, -len(PLACING) :].T
        labels, rows = np.unique(_items(batch), return_inverse=True)
        items = Lead([self.run.alphabet.values[label] for label in labels.tolist()], rows)
        return [self._ids(pages, places), Lead(list(range(ranks.max(initial=0) + 1)), ranks, is_whole=True), items]

    def rows(self, batch: Patterns) -> list[Any]:
        numbers = (column.tolist() for column in self.numbers(batch).values())
        leads = (lead.tolist() for lead in self.leads(batch))
        return list(map(Recommendation, *leads, self.patterns(self.codes(batch)), *numbers))


def _ranked_by_item(rules: Listing[Any], by: str) -> Iterator[Patterns]:
    """The rules that name one label: by the column, then count, then that label, then size and antecedent."""

    def keyed() -> Iterator[Patterns]:
        for batch in rules.view.scan(rules.log):
            batch = batch.take(batch.codes.words[batch.codes.starts[1:] - 2] == SEPARATOR)
            yield batch._replace(sizes=_items(batch).astype(np.int64) << SIZE_BITS | batch.sizes)

    for batch in Ranking(rules.columns, by).sorted(batch for batch in keyed() if batch.number):
        yield batch._replace(sizes=batch.sizes & (1 << SIZE_BITS) - 1)


class Recommendations(Listing[Recommendation]):
    """In the order of the records, and then by rank. They are stored only if they are queried."""

    def __init__(self, rules: Listing[Any], other: Run, k: int, by: str) -> None:
        super().__init__(RecommendationColumns(rules.columns, other), None)
        self._rules, self._other, self._all = rules, other, self.view
        prepare_reading()
        prepare([fill_slots])
        self._index = RuleIndex(rules.run, _ranked_by_item(rules, by))
        self._k = max(1, min(k, len(rules.run.alphabet)))

    def _jobs(self) -> Iterator[tuple[int, int, Records]]:
        """Some records, after their page and their first place in it."""
        source, step = self._other.db.source(), max(1, SLOTS_A_JOB // self._k)
        done = 0
        for page in source.pages:
            records = source.read(page)
            for first in range(0, records.number, step):
                self.run.resources.pace("recommending", done + first, "records", (done + first) / source.records)
                yield page, first, records.take(np.arange(first, min(first + step, records.number)))
            done += records.number

    def _best_for(self, job: tuple[int, int, Records]) -> Patterns:
        """No rule of a later part can displace one of an earlier part, so each part's winners are final."""
        (page, first_place, records), k = job, self._k
        slots = Slots(k, np.full(records.number * k, VACANT), np.zeros(records.number * k, np.int32))
        winners, filled, first = [], [], 0
        for part in self._index.parts():
            offers = Offers(first, part.starts, part.members, part.last_labels)
            for hits in self._other.db.matcher.hits(part.antecedents, records):
                fill_slots(offers, *hits, records, self.run.kind.is_set, slots)
            filled.append(np.flatnonzero((slots.rules >= first) & (slots.rules != VACANT)))
            winners.append(part.rules.take(slots.rules[filled[-1]] - first))
            first += part.rules.number
        if not winners:
            return self.columns.blank
        rules, taken = concatenate(winners), np.concatenate(filled)
        if not rules.number:
            return rules
        placing = [np.full(len(taken), page), first_place + taken // k, 1 + taken % k]
        return rules._replace(extra=np.column_stack([rules.table, *placing]).ravel()).take(np.argsort(taken))

    def _made(self) -> Iterator[Patterns]:
        totals = Totals()
        try:
            for batch in in_order(self._best_for, self._jobs(), self.run.budget.threads, self._other.db.matcher.stop):
                if batch.number:
                    add_totals(totals, totals_of(batch))
                    yield batch
        finally:
            self.run.resources.progress.clear()
        if self.view is self._all:
            self._totals = totals

    @cached_property
    def _stored(self) -> BlockLog:
        log = temporary_log(self.run, False, self.columns.stored)
        for batch in self._made():
            log.add(batch)
        return log

    @property
    def log(self) -> BlockLog:
        return self._log or self._stored

    @property
    def _records(self) -> int:
        return self._other.records

    @property
    def summary(self) -> Summary:
        summary = Summary.of(self.run, self.totals, self._rules.cut_tie, self._rules.tests)
        return replace(summary, records=self._records, rules=self._index.rules, recommendations=self.total)

    def feed(self, writer: "Writer") -> None:
        if self.view is self._all and not writer.most_rows:
            writer.write_in_order(self._made(), 1)
        else:
            writer.check_room(self.total)
            writer.write_in_order(self.batches(), 1)

    def _shown_rows(self, rows: int) -> Self:
        return self.head(rows)

    def headline(self) -> str:
        return f"{self.counted()} for {self._records:,} records, from {self._index.rules:,} rules"

    def caveats(self) -> Iterator[str]:
        return self._rules.caveats()

    def advice(self) -> str:
        if not self._rules:
            return self._rules.advice()
        return "no rule applies to these records; check how they are read, or lower the threshold"
