"""The checks that options share. Each takes a value and the option's name, and returns the value in its one form."""

import math
import os
import re
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

from vatmine.errors import InputError

LARGEST = 10**18  # of a whole number, so that a few times it still fit in 64 bits
HUGE_EXPONENT = re.compile(r"[eE][-+]?0*\d{4}")  # expanding it exactly would take for ever


def flag(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")


def whole(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{flag(name)} {value!r} is out of range; give a whole number of at least {least}")
    if value > LARGEST:
        raise InputError(f"{flag(name)} is out of range; give a whole number of at most {LARGEST:,}")
    return int(value)


def one_of(value: Any, name: str, choices: Iterable[str]) -> str:
    if value not in choices:
        raise InputError(f"{flag(name)} {value!r} is unknown; choose from {', '.join(choices)}")
    return str(value)


def exact_fraction(value: Any, name: str) -> Fraction:
    """`0.07`, `"0.07"` and `"7%"` are all 7/100."""
    text = str(value).strip()
    if HUGE_EXPONENT.search(text):
        raise InputError(f"{flag(name)} {text} is out of range; give an exponent of at most three digits")
    try:
        return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{flag(name)} {text} is not a number; write a fraction such as 0.05, or 5%") from None


def share(value: Any, name: str) -> Fraction:
    if not 0 <= (fraction := exact_fraction(value, name)) <= 1:
        raise InputError(f"{flag(name)} {value} is out of range; give 0 to 1, or 0% to 100%")
    return fraction


def seconds(value: Any, name: str, may_be_zero: bool = False) -> float:
    if isinstance(value, bool | str) or not (value > 0 or (value == 0 and may_be_zero)):
        raise InputError(f"{flag(name)} {value!r} is out of range; give a number of seconds above 0")
    return float(value) if value < LARGEST else math.inf


def size_in_bytes(value: Any, name: str) -> int:
    """`256M`, `1.5 GB` and `512MiB` are in powers of 1024; a bare number is bytes."""
    match = re.fullmatch(r"(\d{1,30}(?:\.\d*)?) *(?:([KMGT])I?)?B?", str(value).strip().upper())
    if not match:
        raise InputError(f"{flag(name)} {value} is not a size; write it like 256M or 4G")
    return min(int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")), LARGEST)


def folder(value: Any, name: str) -> str:
    if not os.path.isdir(value):
        raise InputError(f"{flag(name)} {value}: no such folder; create it or name another")
    return str(os.path.abspath(value))


def labels(value: Any, _name: str) -> tuple[Hashable, ...]:
    """One label, or several."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
