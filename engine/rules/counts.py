"""The counts of a rule's parts: from a table of the family in memory, and else from its index or the records."""

import numpy as np

from vatmine.family.patterns import PatternListing
from vatmine.vat.bulk.family.codes import take_codes
from vatmine.vat.bulk.family.rules import UNKNOWN, fill_table, look_up, table_for
from vatmine.vat.jit import I64, prepare
from vatmine.vat.patterns import Codes

SMALL_TABLE = 1 << 24  # bytes
FEW_ROWS = 1 << 20  # in data this small, counting an itemset is quicker than looking it up on disk


class ItemsetCounts:
    """`known` holds as much of the run's family as fits, smallest itemsets first. Safe on threads."""

    def __init__(self, family: PatternListing, are_few_needed: bool = False) -> None:
        prepare([fill_table, look_up])
        run, counter = family.run, family.counter
        log, room = counter.log or family.log, min(run.budget.work // 2, SMALL_TABLE if are_few_needed else 1 << 32)
        itemsets = labels = largest = 0
        for size, number in sorted(log.totals.by_size.items()):
            if 20 * (itemsets + number) + 4 * (labels + size * number) > room:
                break
            itemsets, labels, largest = itemsets + number, labels + size * number, size
        spills = itemsets < log.totals.patterns and not are_few_needed and run.data.facts.rows > FEW_ROWS
        self.uses_index = spills and counter.index is not None  # which is quick only if itemsets come in order of code
        self._others = counter if self.uses_index else run.db
        self.known = table_for(itemsets, labels)
        batches = log.batches(log.window._replace(max_size=largest))
        for batch in run.resources.paced(batches, "making rules", "counts at hand", itemsets):
            fill_table(self.known, batch.codes, batch.counts)

    def fetch(self, codes: Codes) -> I64:
        """For those that `known` lacks."""
        return self._others.counts(codes, threads=1)

    def of(self, codes: Codes) -> I64:
        counts = np.empty(codes.number, np.int64)
        look_up(self.known, codes, counts)
        if len(lacking := np.flatnonzero(counts == UNKNOWN)):
            counts[lacking] = self.fetch(take_codes(codes, lacking))
        return counts
