"""`--algorithm apriori`: level by level, join frequent patterns, drop the candidates that have an infrequent parent,
and count the rest in the records, a batch to a scan. The frontier is the last whole level, in pages."""

import itertools
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from vatmine.errors import Stopped
from vatmine.family.figures import gathered
from vatmine.family.view import in_code_order
from vatmine.kinds.base import LevelSteps
from vatmine.run.run import Run
from vatmine.search.by_hand import singles_of
from vatmine.search.checkpoints import Checkpointer
from vatmine.search.plan import Plan
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.vat.bulk.bloom import recall, remember
from vatmine.vat.bulk.family.batches import Patterns, block_of, plain
from vatmine.vat.bulk.family.codes import holding, paired, part_of, sides, take_codes
from vatmine.vat.jit import I64, prepare
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.search.workspace import Goal
from vatmine.vat.texts import starts_of

Level = Iterable[Codes]
BATCH = 1 << 14  # codes
FILTER_BYTES = 1 << 24  # the most for the Bloom filter of a level


class _AnyKind:
    """Candidates from the kind's `join`, counted through its `contains`."""

    def __init__(self, run: Run) -> None:
        self._run, self._kind = run, run.kind

    def first(self) -> Level:
        if self._kind.is_level_wise:
            return self._listed_singles()
        return [codes_of(code for code, _ in singles_of(self._run))]

    def _listed_singles(self) -> Level:
        """The frequent ones, from their counts in each part of the records."""
        run, source = self._run, self._run.db.source()

        def parts() -> Iterator[Patterns]:
            for page in source.pages:
                run.resources.progress.show("counting", page, "pages", page / len(source.pages))
                yield from (plain(codes, 1, counts) for codes, counts in self._kind.singles_in(source.read(page)))

        batches = in_code_order(run, gathered(parts()), 0)
        rows = (row for batch in batches for row in zip(batch.codes.tolist(), batch.counts.tolist(), strict=True))
        groups = itertools.groupby(rows, lambda row: row[0])
        frequent = (code for code, group in groups if sum(count for _, count in group) >= run.min_count)
        while part := list(itertools.islice(frequent, BATCH)):
            yield codes_of(part)

    def candidates(self, level: Level) -> Level:
        def with_parents() -> Iterator[Patterns]:
            for codes in level:
                parents, owners = self._kind.parents(codes)
                pairs = (
                    paired(parents, take_codes(codes, owners))
                    if len(owners)
                    else paired(codes_of([[]] * codes.number), codes)
                )
                yield plain(pairs, 0, 0)

        def joined() -> Iterator[Patterns]:
            halves = (map(Codes.tolist, sides(batch.codes)) for batch in in_code_order(self._run, with_parents(), 0))
            rows = (row for parents, children in halves for row in zip(parents, map(tuple, children), strict=True))
            for _, family in itertools.groupby(rows, lambda row: row[0]):
                siblings = [list(code) for code in sorted({child for _, child in family})]
                yield from (plain(codes, 0, 0) for codes in self._kind.candidates(siblings))

        batches = in_code_order(self._run, gathered(joined()), 0)
        distinct = (code for code, _ in itertools.groupby(code for batch in batches for code in batch.codes.tolist()))
        while part := list(itertools.islice(distinct, BATCH)):
            yield codes_of(part)

    def counts(self, codes: Codes) -> I64:
        return self._run.db.counts(codes)

    def patterns(self, codes: Codes, counts: I64) -> Patterns:
        return Patterns(codes, np.array(list(map(self._kind.size, codes.tolist())), np.int64), counts)


class _Levels:
    def __init__(self, run: Run, goal: Goal, results: Checkpointer, steps: LevelSteps) -> None:
        self._run, self._goal, self._results, self._steps = run, goal, results, steps
        self._prefix = run.state.frontier_prefix
        self._kept = FILTER_BYTES if run.state.frontier else 0  # patterns in the last level; a resume assumes many

    def _read(self, pages: range) -> Level:
        for page in pages:
            lengths, words = unpack(self._run.storage.get(f"{self._prefix}queue/{page}"))
            yield Codes(starts_of(lengths), words.astype(np.int32))

    def _with_frequent_parents(self, pages: range) -> Level:
        room = min(8 * self._kept, self._run.budget.work // 16, FILTER_BYTES)
        bits = np.zeros(1 << room.bit_length() - 1, np.uint8)
        self._kept = 0
        for codes in self._read(pages):
            remember(bits, codes)
        for codes in self._steps.candidates(self._read(pages)):
            step = max(1, (1 << 19) // int(np.diff(codes.starts).max()) ** 2)
            for part in (part_of(codes, first, first + step) for first in range(0, codes.number, step)):
                parents, owners = self._run.kind.parents(part)
                known = np.empty(parents.number, np.uint8)
                recall(bits, parents, known)
                yield take_codes(part, np.flatnonzero(np.bincount(owners[known == 0], minlength=part.number) == 0))

    def _count(self, candidates: Level, first: int) -> range:
        """Report the frequent ones, and keep as pages from `first` on those that may grow."""
        run, goal, end = self._run, self._goal, first
        for batch in gathered(plain(codes, 0, 0) for codes in candidates):
            if time.monotonic() > run.deadline:
                raise Stopped("stopped at the time limit")
            counts = self._steps.counts(batch.codes)
            frequent = np.flatnonzero(counts >= goal.floor)
            codes = take_codes(batch.codes, frequent)
            found = self._steps.patterns(codes, counts[frequent])
            sized = (goal.min_size <= found.sizes) & (found.sizes <= goal.max_size)
            self._results.accept([block_of(found.take(sized & holding(found.codes, goal.required)))])
            self._results.show(0.0)
            growing = (found.sizes < goal.max_size) & ((found.counts > goal.cut[0]) | (found.sizes < goal.cut[1]))
            if (codes := take_codes(codes, np.flatnonzero(growing))).number:
                run.storage.put(f"{self._prefix}queue/{end}", pack([np.diff(codes.starts), codes.words]))
                self._kept += codes.number
                end += 1
        return range(first, end)

    def _save(self, level: range) -> dict[str, Any]:
        self._run.storage.put(f"{self._prefix}{level.stop}", b"level")
        return {"saved": level.stop, "queue": [level.start, level.stop]}

    def run(self) -> None:
        state = self._run.state.frontier
        level = range(*state["queue"]) if state else self._count(self._steps.first(), 0)
        while level:
            level = self._count(self._with_frequent_parents(level), level.stop)
            if level:
                self._results.checkpoint(partial(self._save, level))


def count_levels(plan: Plan, goal: Goal, results: Checkpointer) -> None:
    run = plan.run
    prepare([remember, recall])
    with closing(plan.database(goal, ScanPool())) as db:
        _Levels(run, goal, results, run.kind.level_steps(db, run.budget.threads) or _AnyKind(run)).run()
