"""Lengths of time in options: a number in the units of the input's times or, with dates, a number and a unit."""

import re
from datetime import timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from vatmine.errors import InputError
from vatmine.vat.records import Clock

UNITS = {
    "us": Fraction(1, 1_000_000),
    "ms": Fraction(1, 1000),
    **dict.fromkeys(["s", "sec", "second", "seconds"], Fraction(1)),
    **dict.fromkeys(["min", "minute", "minutes"], Fraction(60)),
    **dict.fromkeys(["h", "hour", "hours"], Fraction(3600)),
    **dict.fromkeys(["d", "day", "days"], Fraction(86_400)),
    **dict.fromkeys(["w", "week", "weeks"], Fraction(604_800)),
}
FORM = re.compile(r"([+-]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[+-]?\d{1,2})?) *([a-z]*)")


class Duration(NamedTuple):
    option: str
    text: str
    amount: Fraction  # in seconds, if it has a unit
    has_unit: bool

    @classmethod
    def of(cls, option: str, value: Any) -> "Duration":
        text = f"{value // timedelta(microseconds=1)}us" if isinstance(value, timedelta) else str(value).strip()
        parts = FORM.fullmatch(text.lower())
        if not parts or (parts[2] and parts[2] not in UNITS):
            raise InputError(
                f"{option} {text!r} is not a length of time; give a number such as 30 or, with dates, "
                "a number and one of us, ms, s, min, h, d, w"
            )
        amount = Fraction(parts[1]) * UNITS.get(parts[2], 1)
        if amount < 0:
            raise InputError(f"{option} {text} is negative; give 0 or more")
        return cls(option, text, amount, bool(parts[2]))

    def ticks(self, clock: Clock) -> Fraction:
        given = f"{self.option} {self.text}"
        if self.has_unit and not clock.dates:
            raise InputError(f"{given} has a unit, but the times are not dates; give a plain number")
        if clock.dates and self.amount and not self.has_unit:
            raise InputError(f"{given} needs a unit, as the times are dates; write {self.text}min or {self.text}d, say")
        return self.amount * clock.ticks


def in_units(time: int, clock: Clock) -> int | float:
    """A time in the input's own units; for dates, in seconds."""
    whole, rest = divmod(time, clock.ticks)
    return time / clock.ticks if rest else whole
