"""Sorting a view, and finding where its first k patterns end."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.scan import Scan
from vatmine.family.view import View, sorter_for
from vatmine.options.query import BY_COUNT
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.sort import Sorter
from vatmine.vat.bulk.family.batches import Patterns, next_batch
from vatmine.vat.bulk.family.entries import Cursor, finished
from vatmine.vat.bulk.family.keys import keys_of, mark_up_to, patterns_of, ranks_of
from vatmine.vat.texts import Texts, texts_of


@dataclass(frozen=True)
class Ranking:
    """The column `by`, best first; then count, descending; then size and code."""

    columns: Columns
    by: str

    def scores(self, batch: Patterns) -> np.ndarray:
        return batch.counts if self.by == BY_COUNT else self.columns.scores(batch, self.by)

    def keys(self, batch: Patterns) -> Texts:
        return keys_of(batch) if self.by == BY_COUNT else keys_of(batch, ranks=ranks_of(self.scores(batch)))

    def patterns(self, rows: Texts) -> Patterns:
        return patterns_of(rows, len(self.columns.stored), ranked=self.by != BY_COUNT)

    def sorted(
        self, batches: Iterable[Patterns], parts: Parts = WHOLE, name: str = "sorted"
    ) -> Generator[Patterns, None, None]:
        with sorter_for(self.columns.run).take_part(parts, name) as sorter:
            for batch in self.columns.run.resources.paced(batches, "sorting", self.columns.noun):
                sorter.add(self.keys(batch))
                parts.pause()
            yield from map(self.patterns, sorter.sorted(parts.pause))

    def up_to(self, view: View, last: Texts) -> View:
        if self.by == BY_COUNT:
            return view.up_to(self.patterns(last))

        def test(batch: Patterns) -> np.ndarray:
            marks = np.empty(batch.number, np.uint8)
            mark_up_to(self.keys(batch), last.data, marks)
            return marks.view(bool)

        return view.testing(test)

    def top(self, log: BlockLog, view: View, k: int, ties: bool, parts: Parts, name: str) -> tuple[View, bool]:
        """The view of the first k, and whether it cuts a tie."""
        view = replace(view, order=self.by)
        boundary = _Boundary(self, log, view, k, parts, name).find() if log.totals.patterns > k else []
        if not boundary:
            return view, False
        score, following = (self.scores(self.patterns(row))[0] for row in boundary)
        if not ties or score != following:
            return self.up_to(view, boundary[0]), bool(score == following)
        if self.by == BY_COUNT:
            return view.counts(int(score)), False
        return view.testing(lambda batch: self.scores(batch) >= score), False


def _key_of(hexadecimal: str) -> Texts:
    return texts_of([bytes.fromhex(hexadecimal)])


class _Boundary:
    """The search for patterns k and k + 1.

    Whenever twice enough are held, a *cut* passes the better half to the next sorter, and the view tightens. An entry
    unfolds in sort order, so it is left at its first pattern beyond the bound, and neither a folded entry nor a tie is
    ever listed in full.
    """

    def __init__(self, ranking: Ranking, log: BlockLog, view: View, k: int, parts: Parts, name: str) -> None:
        self._ranking, self._log, self._view, self._enough = ranking, log, view, k + 1
        self._run, self._parts, self._name = ranking.columns.run, parts, name
        self._cuts = self._held = 0
        self._left = 0  # rows that the cut under way has yet to pass on
        self._last: list[str] = []  # the last two keys that a cut has passed on
        parts.attributes(name, self, "_cuts", "_held", "_left", "_last")
        self._scan = Scan(log, view, parts, f"{name} rows")
        self._sorters = ExitStack()
        self._sorter = self._new_sorter()

    def _new_sorter(self, later: int = 0) -> Sorter:
        sorter = sorter_for(self._run).take_part(self._parts, f"{self._name} sorter {(self._cuts + later) % 2}")
        return self._sorters.enter_context(sorter)

    def _tighten(self) -> None:
        self._scan.view = self._ranking.up_to(self._view, _key_of(self._last[-1]))

    def _cut(self) -> None:
        self._left = self._left or self._enough
        following, is_last = self._new_sorter(later=1), self._scan.is_done
        with self._sorter as full:
            for rows in full.sorted(self._parts.pause):
                rows = Texts(rows.starts[: self._left + 1], rows.data)
                if not is_last:
                    following.add(rows)
                ends = [rows.at(i).hex() for i in range(max(0, rows.number - 2), rows.number)]
                self._last = [*self._last, *ends][-2:]
                self._left -= rows.number
                if not self._left:
                    break
                self._run.resources.pace("ranking", self._enough - self._left, self._ranking.columns.noun)
                self._parts.pause()
        self._sorter, self._cuts = following, self._cuts + 1
        self._held = 0 if is_last else self._enough
        self._tighten()

    def _read(self, page: int, cursor: Cursor) -> None:
        while not finished(cursor):
            self._run.resources.pace("ranking", page, "pages", page / self._log.pages)
            view = self._scan.view
            batch = view.passing(next_batch(cursor, view.window))
            self._sorter.add(self._ranking.keys(batch))
            self._held += batch.number
            if self._held > 2 * self._enough:
                self._cut()
            self._parts.pause()

    def find(self) -> list[Texts]:
        """Their keys; none if there are not so many."""
        with self._sorters:
            self._sorters.callback(self._run.resources.progress.clear)
            if self._left:
                self._cut()
            elif self._last:
                self._tighten()
            for page, cursor in self._scan.cursors():
                self._read(page, cursor)
            if self._held >= self._enough:
                self._cut()
        return list(map(_key_of, self._last))
