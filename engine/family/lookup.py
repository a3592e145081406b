"""The count of any pattern: from the family's index if it is there, and else from the records."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from vatmine.family.view import in_code_order
from vatmine.run.run import Run
from vatmine.storage.base import Storage
from vatmine.storage.family.index import ABSENT, Index, write_index
from vatmine.storage.family.log import BlockLog
from vatmine.storage.forks import cached_property
from vatmine.storage.matcher import Matcher
from vatmine.vat.bulk.family.batches import plain
from vatmine.vat.bulk.family.codes import take_codes
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import DROPPED, Records

MOST_UNFOLDED = 1 << 29  # a family that unfolds to this many more patterns than it has entries is not indexed


def matcher_of_patterns(run: Run, words: int = 0) -> Matcher:
    """One for which records are patterns: those of the run's records, and others whose codes have up to `words`."""
    kind, setting = run.kind.for_patterns(), run.kind.setting
    kind.bind(replace(setting, longest=max(setting.longest, 2 * words)))
    return Matcher(kind, len(run.alphabet), run.budget)


class Encoded:
    """A user's pattern under a run's alphabet. Labels that it lacks are numbered after its own."""

    def __init__(self, run: Run, pattern: Any) -> None:
        self.run = run
        self.labels: dict[Hashable, int] = {}
        self.strangers = 0
        self.codes = codes_of([run.kind.encode(pattern, self._number_of)])

    def _number_of(self, label: Hashable) -> int:
        if label not in self.labels:
            self.labels[label] = self.run.alphabet.find(label, len(self.run.alphabet) + self.strangers)
            self.strangers += self.labels[label] >= len(self.run.alphabet)
        return self.labels[label]

    @property
    def size(self) -> int:
        return self.run.kind.size(self.codes.words.tolist())

    @property
    def known_labels(self) -> np.ndarray:
        words = self.codes.words
        return np.unique(words[(words >= 0) & (words < len(self.run.alphabet))])

    def matcher(self) -> Matcher:
        """One for which records are patterns, this one among them."""
        return matcher_of_patterns(self.run, len(self.codes.words))

    def as_record(self) -> Records:
        record = self.run.kind.as_records(self.codes)
        labels = np.where(record.labels < len(self.run.alphabet), record.labels, DROPPED).astype(np.int32)
        return record._replace(labels=labels)


class CountLookup:
    """`log` is the run's own family, or None if counts come from the records alone."""

    def __init__(self, run: Run, log: BlockLog | None) -> None:
        self.run, self.log = run, log

    @cached_property
    def index(self) -> Index | None:
        log = self.log
        if log is None or log.totals.patterns - log.header.entries > MOST_UNFOLDED:
            return None
        prepare_reading()

        def build(storage: Storage, prefix: str) -> dict[str, Any]:
            batches = (plain(batch.codes, batch.sizes, batch.counts) for batch in log.batches())
            return write_index(storage, prefix, in_code_order(self.run, batches, 0))

        return Index(*self.run.derive("index", build))

    def counts(self, codes: Codes, threads: int | None = None) -> I64:
        index = self.index
        counts = index.counts(codes) if index else np.full(codes.number, ABSENT, np.int64)
        if len(absent := np.flatnonzero(counts == ABSENT)):
            counts[absent] = self.run.db.counts(take_codes(codes, absent), threads)
        return counts

    def located(self, pattern: Any) -> tuple["CountLookup", Codes] | None:
        """A counter whose alphabet has the pattern's labels, however rare, and its code. None if the data lacks one."""
        counter, encoded = self, Encoded(self.run, pattern)
        if encoded.strangers:
            counter = CountLookup(self.run.with_labels(encoded.labels), None)
            encoded = Encoded(counter.run, pattern)
        return None if encoded.strangers else (counter, encoded.codes)

    def count(self, pattern: Any) -> int:
        if (located := self.located(pattern)) is None:
            return 0
        counter, codes = located
        if not len(codes.words):
            return self.run.records
        stored = int(counter.index.counts(codes)[0]) if counter.index else ABSENT
        return counter.run.db.count(codes) if stored == ABSENT else stored
