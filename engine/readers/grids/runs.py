"""The external sort of pieces by id. It is stable: the pieces of one id stay in the order in which they came.

Pieces gather until they fill a run, which another thread sorts and writes as pages while the next one fills. The runs
are then merged, in as many passes as it takes. Pages are deleted soon after they are read.

A checkpoint makes a run of what is in memory. In a merge it is made between two ids, and holds the last that is done.
"""

import bisect
import functools
import itertools
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Self

from vatmine.buffer.budget import MB
from vatmine.errors import StorageError
from vatmine.readers.grids import merging
from vatmine.readers.grids.ids import IdKeys
from vatmine.readers.grids.pieces import Key, Pieces, from_page, in_order, join, to_page
from vatmine.readers.source import Job
from vatmine.storage import threads
from vatmine.storage.base import Bytes
from vatmine.vat.bulk.parse.pieces import ITEM
from vatmine.vat.texts import Texts

LARGEST_RUN = 48 * MB  # a larger one would leave the processor's cache, and be long in heeding a signal
PAGES_A_RUN = 48
SMALLEST_PAGE = 256
SPELLED_KEY = 30  # the most bytes that a number takes as a key of text
DELETED_AT_ONCE = 32


@dataclass
class _Run:
    name: str
    pages: int = 0
    widest: int = 0  # the bytes of its largest page, once that is read
    most_numbers: int = 0  # the most ids of a page that are numbers
    first: int = 0  # page that is still needed
    after: int | str | None = None  # the last key that an earlier checkpoint had merged, in hexadecimal if it is text
    ends: list[Key] = field(default_factory=list)  # the last key of each page from `first` on that is read

    def pass_key(self, key: Key) -> list[str]:
        """Gives the pages that hold nothing after it."""
        first, count = self.first, bisect.bisect_right(self.ends, key)
        self.first, self.ends = first + count, self.ends[count:]
        self.after = key.hex() if isinstance(key, bytes) else key
        return list(map(self.page_name, range(first, self.first)))

    def page_name(self, page: int) -> str:
        return f"{self.name}/{page}"


