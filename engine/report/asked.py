"""What a request to the explorer asks."""

import re
from fractions import Fraction

from vatmine.errors import InputError
from vatmine.report import sources
from vatmine.report.choice import Choice
from vatmine.report.patience import Check, Patience
from vatmine.vat.bulk.family.entries import UNBOUNDED


class Asked:
    """The parameters of a request. `check` raises once its sender has gone."""

    def __init__(self, parameters: dict[str, list[str]], check: Check) -> None:
        self.names, self._parameters, self.check = parameters.get("id", []), parameters, check

    def text(self, name: str) -> str:
        return self._parameters.get(name, [""])[-1]

    def number(self, name: str, default: int, most: int = UNBOUNDED) -> int:
        text = self.text(name) or str(default)
        if not re.fullmatch(r"[0-9]{1,19}", text):
            raise InputError(f"The {name.replace('_', ' ')} must be a whole number.")
        return min(int(text), most)

    @property
    def level(self) -> int:
        return self.number("effort", 0, 2)

    @property
    def effort(self) -> sources.Effort:
        return (sources.QUICK, sources.THOROUGH, sources.ENDLESS)[self.level]

    def patience(self) -> Patience:
        return Patience(self.effort.patience, self.check)

    @property
    def choice(self) -> Choice:
        sizes = self.number("min_size", 1), self.number("max_size", UNBOUNDED)
        confidence = Fraction(self.number("min_confidence", 0, 100), 100)
        searches = self.text("search"), self.text("if"), self.text("then")
        return Choice(*searches, self.number("min_count", 0), *sizes, confidence, self.text("by") or None)
