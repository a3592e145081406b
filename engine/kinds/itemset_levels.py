"""Apriori's compiled steps. Items are numbered as in the root's rows, and a set lists its rarest first."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.storage.search.db import SearchDB
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.frames import EXTENDS, MEMBER
from vatmine.vat.itemset.levels import count_in_tree, counter_of, join_sets
from vatmine.vat.jit import I32, I64, prepare
from vatmine.vat.patterns import Codes

STRIPE = 64  # words


class ItemsetLevels:
    def __init__(self, db: SearchDB, labels: I32, label_counts: I64, threads: int) -> None:
        prepare([join_sets, count_in_tree])
        self._db, self._threads, self._root = db, threads, db.root().released
        self._labels, self._counts = labels, label_counts[labels]  # of each item

    def first(self) -> Iterable[Codes]:
        items = np.arange(len(self._labels), dtype=np.int32)
        return [Codes(np.arange(len(items) + 1), items) for _ in self._root]

    def _pairs(self) -> Iterator[Codes]:
        """Every pair is a candidate, so the second level is first counted as a whole, with no tree."""
        (ids,), least = self._root, self._db.workspace().min_count
        while ids.first < ids.last:
            sums = self._db.count(ids, least)
            rows = sums.frequent(least)[0].reshape(-1, MEMBER)
            items, others = rows[:, EXTENDS], (rows.view(np.int64)[:, 0] >> 32).astype(np.int32)
            if len(rows):
                words = np.column_stack([items, others])[np.lexsort((-others, items))].ravel()
                yield Codes(np.arange(0, len(words) + 1, 2), words)
            ids = ids._replace(first=sums.last)

    def candidates(self, level: Iterable[Codes]) -> Iterator[Codes]:
        held = None
        for codes in itertools.chain(level, [None]):
            parts = [*([] if held is None else [held]), *([codes.words.reshape(codes.number, -1)] if codes else [])]
            sets = np.concatenate(parts)
            if sets.shape[1] == 1:
                yield from self._pairs()
                return
            firsts = np.flatnonzero(np.r_[True, (sets[1:, :-1] != sets[:-1, :-1]).any(axis=1)])
            whole = firsts[-1] if codes else len(sets)
            ends = np.repeat(np.r_[firsts[1:], len(sets)], np.diff(firsts, append=len(sets)))[:whole]
            held, size, cursor = sets[whole:], sets.shape[1], np.array([0, 1])
            while cursor[0] < len(ends):
                joined = np.empty(self._db.limits.page_words + 2 * size, np.int32)
                if words := join_sets(sets.ravel(), size, ends, cursor, joined):
                    yield Codes(np.arange(0, words + 1, size + 1), joined[:words])

    def counts(self, codes: Codes) -> I64:
        sets, items = codes.words.reshape(codes.number, -1), len(self._labels)
        if sets.shape[1] == 1:
            return self._counts[codes.words]
        width = max(1, min(STRIPE, self._db.limits.page_words // items, -(-self._db.source.records // 64)))
        parts = np.array_split(sets, min(self._threads, len(sets)))
        return self._db.count_with(self._root[0], [counter_of(part, items, width) for part in parts], self._threads)

    def patterns(self, codes: Codes, counts: I64) -> Patterns:
        return Patterns(codes._replace(words=self._labels[codes.words]), np.diff(codes.starts), counts)