class PieceSorter:
    """`add` pieces, then read `sorted` once. Pages go to the job's scratch store only if they outgrow `memory`."""

    def __init__(self, keys: IdKeys, job: Job, memory: int) -> None:
        self._keys, self._job, self._scratch = keys, job, functools.cache(job.parts.scratch(job.scratch))
        self._run_weight = min(memory * 3 // 5, LARGEST_RUN)
        self._page_weight = max(self._run_weight // PAGES_A_RUN, SMALLEST_PAGE)
        self._step_weight = max(min(memory // 8, 3 * job.budget.page), self._page_weight)
        self._merge_room = min(memory * 2 // 5, 4 * LARGEST_RUN)  # for a page of each run; at times two are held
        self._spare = memory - 2 * self._run_weight - self._merge_room  # for pages that stay in memory
        self._names = (f"group/{token}/{i}" for token in [os.urandom(8).hex()] for i in itertools.count())
        self._kept: dict[str, Bytes] = {}
        self._stored: set[str] = set()
        self._used: list[str] = []  # of those, the ones that were read
        self._runs: list[_Run] = []
        self._held: list[Pieces] = []
        self._weight = self._items = self._done = 0
        self._pool = ThreadPoolExecutor(1)
        self._writing: Future[_Run] | None = None
        self._merged = self._passing = 0  # in a pass: the runs that it has made, and how many go into the last of those
        job.parts.attributes("pieces", self, "_items", "_done", "_merged", "_passing")
        self._runs = [_Run(**run) for run in job.parts.resumed("runs", self._state) or ()]
        if job.parts.keeps:
            self._spare = min(self._spare, LARGEST_RUN)

    def _state(self) -> list[dict[str, Any]]:
        self._end_run()
        self._wait()
        for name in list(self._kept):
            self._scratch().put(name, self._kept.pop(name))
        self._spare = 0
        return [vars(run) | {"ends": []} for run in self._runs]

    def _pass_key(self, runs: list[_Run], key: Key) -> None:
        for run in runs:
            passed = run.pass_key(key)
            self._scratch().delete([name for name in passed if self._kept.pop(name, None) is None])

    def pause_after(self, key: Key) -> None:
        """The caller has dealt with all the sorted pieces up to the last with this key."""
        if self._runs and self._job.parts.is_due:
            self._pass_key(self._runs, key)
            self._job.parts.keep()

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

    def sorted(self, is_slowly_read: bool = False) -> Iterator[Pieces]:
        """All the pieces, in parts that are not empty. Few are sorted in memory, where `pause_after` keeps nothing,
        unless they are slowly read.
        """
        if self._runs or self._writing or (is_slowly_read and self._held and self._job.parts.keeps):
            self._end_run()
            self._wait()
            while self._merged or len(self._runs) > self._fan_in(self._runs):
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
            if self._stored:
                self._scratch().delete(self._stored)
        except StorageError:
            if not failure:  # which a second failure must not hide
                raise

    def _watched(self, parts: Iterable[Pieces], phase: str) -> Iterator[Pieces]:
        for part in parts:
            self._done += len(part.labels)
            self._job.watch(phase, self._done, "items", self._done / max(self._items, 1))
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

    def _write(self, parts: Iterable[Pieces], run: _Run | None = None) -> _Run:
        run = run or _Run(next(self._names))
        for part in parts:
            name, page = run.page_name(run.pages), to_page(part)
            run.pages += 1
            offsets = sum(column.starts.nbytes for column in part if isinstance(column, Texts))
            run.widest = max(run.widest, len(page) + offsets)
            run.most_numbers = max(run.most_numbers, 0 if isinstance(part.ids, Texts) else part.number)
            if len(page) <= self._spare:
                self._spare -= len(page)
                self._kept[name] = page
            else:
                self._stored.add(name)
                self._scratch().put(name, page)
        return run

    def _read(self, run: _Run) -> Iterator[Pieces]:
        if self._job.parts.keeps:
            yield from self._read_again(run)
            return
        for name in map(run.page_name, range(run.pages)):
            if name in self._kept:
                page = self._kept.pop(name)
            else:
                page = self._scratch().get(name)
                self._used.append(name)
            if len(self._used) >= DELETED_AT_ONCE:
                self._scratch().delete(self._used)
                self._stored.difference_update(self._used)
                self._used = []
            yield self._current(from_page(page))

    def _read_again(self, run: _Run) -> Iterator[Pieces]:
        """What is left of a run, whose pages stay until a checkpoint has passed them."""
        after = bytes.fromhex(run.after) if isinstance(run.after, str) else run.after
        for name in map(run.page_name, range(run.first, run.pages)):
            pieces = self._current(from_page(self._kept[name] if name in self._kept else self._scratch().get(name)))
            run.ends.append(pieces.key(pieces.number - 1))
            if after is not None:
                pieces = pieces.split(pieces.place_of(after, after=True))[1]
            if pieces.number:
                after = None
                yield pieces

    def _fan_in(self, runs: list[_Run]) -> int:
        """How many of the first runs can be merged at once."""
        growth = SPELLED_KEY if self._keys.are_text else 0
        totals = itertools.accumulate(run.widest + growth * run.most_numbers for run in runs)
        return max(sum(total <= self._merge_room for total in totals), 2)

    def _merge_pass(self) -> None:
        """Merge neighbouring runs, but no more of them than leaves one last merge."""
        runs = self._runs
        if not self._merged:
            self._done = 0
        while self._passing or (len(runs) - self._merged > 1 and len(runs) > self._fan_in(runs)):
            if not self._passing:
                rest = runs[self._merged :]
                self._passing = min(self._fan_in(rest), len(runs) - self._fan_in(runs) + 1)
                runs.insert(self._merged, _Run(next(self._names)))
                self._merged += 1
            group = slice(self._merged, self._merged + self._passing)
            self._merge_into(runs[self._merged - 1], runs[group])
            del runs[group]
            self._passing = 0
        self._merged = self._done = 0

    def _merge_into(self, merged: _Run, runs: list[_Run]) -> None:
        parts = self._job.parts
        for pieces in self._watched(self._merge(runs, self._page_weight), "sorting"):
            if parts.is_due and (count := pieces.place_of(pieces.key(pieces.number - 1), after=False)):
                whole, pieces = pieces.split(count)
                self._write([join([whole])], merged)
                self._pass_key(runs, whole.key(count - 1))
                parts.keep()
                pieces = join([pieces])
            self._write([pieces], merged)
        if parts.keeps:
            self._pass_key(runs, max(key for run in runs for key in run.ends))

    def _merge(self, runs: list[_Run], weight: int) -> Iterator[Pieces]:
        def sort(step: list[Pieces]) -> list[Pieces]:
            return list(in_order(step, weight))

        steps = merging.steps(list(map(self._read, runs)), self._step_weight)
        if self._job.budget.threads == 1:
            return itertools.chain.from_iterable(map(sort, steps))
        return itertools.chain.from_iterable(threads.in_order(sort, steps, self._job.budget.threads - 1))
