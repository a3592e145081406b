"""Sorting a view, and finding where its first k patterns end."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.view import View, sorter_for
from vatmine.options.query import BY_COUNT
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.sort import Sorter
from vatmine.vat.bulk.family.batches import Patterns, next_batch
from vatmine.vat.bulk.family.entries import finished
from vatmine.vat.bulk.family.keys import keys_of, mark_up_to, patterns_of, ranks_of
from vatmine.vat.texts import Texts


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

    def sorted(self, batches: Iterable[Patterns], parts: Parts = WHOLE) -> Iterator[Patterns]:
        with sorter_for(self.columns.run).take_part(parts, "sorted") as sorter:
            for batch in self.columns.run.resources.paced(batches, "sorting", self.columns.noun):
                sorter.add(self.keys(batch))
                parts.pause()
            yield from map(self.patterns, sorter.sorted(parts.pause))

    def _up_to(self, view: View, last: Texts) -> View:
        if self.by == BY_COUNT:
            return view.up_to(self.patterns(last))

        def test(batch: Patterns) -> np.ndarray:
            marks = np.empty(batch.number, np.uint8)
            mark_up_to(self.keys(batch), last.data, marks)
            return marks.view(bool)

        return view.testing(test)

    def _keep(self, sorter: Sorter, number: int, kept: Sorter | None) -> list[Texts]:
        """Pass the first rows on to `kept`, and return the last two of them."""
        last: list[Texts] = []
        with sorter:
            for rows in sorter.sorted():
                rows = Texts(rows.starts[: number + 1], rows.data)
                if kept:
                    kept.add(rows)
                ends = [np.frombuffer(rows.at(i), np.uint8) for i in range(max(0, rows.number - 2), rows.number)]
                last = [*last, *(Texts(np.array([0, len(row)]), row) for row in ends)][-2:]
                number -= rows.number
                if not number:
                    break
        return last

    def _boundary(self, log: BlockLog, view: View, k: int) -> list[Texts]:
        """The keys of patterns k and k + 1; none if there are not so many.

        Whenever twice enough are held, the worse half goes and the view tightens. An entry unfolds in sort order, so it
        is left at its first pattern beyond the bound, and neither a folded entry nor a tie is ever listed in full.
        """
        run, bounded, held = self.columns.run, view, 0
        with ExitStack() as stack:
            stack.callback(run.resources.progress.clear)
            sorter = stack.enter_context(sorter_for(run))
            for page, header in log.headers():
                cursor = log.cursor(page, header) if header.meets(bounded.window) else None
                while cursor and not finished(cursor):
                    run.resources.pace("ranking", page, "pages", page / log.pages)
                    batch = bounded.passing(next_batch(cursor, bounded.window))
                    sorter.add(self.keys(batch))
                    held += batch.number
                    if held > 2 * (k + 1):
                        full, sorter, held = sorter, stack.enter_context(sorter_for(run)), k + 1
                        bounded = self._up_to(view, self._keep(full, k + 1, sorter)[-1])
            return self._keep(sorter, k + 1, None) if held > k else []

    def top(self, log: BlockLog, view: View, k: int, ties: bool) -> tuple[View, bool]:
        """The view of the first k, and whether it cuts a tie."""
        view = replace(view, order=self.by)
        boundary = self._boundary(log, view, k) if log.totals.patterns > k else []
        if not boundary:
            return view, False
        score, following = (self.scores(self.patterns(row))[0] for row in boundary)
        if not ties or score != following:
            return self._up_to(view, boundary[0]), bool(score == following)
        if self.by == BY_COUNT:
            return view.counts(int(score)), False
        return view.testing(lambda batch: self.scores(batch) >= score), False
