"""The rows that a report holds of one table, and how far down each order it has no gaps.

One pass keeps the first rows in the table's own order, the best by each other column, and those of each common label.
"""

import math
from typing import Any

import numpy as np

from vatmine.options.labels import text_of
from vatmine.options.query import BY_COUNT
from vatmine.report import sources
from vatmine.report.best import BestByLabel, BestRows
from vatmine.report.choice import Choice, Chosen
from vatmine.report.rows import RowMaker, codes_in, sortable
from vatmine.report.search import LabelFinder
from vatmine.report.tables import Table
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import Patterns, concatenate

A_COLUMN, LABELS, A_LABEL = 100, 100, 10  # at the usual limit or above; fewer at a lower one
USUAL_LIMIT = 1000
FOR_LABELS = (BY_COUNT, "confidence", "lift")  # and the table's own order


class HeldRows:
    def __init__(self, table: Table, finder: LabelFinder, limit: int) -> None:
        self._table, run, share = table, table.columns.run, min(1, limit / USUAL_LIMIT)
        self._rankings = {name: table.ranking(name) for name in [*sortable(table.columns), table.order]}
        rankings, own = {each.by: each for each in self._rankings.values()}, table.ranking(None).by
        others = min(limit, max(A_LABEL, math.ceil(A_COLUMN * share)))
        self._best = {by: BestRows(each, limit if by == own else others) for by, each in rankings.items()}
        common = np.argsort(-run.alphabet.counts, kind="stable")[: math.ceil(LABELS * share)].tolist()
        self._by_label = [
            BestByLabel(each, min(limit, A_LABEL), common) for by, each in rankings.items() if by in (*FOR_LABELS, own)
        ]
        self.total = 0
        self.floor = table.pour(Chosen(Choice(), finder), sources.FOR_REPORT, self._add, lambda: None)
        pools = [*self._best.values(), *(pool for each in self._by_label for pool in each.of_label.values())]
        parts = [pool.rows for pool in pools]
        for label, pool in self._by_label[0].of_label.items():
            if self.floor >= 0 and not pool.is_cut:  # its rows lie below the part of the family that was passed over
                chosen = Chosen(Choice(text_of(run.alphabet.spelled[label]), by=BY_COUNT), finder)
                parts.append(table.first(chosen, min(limit, A_LABEL), sources.FOR_A_LABEL, lambda: None).rows)
        rows = concatenate(parts)
        rows = rows.take(np.array([*{code: i for i, code in enumerate(codes_in(rows))}.values()], np.int64))
        self.rows = rows.take(order(rankings[own].keys(rows))) if rows.number else rows

    def _add(self, batch: Patterns) -> None:
        self.total += batch.number
        for best in self._best.values():
            best.add(batch)
        for each in self._by_label:
            each.add(batch)

    def answer(self, maker: RowMaker) -> dict[str, Any]:
        """`orders` has the rows' places by each column. `sure` says how many of the first have no gap among them, and
        `sure_by_label` how many have no gap among those with a label; -1 is all."""
        rows, codes = self.rows, codes_in(self.rows)
        orders: dict[str, list[int]] = {
            by: order(best.ranking.keys(rows)).tolist() if codes else [] for by, best in self._best.items()
        }
        places = {by: {codes[row]: place for place, row in enumerate(ordered)} for by, ordered in orders.items()}

        def sure(pool: BestRows) -> int:
            is_whole = not pool.is_cut or (self.floor < 0 and rows.number == self.total)
            return -1 if is_whole else places[pool.ranking.by][codes_in(pool.rows)[-1]] + 1

        by_label = [
            (maker.artist.label(label), each.ranking.by, sure(pool))
            for each in self._by_label
            for label, pool in each.of_label.items()
        ]
        return maker.table(self._table, rows) | {
            "orders": orders,
            "sure": {by: sure(best) for by, best in self._best.items()},
            "sure_by_label": by_label,
            "floor": self.floor,
        }
