"""`--colossal`: fuse patterns on the records, or a sample if they are many, then close and count them on all."""

import numpy as np

from vatmine.run.run import Run
from vatmine.search.checkpoints import Checkpointer
from vatmine.search.plan import Plan
from vatmine.storage.family.log import Patterns, block_of
from vatmine.vat.itemset.fusion import fuse, ones
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import DROPPED
from vatmine.vat.search.workspace import Goal

SPARE = 4  # candidates for each pattern asked for, as some merge or turn out rare on all the records
MOST_WORDS = 1024  # of records' bits for one label; more would only slow the fusion
MOST_ROWS = 1_500_000


def _colossal(run: Run) -> Patterns:
    query, labels, required = run.query, len(run.alphabet), run.required
    wanted = query.colossal or 0
    # The sample depends on the data alone, so that the answer does not change with the budget.
    words = max(1, min(MOST_WORDS, (1 << 20) // (labels + 5 * SPARE * wanted)))
    share = min(1.0, 64 * words / run.records, MOST_ROWS / max(1, run.data.facts.rows))
    sizes = range(query.min_size, run.max_size + 1)
    candidates = []
    if labels and DROPPED not in required:
        items = run.db.sampled_bitmap(share, query.seed)
        within, least = np.bitwise_and.reduce(items[required]), max(1, int(run.min_count * share))
        candidates = fuse(items, within, least, sizes, SPARE * wanted, query.seed)
    counts = np.zeros(len(candidates), np.int64)
    closures = [np.arange(labels)] * len(candidates)
    for items in run.db.bitmaps(64 * words):
        for i, candidate in enumerate(candidates):
            held = np.bitwise_and.reduce(items[candidate])
            counts[i] += ones(held)
            closures[i] = closures[i][ones(items[closures[i]] & held) == ones(held)]
    found = {tuple(closure.tolist()): count for closure, count in zip(closures, counts.tolist(), strict=True)}
    codes = [code for code, count in found.items() if count >= run.min_count and len(code) in sizes]
    codes = sorted(codes, key=lambda code: (-len(code), -found[code], code))[:wanted]
    return Patterns(
        codes_of(codes), np.array(list(map(len, codes)), np.int64), np.array([found[c] for c in codes], np.int64)
    )


def fuse_patterns(plan: Plan, goal: Goal, results: Checkpointer) -> None:
    results.accept([block_of(_colossal(plan.run))])
