"""The external sort of pieces by id. It is stable: the pieces of one id stay in the order in which they came.

Pieces gather until they fill a run, which another thread sorts and writes as pages while the next one fills. Runs are
merged a step at a time, with no comparing of single pieces: pages are read in the order of their first keys, so all
that lies before the first key of the next page is at hand. That much is cut from each run, and sorted in the cache.
"""

import functools
import heapq
import itertools
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import StorageError
from vatmine.readers.grids.ids import IdKeys
from vatmine.readers.grids.pieces import Key, Pieces, from_page, in_order, to_page
from vatmine.readers.source import Job
from vatmine.storage import threads
from vatmine.storage.base import Bytes
from vatmine.vat.bulk.parse.pieces import ITEM
from vatmine.vat.texts import Texts

LARGEST_RUN = 48 * MB  # a larger one would leave the processor's cache, and be long in heeding a signal
PAGES_A_RUN = 48
SMALLEST_PAGE = 256


class _Page(NamedTuple):
    name: str
    first: Key
    size: int  # once it is read
    weight: int


Run = list[_Page]


class PieceSorter:
    """`add` pieces, then read `sorted` once. Pages go to the job's scratch store only if they outgrow `memory`."""

    def __init__(self, keys: IdKeys, job: Job, memory: int) -> None:
        self._keys, self._job, self._scratch = keys, job, functools.cache(job.scratch)
        self._run_weight = min(memory * 3 // 5, LARGEST_RUN)
        self._page_weight = max(self._run_weight // PAGES_A_RUN, SMALLEST_PAGE)
        self._step_weight = max(min(memory // 8, 3 * job.budget.page), self._page_weight)
        self._merge_room = min(memory * 2 // 5, 4 * LARGEST_RUN)  # for a page of each run; at times two are held
        self._spare = memory - 2 * self._run_weight - self._merge_room  # for pages that stay in memory
        self._names = (f"group/{token}/{i}" for token in [os.urandom(8).hex()] for i in itertools.count())
        self._kept: dict[str, Bytes] = {}
        self._stored: set[str] = set()
        self._runs: list[Run] = []
        self._held: list[Pieces] = []
        self._weight = self._items = 0
        self._pool = ThreadPoolExecutor(1)
        self._writing: Future[Run] | None = None

    @property
    def longest_piece(self) -> int:
        """The items from which a piece should end, so that pages stay near their size."""
        return self._page_weight // (8 * ITEM)

    def add(self, pieces: Pieces) -> None:
        self._held.append(pieces)
        self._weight += pieces.weight
        self._items += len(pieces.labels)
        if self._weight >= self._run_weight:
            self._end_run()

    def sorted(self) -> Iterator[Pieces]:
        """All the pieces, in parts that are not empty."""
        if self._runs or self._writing:
            self._end_run()
            self._wait()
            while len(self._runs) > self._fan_in(self._runs):
                self._merge_pass()
            parts = self._merge(self._runs, 2 * self._step_weight)
        else:
            parts = in_order(self._take_held(), self._step_weight) if self._held else iter(())
        return self._watched(parts, "grouping")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._pool.shutdown()
        try:
            self._delete(list(self._stored))
        except StorageError:
            if not failure:  # which a second failure must not hide
                raise

    def _watched(self, parts: Iterable[Pieces], phase: str) -> Iterator[Pieces]:
        done = 0
        for part in parts:
            done += len(part.labels)
            self._job.watch(phase, done, "items", done / max(self._items, 1))
            yield part

    def _current(self, pieces: Pieces) -> Pieces:
        return pieces._replace(ids=self._keys.current(pieces.ids)) if self._keys.are_text else pieces

    def _take_held(self) -> list[Pieces]:
        held, self._held, self._weight = self._held, [], 0
        return list(map(self._current, held))

    def _wait(self) -> None:
        if self._writing:
            self._runs.append(self._writing.result())
            self._writing = None

    def _end_run(self) -> None:
        self._wait()
        if not self._held:
            return
        pages = in_order(self._take_held(), self._page_weight)
        if self._job.budget.threads > 1:
            self._writing = self._pool.submit(self._write, pages)
        else:
            self._runs.append(self._write(pages))

    def _write(self, parts: Iterable[Pieces]) -> Run:
        run = []
        for part in parts:
            name, page = next(self._names), to_page(part)
            offsets = sum(column.starts.nbytes for column in part if isinstance(column, Texts))
            run.append(_Page(name, part.key(0), len(page) + offsets, part.weight))
            if len(page) <= self._spare:
                self._spare -= len(page)
                self._kept[name] = page
            else:
                self._stored.add(name)
                self._scratch().put(name, page)
        return run

    def _read(self, page: _Page) -> Pieces:
        stored = self._kept.pop(page.name) if page.name in self._kept else self._scratch().get(page.name)
        return self._current(from_page(stored))

    def _delete(self, names: list[str]) -> None:
        if stored := self._stored.intersection(names):
            self._scratch().delete(stored)
            self._stored -= stored

    def _size(self, page: _Page) -> int:
        """What it takes once it is read. Keys that were numbers take more as text."""
        is_outdated = self._keys.are_text and isinstance(page.first, int)
        return page.size + 2 * page.weight * is_outdated

    def _fan_in(self, runs: list[Run]) -> int:
        """How many of the first runs can be merged at once."""
        totals = itertools.accumulate(max(map(self._size, run)) for run in runs)
        return max(sum(1 for _ in itertools.takewhile(lambda total: total <= self._merge_room, totals)), 2)

    def _merge_pass(self) -> None:
        """Merge neighbouring runs, but no more of them than leaves one last merge."""
        merged: list[Run] = []
        rest = self._runs
        while len(rest) > 1 and (excess := len(merged + rest) - self._fan_in(merged + rest)) > 0:
            count = min(self._fan_in(rest), excess + 1)
            merged.append(self._write(self._watched(self._merge(rest[:count], self._page_weight), "sorting")))
            rest = rest[count:]
        self._runs = merged + rest

    def _merge(self, runs: list[Run], weight: int) -> Iterator[Pieces]:
        def sort(step: list[Pieces]) -> list[Pieces]:
            return list(in_order(step, weight))

        steps = self._steps(runs)
        helpers = self._job.budget.threads - 1
        return itertools.chain.from_iterable(threads.in_order(sort, steps, helpers) if helpers else map(sort, steps))

    def _first_key(self, page: _Page) -> Any:
        if isinstance(page.first, bytes):
            return page.first
        keys = self._keys.current(np.array([page.first]))
        return keys.at(0) if isinstance(keys, Texts) else page.first

    def _steps(self, runs: list[Run]) -> Iterator[list[Pieces]]:
        """Parts of the runs, in the order of the runs. All of a step sorts before all of the next."""

        def listed(number: int) -> Iterator[tuple[Any, int, _Page]]:
            return ((self._first_key(page), number, page) for page in runs[number])

        at_hand: dict[int, list[Pieces]] = {}
        names: list[str] = []
        weight = 0  # of the parts at hand that no unread page follows directly
        for key, number, page in heapq.merge(*map(listed, range(len(runs)))):
            if weight >= self._step_weight // 2:
                self._delete(names)
                names, weight = [], 0
                yield from _light_steps(_cut(at_hand, key, number), self._step_weight)
            parts = at_hand.setdefault(number, [])
            weight += parts[-1].weight if parts else 0
            weight += page.weight if page is runs[number][-1] else 0
            parts.append(self._read(page))
            names.append(page.name)
        self._delete(names)
        yield from _light_steps([part for number in sorted(at_hand) for part in at_hand[number]], self._step_weight)


def _cut(at_hand: dict[int, list[Pieces]], key: Key, run: int) -> list[Pieces]:
    """Take from the parts of each run all that sorts before a page of this run that starts with this key."""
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


def _light_steps(parts: list[Pieces], weight: int) -> Iterator[list[Pieces]]:
    """A page of every run may be ready at once. Such a step is divided at the median of its parts' middle keys."""
    if len(parts) < 3 or sum(part.weight for part in parts) <= 3 * weight // 2:
        yield from [parts] if parts else []
        return
    middles: list[tuple[Any, int]] = [(part.key(part.number // 2), number) for number, part in enumerate(parts)]
    key, middle = sorted(middles)[len(parts) // 2 - 1]
    rest = {number: [part] for number, part in enumerate(parts)}
    yield from _light_steps(_cut(rest, key, middle), weight)
    yield from _light_steps([rest[number][0] for number in sorted(rest)], weight)
