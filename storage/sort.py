"""The external sort. Rows are byte strings, ordered as Python orders `bytes`.

Rows gather in memory. Each time it fills they are sorted and written to a scratch store as a run of pages; the runs
are then merged, a page of each at a time, in as many passes as it takes. A page is deleted once it has been read.
A checkpoint makes a run of what is in memory, and holds each run's place.
"""

import bisect
import functools
import itertools
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from vatmine.buffer import system
from vatmine.buffer.budget import MB
from vatmine.errors import StorageError
from vatmine.storage.base import Storage
from vatmine.storage.parts import Parts
from vatmine.storage.threads import in_order
from vatmine.vat.bulk import radix
from vatmine.vat.bulk.sort import (
    KERNELS,
    LONG,
    Merge,
    finish_order,
    gather,
    key_rows,
    measure,
    merge_rows,
    pack,
    row_size,
)
from vatmine.vat.jit import I64, U8, prepare
from vatmine.vat.texts import Texts, starts_of, texts_of

_ROW = 16  # bytes that a row in memory needs besides its own: its start and its word
_MODEST = 256 * MB
_KEPT_RUN = 48 * MB  # a larger one would delay a checkpoint
_DIGIT, _LONE_DIGIT = 12, 16  # bits that a pass of the radix sort takes, and that it may take if it is the only one
_MOST_PASSES = 2  # beyond which NumPy's sort is quicker
_SLICE = 1 << 17  # rows to a kernel call


@functools.cache
def prepare_sort() -> None:
    """Load the kernels. Calling it early keeps the compiler's memory apart from the rows'."""
    prepare(KERNELS)


def rows_of(records: np.ndarray) -> Texts:
    """A row for each element of an array. Big-endian fields that are not negative sort by their values."""
    return Texts(np.arange(len(records) + 1) * records.itemsize, records.view(np.uint8))


def order(rows: Texts, threads: int = 1, poll: Callable[[], None] = lambda: None) -> I64:
    """The row numbers in sorted order. Equal rows keep theirs."""
    words = np.arange(rows.number, dtype=np.int64)
    if rows.number < 2:
        return words
    prepare_sort()
    bits = (rows.number - 1).bit_length()
    depth = key_rows(rows, words, bits, 0)
    words.sort()
    parts = np.split(words, np.searchsorted(words, words[_SLICE::_SLICE] >> bits << bits))  # never within a tie

    def finish(part: I64) -> None:
        finish_order(rows, part, bits, depth)

    for _ in in_order(finish, parts, threads) if threads > 1 and len(parts) > 1 else map(finish, parts):
        poll()
    return words


