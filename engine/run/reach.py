"""Stored graphs as a kind with hops sees them: each is its reach, made when it is read and never stored.

A reach can be far larger than its graph, so each stored page is seen as several, whose reaches fill about a page.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vatmine.errors import BudgetError
from vatmine.kinds.base import Kind
from vatmine.options.labels import text_of
from vatmine.run.resources import Resources
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.recode import Recode
from vatmine.vat.frames import NONE
from vatmine.vat.graph.reach import WORDS_A_ROW, Hops, list_reach
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts

BYTES_A_ROW = 128  # of a thread's memory, while a reach is listed, entered and searched
MOST_ROWS = 1 << 26


class ReachData(Dataset):
    def __init__(self, stored: Dataset, kind: Kind, label: int, resources: Resources) -> None:
        """`label` is the number of the empty label in the alphabet by which the records will be read."""
        assert kind.max_hops
        budget, self._stored = resources.budget, stored
        most_rows = min(budget.work // budget.threads // BYTES_A_ROW, MOST_ROWS)
        self._hops = Hops(kind.max_hops, int(kind.directed), label, most_rows)
        self._parts: list[tuple[int, slice, int]] = []  # a stored page, some of its records, and their reaches' rows
        for page in range(stored.facts.pages):
            starts = self._measure(page)
            cuts = np.flatnonzero(np.diff(starts[:-1] // max(1, budget.page // 4), prepend=-1)).tolist()
            for first, end in pairwise([*cuts, len(starts) - 1]):
                self._parts.append((page, slice(first, end), int(starts[end] - starts[first])))
            resources.pace("measuring reach", stored.first_record(page), "records")
        resources.progress.clear()
        super().__init__(stored.storage, stored.prefix, replace(stored.facts, pages=len(self._parts)))

    def _list(self, graphs: Records, rows: int) -> tuple[Records, int]:
        labels, sources, targets = np.empty((3, rows), np.int32)
        reach = Records(np.zeros(graphs.number + 1, np.int64), labels, sources=sources, targets=targets)
        work = np.empty(WORDS_A_ROW * int(np.diff(graphs.starts).max()), np.int32)
        return reach, list_reach(graphs, self._hops, work, reach)

    def _measure(self, page: int) -> I64:
        """Where each of a stored page's reaches would start."""
        reach, refused = self._list(self._stored.whole_records(page), 0)
        if refused == NONE:
            return reach.starts
        ids = self._stored.ids(page)
        name = f"id {text_of(ids.at(refused))!r}" if ids else f"record {self._stored.first_record(page) + refused + 1}"
        remedy = ", raise --memory or lower --threads" * (self._hops.most_rows < MOST_ROWS)
        raise BudgetError(
            f"{name}: with --max-hops {self._hops.most} it has over {self._hops.most_rows:,} vertices and pairs within"
            f" reach, which do not fit; lower --max-hops{remedy}"
        )

    def _places(self, page: int) -> tuple[int, I64]:
        stored_page, part, _ = self._parts[page]
        return stored_page, np.arange(part.start, part.stop)

    def records(self, page: int, recode: Recode | None = None) -> Records:
        stored_page, places = self._places(page)
        return self._list(self._stored.records(stored_page, recode).take(places), self._parts[page][2])[0]

    def whole_records(self, page: int) -> Records:
        """The graphs themselves."""
        stored_page, places = self._places(page)
        return self._stored.whole_records(stored_page).take(places)

    def classes(self, page: int) -> I32:
        stored_page, part, _ = self._parts[page]
        return self._stored.classes(stored_page)[part]

    def outcomes(self, page: int) -> I64:
        stored_page, part, _ = self._parts[page]
        return self._stored.outcomes(stored_page)[:, part]

    def first_record(self, page: int) -> int:
        stored_page, part, _ = self._parts[page]
        return self._stored.first_record(stored_page) + int(part.start)

    def ids(self, page: int) -> Texts | None:
        stored_page, places = self._places(page)
        ids = self._stored.ids(stored_page)
        return ids and ids.take(places)
