"""What `db.vat` and `db.join` need to know of a run's kind and data."""

from functools import cached_property
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.family.lookup import Encoded
from vatmine.family.matching import Matcher
from vatmine.options.labels import value_of
from vatmine.run.run import Run
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import NO_TIMES
from vatmine.vat.vat import PatternID, Row


class RunMeaning:
    def __init__(self, run: Run) -> None:
        self._run, self._kind, self.columns = run, run.kind, run.kind.vat_columns

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._run)

    def singles(self) -> list[tuple[PatternID, int]]:
        batches = self._run.remine(max_size=1).batches()
        pairs = (zip(map(tuple, batch.codes.tolist()), batch.counts.tolist(), strict=True) for batch in batches)
        return sorted(pair for batch in pairs for pair in batch)

    def id_of(self, pattern: Any) -> PatternID:
        encoded = Encoded(self._run, pattern)
        if encoded.strangers or not encoded.size:
            raise InputError(f"{pattern!r} is empty, or has a label that is not frequent; lower the threshold")
        return tuple(encoded.codes.words.tolist())

    def pattern(self, pattern: PatternID) -> Any:
        return self._kind.decode(pattern, self._run.alphabet.values)

    def size(self, pattern: PatternID) -> int:
        return self._kind.size(pattern)

    def joins(self, a: PatternID, b: PatternID) -> list[PatternID]:
        return list(map(tuple, self._kind.join(list(a), list(b))))

    def holders(self, pattern: PatternID, page: int, of_both_parents: np.ndarray | None = None) -> np.ndarray:
        among = of_both_parents
        if among is not None and (self._kind.is_set or not len(among)):
            return among
        records = self._matcher.page(page)
        hits = self._matcher.hits(codes_of([pattern]), records if among is None else records.take(among))
        found = np.concatenate([NO_TIMES, *(each.records for each in hits)])
        return found if among is None else among[found]

    def rows(self, pattern: PatternID, page: int, records: np.ndarray) -> list[Row]:
        stored, ids, first = self._matcher.page(page), self._run.data.ids(page), self._run.data.first_record(page)
        return [
            (first + record if ids is None else value_of(ids.at(record)), *rest)
            for record in records.tolist()
            for rest in self._kind.vat_rows(list(pattern), stored.take(np.array([record])))
        ]
