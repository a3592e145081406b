"""Run a command a part at a time, as if each call were given only a moment."""

import itertools
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from click.testing import CliRunner

import vatmine
from vatmine import cli
from vatmine.run import resources
from vatmine.run.parts import KeptParts


def call(line):
    return CliRunner().invoke(cli.vatmine, line.split(), catch_exceptions=False).stdout


def cramp(monkeypatch, **shares):
    """With these parts of every budget, so that little data spills."""
    budget_of = resources.budget_of
    monkeypatch.setattr(resources, "budget_of", lambda allowance: replace(budget_of(allowance), **shares))


def stored(folder):
    """What a finished reading has left in a session."""
    with vatmine.open(folder) as session:
        assert session.verify() == [] and not session.manifest.reading and not Path(folder, "parts").exists()
        data, facts = session.data, session.input
        counts = sorted(pair for _, texts, counts in data.labels() for pair in zip(texts.tolist(), counts, strict=True))
        notes = [note.replace(f"{Path.cwd()}/", "") for note in facts.notes]
        figures = data.facts.records, data.facts.class_sizes, data.facts.outcome_total, list(data.facts.segments)
        return data.digest(), counts, notes, facts.skipped, facts.grouped, figures


class Slices:
    """Each call makes a checkpoint after so many steps. It stops there or, if `killed`, some steps later."""

    def __init__(self, monkeypatch, steps, killed=False):
        self.states, self.steps, self._taken = [], 0, 0
        self.names = set()  # of the states that any call has asked for
        keep, resumed = KeptParts.keep, KeptParts.resumed

        def naming(parts, name, state):
            self.names.add(name)
            return resumed(parts, name, state)

        def is_due(parts):
            parts._is_behind = True
            self.steps, self._taken = self.steps + 1, self._taken + 1
            if self._has_kept and self._taken > steps // 2:
                raise vatmine.Stopped("killed")
            return self._taken >= steps and not any(is_holding() for is_holding in parts._holders)

        def keeping(parts):
            keep(parts)
            self.states.append(parts._entry["state"])
            self._taken, self._has_kept = 0, True
            if not killed:
                raise vatmine.Stopped("stopped")

        monkeypatch.setattr(KeptParts, "is_due", property(is_due))
        monkeypatch.setattr(KeptParts, "keep", keeping)
        monkeypatch.setattr(KeptParts, "resumed", naming)

    def one(self, line):
        """Whether it finished."""
        self._taken, self._has_kept = 0, False
        with suppress(vatmine.Stopped):
            self.printed = call(line)
            return True
        return False

    def finish(self, first, then="resume s", between=lambda: None):
        """The number of calls."""
        for number, line in enumerate(itertools.chain([first], [then] * 200), 1):
            if self.one(line):
                return number
            between()
        raise AssertionError("it does not finish")
