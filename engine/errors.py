"""The failures that users are told about. Each message is one line: where, the cause, and the remedy.

A message is written for the command, with flags. Python's users read it with keywords in their place.
"""

import importlib
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

# A flag, and its value if it is a number, quoted, a placeholder, or a word after a flag that takes one of a few words.
_FLAG = r"""(?x)
    (?<!\w)'[^']*' | (?<!\w)"[^"]*" | \bvatmine\ [a-z]+\ [^;`]*  # quotations and whole commands stay as they are
    | (?<![\w/-])--(?P<name>[a-z][a-z-]*[a-z])
    (?: \ (?P<value>
        -?\d[\w.%/-]*(?<![.]) | '[^']*' | [A-Z]+\b
        | (?:(?<=-only\ )|(?<=-kind\ )|(?<=-format\ )|(?<=-store\ )|(?<=-algorithm\ )|(?<=-order\ )|(?<=-encoding\ )
          |(?<=-sort-by\ )) (?!(?:and|or|out|is|does|to|needs|for|with|if)\b) [a-z][\w-]*
    ) )?
"""


def _as_keyword(match: re.Match[str]) -> str:
    name, value = match["name"], match["value"]
    if name is None:
        return match[0]
    if name.startswith("no-"):
        return f"{name[3:]}=False"
    keyword = "class_" if name == "class" else name.replace("-", "_")
    if value is None:
        return keyword
    is_literal = value.startswith("'") or (value.isupper() and value.isalpha()) or re.fullmatch(r"[-\d.e]+", value)
    return f"{keyword}={value if is_literal else repr(value)}"


def in_keywords(message: str) -> str:
    """`give --min-count 5 or --only closed` becomes `give min_count=5 or only='closed'`."""
    return re.sub(_FLAG, _as_keyword, message) if "--" in message else message


class VatmineError(Exception):
    """A failure that needs a message and no traceback."""

    status = 1

    @property
    def message(self) -> str:
        """As the command gives it."""
        return super().__str__()

    def __str__(self) -> str:
        return in_keywords(self.message)

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}", *getattr(self, "__notes__", [])]


class Offer(NamedTuple):
    """Options that would get past a refusal. Each takes the place of one that was given; None takes that one away."""

    options: dict[str, Any]
    meaning: str = ""

    @classmethod
    def showing(cls, options: dict[str, Any], meaning: str, first: list[str], between: str = ", ") -> "Offer":
        """With the start of the first record that it gives."""
        items = [" ".join(item.replace("`", "'").split())[:40] for item in first[:4]] + ["..."] * (len(first) > 4)
        return cls(options, f"{meaning}; first: {between.join(filter(str.isprintable, items)) or 'no items'}")

    @property
    def flags(self) -> list[str]:
        return ["--" + name.strip("_").replace("_", "-") for name in self.options]

    def words(self) -> Iterator[str]:
        """As the arguments of a command."""
        for flag, value in zip(self.flags, self.options.values(), strict=True):
            if isinstance(value, bool):
                yield flag if value else f"--no-{flag[2:]}"
            elif value is not None:
                for each in value if isinstance(value, list) else [value]:
                    yield from (flag, each)

    def as_flags(self) -> str:
        import shlex

        return shlex.join(self.words()) or f"no {' or '.join(self.flags)}"

    def as_keywords(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


class InputError(VatmineError, ValueError):
    """Bad options or bad input. `offers` are the ways to read it all the same, the likeliest first."""

    status = 2

    def __init__(self, cause: str, *offers: Offer) -> None:
        super().__init__(cause)
        self.cause, self.offers = cause, offers

    def _remedy(self, spell: Callable[[Offer], str]) -> str:
        ways = [f"`{spell(offer)}`" + (f" ({offer.meaning})" if offer.meaning else "") for offer in self.offers]
        return f". Try {' or '.join(ways)}" if ways else ""

    def spelled(self, spell: Callable[[Offer], str]) -> str:
        return self.cause + self._remedy(spell)

    @property
    def message(self) -> str:
        return self.spelled(Offer.as_flags)

    def __str__(self) -> str:
        return in_keywords(self.cause) + self._remedy(Offer.as_keywords)


class BudgetError(InputError):
    """The job cannot be done within `memory`."""


class AlphabetError(BudgetError):
    """More labels are frequent than one search can hold."""


class StorageError(VatmineError):
    """The disk refused a read or a write. The last checkpoint is intact."""


class DamageError(StorageError):
    """Stored bytes are missing, or are not the ones that were written."""


class Stopped(VatmineError):
    """A time limit or a signal ended the work early."""

    def __init__(self, message: str, status: int = 3) -> None:
        super().__init__(message)
        self.status = status


class NoRoom(Stopped):
    """The patterns will not fit on the disk. The work ended while there was still room."""


class Note(UserWarning):
    """Something to know about an answer. The command prints it; Python shows it as a warning."""

    def __str__(self) -> str:
        return in_keywords(super().__str__())


def remark(text: str) -> None:
    """Warn with a `Note`, which Python shows beside the line of the user's code that led to it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("vatmine.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(Note(text), stacklevel=level)


def _requirements(extra: str) -> Iterator[str]:
    """The libraries themselves, since vatmine may have come from a folder or an address that pip no longer knows."""
    from importlib.metadata import requires

    for requirement, _, marker in (line.partition(";") for line in requires("vatmine") or ()):
        if marker.strip() == f'extra == "{extra}"':
            if own := re.fullmatch(r"vatmine\[(.*)\] *", requirement):
                yield from (each for other in own[1].split(",") for each in _requirements(other))
            else:
                yield requirement.strip()


def need(module: str, extra: str) -> Any:
    """Import an optional library, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        import shlex

        command = shlex.join([sys.executable, "-m", "pip", "install", *_requirements(extra)])
        raise InputError(f"this needs {module}, of the extra {extra!r}; run {command}") from error
