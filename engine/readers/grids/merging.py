"""Merge sorted runs of pieces a step at a time, with no comparing of single pieces.

The next page to read is that of the run whose last key so far is least, as all that sorts before that key is then at
hand. So much is cut from each run to make a step, which is small enough to be sorted in the cache. Of equal keys, those
of an earlier run come first.
"""

import heapq
from collections.abc import Iterator
from typing import Any

from vatmine.readers.grids.pieces import Key, Pieces


def steps(runs: list[Iterator[Pieces]], weight: int) -> Iterator[list[Pieces]]:
    """Parts of the runs, in the order of the runs, of about this weight. All of a step sorts before all of the next."""
    at_hand: dict[int, list[Pieces]] = {}
    ends: list[tuple[Any, int]] = []  # a heap of each unfinished run's last key so far

    def read(run: int) -> None:
        if page := next(runs[run], None):
            at_hand.setdefault(run, []).append(page)
            heapq.heappush(ends, (page.key(page.number - 1), run))

    for run in range(len(runs)):
        read(run)
    ready = 0
    while ends:
        key, run = heapq.heappop(ends)
        ready += at_hand[run][-1].weight if run in at_hand else 0
        if ready >= weight // 2 or not ends:
            yield from _divided(_cut(at_hand, key, run), weight)
            ready = 0
        read(run)


def _cut(at_hand: dict[int, list[Pieces]], key: Key, run: int) -> list[Pieces]:
    """Take from the parts of each run all that sorts no later than this key of this run."""
    taken = []
    for number in sorted(at_hand):
        *earlier, last = at_hand.pop(number)
        taken += earlier
        count = last.place_of(key, after=number <= run)
        if count == last.number:
            taken.append(last)
        elif count:
            ready, rest = last.split(count)
            taken.append(ready)
            at_hand[number] = [rest]
        else:
            at_hand[number] = [last]
    return taken


def _divided(parts: list[Pieces], weight: int) -> Iterator[list[Pieces]]:
    """A page of every run may be ready at once. Such a step is divided at the median of its parts' middle keys."""
    if len(parts) < 3 or sum(part.weight for part in parts) <= 3 * weight // 2:
        if parts:
            yield parts
        return
    middles: list[tuple[Any, int]] = [(part.key(part.number // 2), number) for number, part in enumerate(parts)]
    key, middle = sorted(middles)[len(parts) // 2 - 1]
    rest = {number: [part] for number, part in enumerate(parts)}
    yield from _divided(_cut(rest, key, middle), weight)
    yield from _divided([rest[number][0] for number in sorted(rest)], weight)
