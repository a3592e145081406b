"""Closed, maximal and generator patterns by a hash join of the patterns with their parents.

The patterns of a **band** of sizes are held in memory, and their children, one size up, are read past them. A band that
does not fit is held a **load** at a time, and its children are read once for each.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from vatmine.family.parents import map_parents
from vatmine.run.run import Run
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.bulk.family.batches import BATCH, Patterns, room_for
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.bulk.family.table import ABSENT, CodeTable, fill_slots, find_codes
from vatmine.vat.bulk.family.waiting import Waiting, add_waiting
from vatmine.vat.jit import I32, I64, prepare
from vatmine.vat.patterns import Codes

Sizes = Callable[[int, int, Parts], Iterator[Patterns]]  # those from one size to another, always in the same order
SHARE = 0.55  # of the phase's memory
MOST_BYTES = 1 << 34  # a table numbers its codes in 32 bits
HELD_BYTES, DIGEST_BYTES = 50, 36  # for a pattern, beside its code and its further columns
KEPT_BAND = 1 << 28  # bytes; each call that resumes a band loads it again
MOST_LOADS = 4  # of a band; with more, sorting is quicker


class Band(NamedTuple):
    first: int
    last: int
    number: int  # a bound on its patterns, and on their children


class HashJoin:
    def __init__(
        self, run: Run, scan: Sizes, by_size: dict[int, int], longest: int, columns: int, parts: Parts
    ) -> None:
        """`by_size` may be too high, and `longest` is the most words in a code."""
        self._run, self._scan, self._by_size, self._longest, self._columns = run, scan, by_size, longest, columns
        self._memory = min(int(run.budget.work * SHARE), MOST_BYTES)
        self._parts, self._band, self._load = parts, 0, 0  # the numbers of the band and of its load that are under way
        self._is_last_load = False
        parts.attributes("join", self, "_memory", "_band", "_load")
        self._each = HELD_BYTES + DIGEST_BYTES * run.kind.has_digests + 8 * columns
        largest = max(by_size, default=1)
        self._bytes = {size: n * (self._each + 4 * longest * size // largest) for size, n in sorted(by_size.items())}

    @property
    def pays(self) -> bool:
        sizes = self._bytes.values()
        largest_band = max(sizes, default=0) if self._run.kind.is_graded else sum(sizes)
        return largest_band <= MOST_LOADS * self._memory

    def _bands(self) -> Iterator[Band]:
        """They leave no gap, and start at 0, so that each pattern is a child in just one."""
        first = filled = number = 0
        most = min(self._memory, KEPT_BAND) if self._parts.keeps else self._memory
        for size, needed in self._bytes.items():
            if filled and filled + needed > most and self._run.kind.is_graded:
                yield Band(first, size - 1, number + self._by_size[size])
                first, filled, number = size, 0, 0
            filled, number = filled + needed, number + self._by_size[size]
        yield Band(first, UNBOUNDED, number)

    def _children(self, band: Band) -> Iterator[Iterator[Patterns]]:
        """In parts."""
        return self._parts.of(self._scan(band.first + 1, min(band.last + 1, UNBOUNDED), self._parts))

    def _marks(self, marks: np.ndarray) -> np.ndarray:
        """With what the last checkpoint had in them."""
        if saved := self._parts.resumed("marks", lambda: self._parts.save([marks])):
            marks[:] = self._parts.load(saved)[0]
        return marks

    def _loads_left(self, band: Band) -> Iterator[Patterns]:
        for load in itertools.islice(self._loads(band), self._load, None):
            yield load
            self._load += 1

    def _loads(self, band: Band) -> Iterator[Patterns]:
        """At least one. Each is overwritten by the next, and memory that is never touched costs nothing."""
        room = room_for(min(band.number, self._memory // self._each + BATCH), 0, self._columns)
        words = np.empty(min(band.number * self._longest, self._memory // 4 + BATCH * self._longest), np.int32)
        starts, held = room.codes.starts, 0

        def load() -> Patterns:
            codes = Codes(starts[: held + 1], words)
            return Patterns(codes, room.sizes[:held], room.counts[:held], room.extra[: held * self._columns])

        self._is_last_load = False
        for batch in self._scan(band.first, band.last, WHOLE):
            if held and held * self._each + 4 * starts[held] > self._memory:
                yield load()
                held = 0
            end, at = held + batch.number, starts[held]
            starts[held : end + 1] = at + batch.codes.starts
            words[at : starts[end]] = batch.codes.words
            room.sizes[held:end], room.counts[held:end] = batch.sizes, batch.counts
            room.extra[held * self._columns : end * self._columns] = batch.extra
            held = end
        self._is_last_load = True
        yield load()

    def _waiting_for(self, load: Patterns, always: bool) -> tuple[Callable[..., tuple[Codes, I64]], I32, I32]:
        """What forms just the parents that may be in the load, with the child's count unless `always`.

        Then the numbers that it consults, and each held pattern's place in those.
        """
        kind, places = self._run.kind, np.zeros(load.number, np.int32)
        numbers = np.zeros(4 << load.number.bit_length() if kind.has_digests else 0, np.int32)

        def parents_of(part: Patterns, wants_one: bool = False) -> tuple[Codes, I64]:
            return kind.awaited_parents(part.codes, Waiting(numbers, part.counts * (not always), wants_one))

        if kind.has_digests:
            add_waiting(Waiting(numbers, load.counts * (not always)), kind.digests(load.codes), places)
        return parents_of, numbers, places

    def _doubts(self, band: Band, load: Patterns) -> Iterator[tuple[Patterns, I64]]:
        """Some children, and what this load adds to the number of their parents that are no commoner than they are."""
        table, is_first = CodeTable(load.codes), self._load == 0
        parents_of = self._waiting_for(load, always=False)[0]

        def held(part: Patterns, parents: Codes, owners: I64, commoner: bool) -> I64:
            found = table.numbers_of(parents)
            found, owners = found[found != ABSENT], owners[found != ABSENT]
            return np.bincount(owners[(load.counts[found] > part.counts[owners]) == commoner], minlength=part.number)

        def of_all(part: Patterns, parents: Codes, owners: I64) -> tuple[Patterns, I64]:
            """The kind may have left out parents that are no generators, so each is doubted until it is found."""
            return part, np.bincount(owners, minlength=part.number) * is_first - held(part, parents, owners, True)

        def of_one(part: Patterns, parents: Codes, owners: I64) -> tuple[Patterns, I64]:
            """Where the one parent that was formed only seemed to have the child's count, the others are formed."""
            doubts = held(part, parents, owners, False)
            if len(unsettled := owners[doubts[owners] == 0]):
                again = part.take(unsettled)
                doubts[unsettled] = held(again, *parents_of(again), False)
            return part, doubts

        tallied = of_one if self._run.kind.has_digests else of_all
        for children in self._children(band):
            yield from map_parents(self._run, children, tallied, partial(parents_of, wants_one=True))

    def _generators(self, band: Band) -> Iterator[Patterns]:
        """The children that are in no doubt after the band's last load."""
        doubts = self._marks(np.zeros(band.number, np.int32))
        for load in self._loads_left(band):
            done: int = self._parts.resumed("children done", lambda: done) or 0  # noqa: B023
            for part, more in self._doubts(band, load):
                own = doubts[done : done + part.number]
                own += more.astype(np.int32)
                done += part.number
                yield part.take((own == 0) & (part.counts < self._run.records) & self._is_last_load)

    def _unbeaten(self, band: Band, load: Patterns, always: bool) -> Iterator[Patterns]:
        """Those that have no child with their count or, with `always`, no child at all."""
        kind, table = self._run.kind, CodeTable(load.codes)
        parents_of, numbers, places = self._waiting_for(load, always)
        is_struck = self._marks(np.zeros(load.number, bool))

        def struck(part: Patterns, parents: Codes, owners: I64) -> I64:
            found = table.numbers_of(parents)
            found, owners = found[found != ABSENT], owners[found != ABSENT]
            is_beaten: np.ndarray = always | (load.counts[found] <= part.counts[owners])
            return np.asarray(found[is_beaten])

        if kind.has_digests:
            np.subtract.at(numbers, places[is_struck], np.int32(1))
        for children in self._children(band):
            for found in map_parents(self._run, children, struck, parents_of):
                if kind.has_digests:
                    np.subtract.at(numbers, places[np.unique(found[~is_struck[found]])], np.int32(1))
                is_struck[found] = True
        for first in range(0, load.number, BATCH):
            yield load.part(first, first + BATCH).take(~is_struck[first : first + BATCH])

    def chosen(self, only: str) -> Iterator[Patterns]:
        """A batch is good until the next is asked for."""
        prepare([fill_slots, find_codes, add_waiting])
        for band in itertools.islice(self._bands(), self._band, None):
            if only == "generators":
                yield from self._generators(band)
            else:
                for load in self._loads_left(band):
                    yield from self._unbeaten(band, load, always=only == "maximal")
                del load  # before the next band's memory is taken
            self._parts.resumed("marks", lambda: None)
            self._band, self._load = self._band + 1, 0
