"""The most frequent patterns of a family, in memory, without a scan.

Pages are read in descending order of their highest count. So the search ends at the first page that cannot improve the
answer, and one that is cut short still knows the count above which it has missed nothing.
"""

import json
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vatmine.family.view import View
from vatmine.report.patience import UNHURRIED, Patience
from vatmine.storage.family.log import BlockLog, Header
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import Patterns, concatenate, next_batch, plain
from vatmine.vat.bulk.family.entries import finished
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.family.keys import keys_of
from vatmine.vat.jit import I64
from vatmine.vat.patterns import codes_of

MOST_WORDS = 1 << 17  # in all the codes of an answer, which therefore has fewer patterns if they are very long
_highest: WeakKeyDictionary[BlockLog, I64] = WeakKeyDictionary()  # for each page


class Head(NamedTuple):
    patterns: Patterns  # in sorted order
    floor: int  # every pattern of the view with a higher count is here; -1 if all are
    hurried: bool  # time ran out, so these may not be the first

    @property
    def sure(self) -> Patterns:
        return self.patterns.take(self.patterns.counts > self.floor)


def in_order(patterns: Patterns) -> Patterns:
    return patterns.take(order(keys_of(patterns)))


def header_of(log: BlockLog, page: int) -> Header:
    return Header.from_json(json.loads(bytes(log.storage.get(f"{log.prefix}headers/{page}"))))


def highest_counts(log: BlockLog) -> I64:
    if log not in _highest:
        _highest[log] = np.array([header.highest for _, header in log.headers()], np.int64)
    return _highest[log]


def head_of(log: BlockLog, view: View, k: int, patience: Patience = UNHURRIED) -> Head:
    """The view's first k patterns, or the best that are found before patience runs out."""
    prepare_reading()
    highest = highest_counts(log)
    held, unread = plain(codes_of([]), 0, 0), -1
    for page in np.argsort(-highest, kind="stable").tolist():
        if highest[page] < view.window.min_count or unread >= 0:
            break
        if patience.is_spent():
            unread = int(highest[page])
            break
        header = header_of(log, page)
        cursor = log.cursor(page, header) if header.meets(view.window) else None
        while cursor and not finished(cursor) and unread < 0:
            if patience.is_spent():
                unread = int(highest[page])
            elif (batch := view.passing(next_batch(cursor, view.window))).number:
                held = in_order(concatenate([held, batch]))
                if held.codes.starts[-1] > MOST_WORDS:
                    k = min(k, int(np.searchsorted(held.codes.starts, MOST_WORDS)))
                if held.number > k:  # one more than is asked for tells where the answer stops being whole
                    held = held.take(np.arange(k + 1))
                    view = view.up_to(held.take(np.array([k])))
    floor = max(unread, int(held.counts[k]) if held.number > k else -1)
    return Head(held.take(np.arange(min(k, held.number))), floor, unread >= 0)
