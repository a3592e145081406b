"""Patterns and rules as the plain values that the page paints."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

from vatmine.errors import InputError
from vatmine.family.columns import MOST_CLASSES_SHOWN, Columns
from vatmine.family.meanings import meaning_of
from vatmine.options.targets import LOG_P, P_VALUE
from vatmine.report.drawing import Artist, listing
from vatmine.report.generators import Code
from vatmine.report.memo import Memo
from vatmine.report.scenes import Drawing
from vatmine.report.tables import Table
from vatmine.run.run import Run
from vatmine.run.sums import BY_CLASS
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.patterns import codes_of

Answer = dict[str, Any]
REMEMBERED = 20_000  # patterns that the page may ask about


def codes_in(batch: Patterns) -> list[Code]:
    return list(map(tuple, batch.codes.tolist()))


def _folded(columns: Columns) -> list[str]:
    """The counts by class, if they are too many for a column each."""
    classes = [name for name in columns.types if name.startswith(BY_CLASS)]
    return classes if len(classes) > MOST_CLASSES_SHOWN else []


def sortable(columns: Columns) -> list[str]:
    def has_meaning(name: str) -> bool:
        try:
            return bool(columns.named(name))
        except InputError:
            return False

    folded = _folded(columns)
    return [name for name in columns.types if name not in folded and has_meaning(name)]


def _help(name: str) -> str:
    """The page calls a rule's sides "if" and "then"."""
    return meaning_of(name).replace("the antecedent", "the “if”").replace("the consequent", "the “then”")


def _plain(number: float) -> float | str | None:
    """JSON has neither infinity nor NaN."""
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    return None if math.isnan(number) else number


class Names:
    """The page names patterns by these, so no kernel ever sees a code that came from outside. Safe on threads."""

    def __init__(self) -> None:
        self._named = Memo[str, tuple[Code, int]](REMEMBERED)

    def give(self, run: Run, code: Code, count: int) -> str:
        """A name is the same in every process, so that an address may hold it."""
        name = hashlib.blake2b(repr((run.state.alphabet_count, code)).encode(), digest_size=6).hexdigest()
        self._named.update({name: (code, count)})
        return name

    def __getitem__(self, name: str) -> tuple[Code, int]:
        if (named := self._named.get(name)) is None:
            raise InputError("The explorer no longer knows this pattern; search for it again.")
        return named


class RowMaker:
    def __init__(self, run: Run) -> None:
        self.run, self.artist, self.names = run, Artist(run), Names()

    def drawings(self, codes: list[Code]) -> list[Drawing]:
        drawn = iter(self.artist.patterns(codes_of(filter(None, codes))))
        return [next(drawn) if code else listing("set", [[]]) for code in codes]

    def _labels(self, code: Sequence[int]) -> list[str]:
        return [self.artist.label(word) for word in code if word >= 0]

    def patterns(self, counts: dict[Code, int]) -> list[Answer]:
        return [
            {"id": self.names.give(self.run, code, n), "count": n, "labels": self._labels(code), "drawing": drawing}
            for (code, n), drawing in zip(counts.items(), self.drawings([*counts]), strict=True)
        ]

    def rules(self, columns: Columns, rules: Patterns) -> list[Answer]:
        drawings = self.artist.patterns(columns.codes(rules))
        fields = {"antecedent": drawings[: rules.number], "consequent": drawings[rules.number :]}
        fields |= {name: columns.column(rules, name).tolist() for name in ("count", "confidence", "lift")}
        return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]

    def table(self, table: Table, batch: Patterns) -> Answer:
        """A row's `numbers` are those of `columns`, and then those of the folded `classes`."""
        columns = table.columns
        if len(columns.cells) == 1:
            rows = self.patterns(dict(zip(codes_in(batch), batch.counts.tolist(), strict=True)))
        else:
            rows = self.rules(columns, batch) if batch.number else []
        names, classes = list(dict.fromkeys([*sortable(columns), table.order])), _folded(columns)
        numbers = columns.numbers(batch)
        for row, *figures in zip(rows, *(numbers[name].tolist() for name in names + classes), strict=True):
            row["numbers"] = list(map(_plain, figures))
        shown = [P_VALUE if name == LOG_P else name for name in columns.shown]
        described = [
            {"name": name, "help": _help(name), "shown": name in shown, "by": table.ranking(name).by} for name in names
        ]
        folded = [name.removeprefix(BY_CLASS) for name in classes]
        return {"rows": rows, "columns": described, "classes": folded, "order": table.order}
