"""The DB that `session.db()` gives, which also turns users' patterns into IDs and back."""

from typing import Any

from vatmine.errors import InputError
from vatmine.family.lookup import Encoded
from vatmine.options.labels import value_of
from vatmine.run.run import Run
from vatmine.search.plan import placement_for
from vatmine.storage.vats import VatDB
from vatmine.vat.vat import PatternID


class SessionDB(VatDB):
    def __init__(self, run: Run) -> None:
        super().__init__(
            run.matched_data(), run.kind, run.alphabet, run.budget, run.label_vats, placement_for(run), value_of
        )
        self._run = run

    def singles(self) -> list[tuple[PatternID, int]]:
        """The ID and count of each frequent pattern of size 1."""
        return singles_of(self._run)

    def id_of(self, pattern: Any) -> PatternID:
        encoded = Encoded(self._run, pattern)
        if encoded.strangers or not encoded.size:
            raise InputError(f"{pattern!r} is empty, or has a label that is not frequent; lower the threshold")
        return tuple(encoded.codes.words.tolist())

    def pattern(self, pattern: PatternID) -> Any:
        return self._run.kind.decode(pattern, self._run.alphabet.values)


def singles_of(run: Run) -> list[tuple[PatternID, int]]:
    batches = run.remine(max_size=1).batches()
    pairs = (zip(map(tuple, batch.codes.tolist()), batch.counts.tolist(), strict=True) for batch in batches)
    return sorted(pair for batch in pairs for pair in batch)
