"""A family's patterns apart from its session, as plain values that a fitted model can carry."""

from dataclasses import dataclass
from typing import Any

from vatmine.family.columns import SMARTS
from vatmine.family.family import Family
from vatmine.family.figures import matrix_of
from vatmine.kinds import make_kind
from vatmine.kinds.base import Style
from vatmine.options.query import Query
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.run.alphabet import Alphabet
from vatmine.run.run import Run
from vatmine.run.state import InputFacts, RunState
from vatmine.session.manifest import Manifest
from vatmine.session.session import Session
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.records import NO_WORDS
from vatmine.writers.text import Formatter


@dataclass
class Features:
    state: RunState  # of a run outside any session's list
    alphabet: Alphabet
    batches: list[Patterns]
    names: list[str]
    reading: dict[str, Any]
    allowance: dict[str, Any]
    input: InputFacts

    @classmethod
    def of(cls, family: Family, options: dict[str, Any]) -> "Features":
        """Other data will be read with the input and resource options among these."""
        run, batches, options = family.run, list(family.batches()), dict(options)
        state = RunState(0, "", run.state.kind, run.state.options, Query(min_count=1).to_json(), 1, 1)
        formatter = Formatter(run, Style.TEXT)
        names: list[str] = []
        for batch in batches:
            names += family.columns.strings(batch).get(SMARTS) or formatter.strings(batch.codes)
        alphabet = Alphabet(run.alphabet.spelled, run.alphabet.counts, NO_WORDS)
        reading = {
            name: value for name, value in Reading.pop(options).items() if name not in ("classes", "map", "bins")
        }
        mined = InputFacts(reading=run.session.input.reading, bins=run.session.input.bins, files=[])
        return cls(state, alphabet, batches, names, reading, Allowance.pop(options), mined)

    def matrix(self, data: Any) -> Any:
        session, kind = Session(None, **self.allowance), make_kind(self.state.kind, self.state.options)
        session.manifest = Manifest(input=self.input)
        try:
            records = session.read_aside(data, kind, self.reading)
            run = Run(session, self.state, Query(min_count=1), records, self.alphabet.over(records), session.resources)
            return matrix_of(run, self.batches)
        finally:
            session.resources.close()