def sort_numbers(numbers: I64) -> I64:
    """Sort numbers that are not negative, in place, and give the places that they had. Equal ones keep their order."""
    if not (numbers[1:] < numbers[:-1]).any():
        return np.arange(len(numbers))
    least, bits = int(numbers.min()), len(numbers).bit_length()
    width = (int(numbers.max()) - least).bit_length()
    if width + bits > 63:  # too wide for a word, so the low half is sorted first
        order = sort_numbers(numbers & (1 << width // 2) - 1)
        order = order[sort_numbers(numbers[order] >> width // 2)]
        numbers[:] = numbers[order]
        return order
    places = np.empty(len(numbers), np.int64)
    words, spare = numbers, places
    radix.to_words(words, least, bits)
    passes = 1 if width <= min(bits - 2, _LONE_DIGIT) else -(-width // _DIGIT)
    if passes > _MOST_PASSES:
        words.sort()
    else:
        digit = -(-width // passes)
        for shift in range(bits, bits + width, digit):
            radix.sort_by_digit(words, shift, np.empty(1 << digit, np.int32), spare)
            words, spare = spare, words
    radix.from_words(words, least, bits, numbers, places)
    return places


def _take_some(rows: Texts, order: I64, most: int, room: int) -> Texts:
    prepare_sort()
    starts = np.empty(min(most, len(order)) + 1, np.int64)
    count = measure(rows, order, starts, room)
    out = Texts(starts[: count + 1], np.empty(starts[count], np.uint8))
    gather(rows, order, out)
    return out


@dataclass
class _Run:
    name: str
    pages: int = 0
    read: int = 0
    widest: int = 0  # the bytes of its largest page
    taken: int = 0  # the bytes of its next page that an earlier process has merged

    def key(self, page: int) -> str:
        return f"{self.name}/{page}"


def _common_start(first: bytes, last: bytes) -> bytes:
    size = min(len(first), len(last))
    return first[: next((at for at in range(size) if first[at] != last[at]), size)]


class Sorter:
    """`add` rows, then read `sorted` once. `scratch` is called only if they outgrow `memory`; its store stays open.

    To carry a payload, append it to a key that is no other key's prefix. Rows of more than an eighth of `memory` are
    sorted too, but a few copies of them are then held beyond it. `poll` is called often while rows are sorted or
    merged, and may raise.
    """

    def __init__(
        self, scratch: Callable[[], Storage], memory: int, threads: int = 1, poll: Callable[[], None] = lambda: None
    ) -> None:
        if memory > _MODEST:  # the system refuses to reserve more than it has
            memory = min(memory, max(system.available(), _MODEST))
        self.spilled_bytes = 0
        self._scratch: Callable[[], Storage] = functools.cache(scratch)
        self._threads, self._poll = threads, poll
        self._page = max(min(memory // 32, 64 * 1024), min(memory // 256, MB // 2), 64)
        self._room = max(memory - 8 * self._page, 4 * self._page)  # the rest is for batches and pages in passing
        self._names = (f"sort/{token}/{i}" for token in [os.urandom(8).hex()] for i in itertools.count())
        self._runs: list[_Run] = []
        self._common: bytes | None = None  # a prefix of every row in the runs
        self._held, self._count = texts_of([]), 0
        self._held_room = self._room
        self._adding = True
        self._ready: Iterator[Texts] = iter(())  # sorted rows that no run has
        self._passing = 0  # how many of the first runs are being merged into the last
        self._places: Callable[[], list[_Run]] = list  # those that are being merged, as far as they are given out

    def take_part(self, parts: Parts, name: str) -> Self:
        """Before any row is added. A pause is safe between two calls, and between two batches of `sorted`."""
        if parts.keeps:
            self._scratch, self._held_room = parts.scratch(self._scratch), min(self._room, _KEPT_RUN)
        if kept := parts.resumed(name, self._state):
            self._runs, self._passing = [_Run(**run) for run in kept["runs"]], kept["passing"]
            self._common = bytes.fromhex(kept["common"]) if self._runs else None
        return self

    def _state(self) -> dict[str, Any]:
        rest = self._drain() if self._count else self._ready
        if (first := next(rest, None)) is not None:
            self._write(itertools.chain([first], rest))
        placed = self._places()
        runs = [vars(run) for run in (*placed, *self._runs[len(placed) :])]
        return {"runs": runs, "passing": self._passing, "common": (self._common or b"").hex()}

    @property
    def is_read(self) -> bool:
        """Whether reading has begun."""
        return not self._adding

    def add(self, rows: Texts) -> None:
        """The rows are copied."""
        if not self._adding:
            raise ValueError("this sorter takes no more rows")
        for first in range(0, rows.number, _SLICE):
            starts = rows.starts[first : first + _SLICE + 1]
            while len(starts) > 1:
                count = self._fitting(starts)
                if count or not self._count:
                    self._hold(Texts(starts[: max(count, 1) + 1], rows.data))
                    starts = starts[max(count, 1) :]
                else:
                    self._write(self._drain())

    def sorted(self, pause: Callable[[], None] = lambda: None) -> Iterator[Texts]:
        """All the rows in order, in batches of at most 1 MB or one row. The caller may keep a batch.

        `pause` is called before the first, while there are too many runs for one merge.
        """
        self._adding = False
        if not self._runs:
            self._ready = self._drain()
            yield from self._ready  # a checkpoint makes a run of the rest
        elif self._count:
            self._write(self._drain())
        while self._runs and (self._passing or self._fan_in() < len(self._runs)):
            self._merge_pass(pause)
        if self._runs:
            yield from self._merge(self._runs)
        self._runs = []

    def _merge_pass(self, pause: Callable[[], None]) -> None:
        if not self._passing:
            count = self._fan_in()
            self._passing = min(count, len(self._runs) - count + 1)  # no more than leaves one last merge
            self._write([])
        for batch in self._merge(self._runs[: self._passing]):
            self._extend(self._runs[-1], [batch])
            pause()
        self._runs, self._passing = self._runs[self._passing :], 0

    def close(self) -> None:
        runs, self._runs = self._runs, []
        self._held, self._count, self._adding = texts_of([]), 0, False
        self._ready, self._places = iter(()), list
        if runs:
            self._scratch().delete(run.key(page) for run in runs for page in range(run.read, run.pages))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self.close()
        except StorageError:
            if not failure:  # which a second failure must not hide
                raise

    def _fitting(self, starts: I64) -> int:
        free = self._held_room - int(self._held.starts[self._count]) - _ROW * self._count
        high = len(starts) - 1
        if starts[high] - starts[0] + _ROW * high <= free:
            return high
        return bisect.bisect_right(range(1, high + 1), free, key=lambda n: starts[n] - starts[0] + _ROW * n)

    def _hold(self, rows: Texts) -> None:
        data = rows.data[rows.starts[0] : rows.starts[-1]]
        if not self._count:  # only the parts of these that get written take memory
            prepare_sort()
            self._held = Texts(
                _untouched(8 * (self._room // _ROW + 2)).view(np.int64), _untouched(self._room + len(data))
            )
        at = self._held.starts[self._count]
        self._held.data[at : at + len(data)] = data
        np.add(rows.starts, at - rows.starts[0], out=self._held.starts[self._count : self._count + len(rows.starts)])
        self._count += rows.number

    def _drain(self) -> Iterator[Texts]:
        rows = Texts(self._held.starts[: self._count + 1], self._held.data)
        self._held, self._count = texts_of([]), 0
        rest = order(rows, self._threads, self._poll)
        while len(rest):
            batch = _take_some(rows, rest, self._page // 8, self._page)
            rest = rest[batch.number :]
            self._poll()
            yield batch

    def _write(self, batches: Iterable[Texts]) -> None:
        self._runs.append(_Run(next(self._names)))
        self._extend(self._runs[-1], batches)

    def _extend(self, run: _Run, batches: Iterable[Texts]) -> None:
        for batch in batches:
            size = int(batch.starts[-1])
            page = np.empty(size + batch.number + 8 * (size // LONG), np.uint8)
            page = page[: pack(batch, page)]
            self._scratch().put(run.key(run.pages), page.data)
            run.pages += 1
            run.widest = max(run.widest, len(page))
            self.spilled_bytes += len(page)
            if self._common != b"":
                ends = [batch.at(0)[:256], batch.at(batch.number - 1)[:256]]
                ends += [] if self._common is None else [self._common]
                self._common = _common_start(min(ends), max(ends))

    def _fan_in(self) -> int:
        room = self._room - 4 * max(max(run.widest for run in self._runs) - 2 * self._page, 0)
        totals = itertools.accumulate(run.widest for run in self._runs)
        return max(sum(total <= room for total in totals), 2)

    def _merge(self, runs: list[_Run]) -> Iterator[Texts]:
        slots = starts_of(run.widest for run in runs)
        at, end, key = np.zeros((3, len(runs)), np.int64)
        merge = Merge(_untouched(slots[-1]), at, end, key, np.zeros(3 * len(runs), np.int64), len(self._common or b""))

        def load(i: int) -> bool:
            run = runs[i]
            if run.read == run.pages:
                return False
            page = np.frombuffer(self._scratch().get(run.key(run.read)), np.uint8)
            at[i], end[i] = slots[i] + run.taken, slots[i] + len(page)
            merge.pool[slots[i] : end[i]] = page
            return True

        def refill(i: int) -> bool:
            run = runs[i]
            self._scratch().delete([run.key(run.read)])
            run.read, run.taken = run.read + 1, 0
            return load(i)

        def place(i: int) -> _Run:
            return replace(runs[i], taken=at[i] - slots[i]) if at[i] < end[i] else runs[i]

        live = sum(map(load, range(len(runs))))
        self._places = lambda: list(map(place, range(len(runs))))
        room = self._page
        while live:
            out = Texts(np.empty(self._page // 8 + 1, np.int64), np.empty(room, np.uint8))
            out.starts[0] = count = 0
            while live:
                count = merge_rows(merge, out, count)
                winner = merge.tree[0]
                if at[winner] < end[winner]:
                    break
                live -= not refill(winner)
            self._poll()
            if count:
                yield Texts(out.starts[: count + 1], out.data[: out.starts[count]])
            room = self._page if count else row_size(merge, winner)
        self._places = list


def _untouched(size: int) -> U8:
    """Zeros straight from the system, which gets them back when they are dropped, whatever the allocator's habits."""
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), np.uint8)
