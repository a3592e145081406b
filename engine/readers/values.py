"""Python's values as the bytes of labels and cells."""

import datetime
import marshal
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import reduce
from numbers import Number
from operator import iadd
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import LONGEST, TYPED, spell
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse import cells
from vatmine.vat.bulk.parse.marshalled import STEP, VERSION, parse_integers
from vatmine.vat.jit import I32, I64
from vatmine.vat.texts import Texts, starts_of, texts_of

MEMBER = bytes([cells.MEMBER])
COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
PLAIN_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")
SPACED = re.compile(r"[-+]?\d{1,3}([\s']\d{3})+([.,]\d+)?")
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
ABSENT, PRESENT = {"", "false", "no", "f", "n"}, {"true", "yes", "t", "y"}
Speller = Callable[[Any], bytes]


def _is_absent(value: Any) -> bool:
    if isinstance(value, float | np.floating | Decimal | datetime.date | np.datetime64):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "MaskedConstant")


def as_text(value: Any) -> bytes:
    """A value as a text file would hold it. None and NaN are empty."""
    if isinstance(value, str):
        return value.strip().encode()
    if _is_absent(value):
        return b""
    if isinstance(value, COLLECTIONS):
        return b"".join(MEMBER + as_text(member) for member in value)
    if isinstance(value, bytes | memoryview):
        return as_text(str(value, "utf-8"))
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").encode()
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(value).removesuffix(" 00:00:00").encode()
    return str(value).encode()


def as_label(value: Any) -> bytes:
    """A value as a label that comes back as it was given, but trimmed. None and NaN are empty, which is no item."""
    if type(value) is int:
        return b"%b%d" % (TYPED, value)
    if isinstance(value, str):
        value = value.strip()
    spelled = b"" if _is_absent(value) else spell(value)
    if len(spelled) > LONGEST:
        raise InputError(f"the label {str(value)[:20]!r}... has over {LONGEST:,} bytes; shorten it")
    return spelled


def as_cell(value: Any) -> bytes:
    """A cell of a table from Python: numbers stay numbers, and all else is text."""
    if isinstance(value, int | float | np.number | np.bool_) and not isinstance(value, np.timedelta64):
        return as_label(value)
    if isinstance(value, COLLECTIONS):
        return b"".join(MEMBER + as_cell(member) for member in value)
    return as_text(value)


def number_of(text: str) -> Decimal | None:
    """A number as people write it. 1,234 is none, as its comma could mark thousands or decimals."""
    if SPACED.fullmatch(text):
        text = re.sub(r"[\s']", "", text).replace(",", ".")
    if "," in text:
        if re.fullmatch(r"[-+]?(\d{1,3}(,\d{3})+\.\d+|\d{1,3}(,\d{3}){2,})", text):
            text = text.replace(",", "")
        elif re.fullmatch(r"[-+]?(\d{1,3}(\.\d{3})+,\d+|\d+,\d+)", text) and not EITHER_WAY.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
    return Decimal(text) if PLAIN_NUMBER.fullmatch(text) else None


def amount_of(text: str) -> int:
    """0 for absent, 1 for present, 2 for a number that also means present, and -1 for neither."""
    if (word := text.casefold()) in ABSENT or word in PRESENT:
        return int(word in PRESENT)
    number = number_of(text)
    return -1 if number is None or number < 0 else int(number) if number in (0, 1) else 2


class _Numbers(dict[Any, int]):
    def __missing__(self, label: Any) -> int:
        number = self[label] = len(self)
        return number


def _has_twins(kinds: set[type]) -> bool:
    """Whether values of these types may be equal and yet be spelled differently, as 1, 1.0 and True are."""
    numbers = {int if issubclass(kind, np.integer) else kind for kind in kinds if issubclass(kind, Number | np.bool_)}
    return len(numbers) > 1 or Decimal in kinds


def number_cells(cells: Sequence[Any], speller: Speller) -> tuple[I32, Texts]:
    """As `number_values`, for values of any type."""
    if set(map(type, cells)) <= {str, int, float, type(None)}:
        return number_values(cells, speller)
    return number_values(list(map(speller, cells)), bytes)


def number_values(values: Sequence[Any], speller: Speller) -> tuple[I32, Texts]:
    """A number for each value, and the spelling of each number."""
    numbers = _Numbers()
    try:
        codes = np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))
        if not set(map(type, numbers)) <= {str, bytes} and _has_twins(set(map(type, values))):
            return number_values(list(map(speller, values)), bytes)
        return codes, texts_of(map(speller, numbers))
    except (TypeError, UnicodeError) as error:
        raise InputError(f"a label is text, a number or a tuple of those ({error}); check the kind") from None


def flatten(lists: Iterable[Iterable[Any]]) -> list[Any]:
    return reduce(iadd, (each.tolist() if isinstance(each, np.ndarray) else each for each in lists), [])


def _integer_lists(lists: list[Any], labeller: Labeller, speller: Speller) -> tuple[I64, I32, Texts] | None:
    first = next(filter(len, lists), None)
    if first is None or type(next(iter(first))) is not int:
        return None
    try:
        text = np.frombuffer(marshal.dumps(lists, VERSION), np.uint8)
    except ValueError:
        return None
    starts, labels = np.zeros(len(lists) + 1, np.int64), np.empty(len(text) // STEP, np.int32)
    plain, found = labeller.run(text, lambda table: parse_integers(text, table, starts, labels))
    return (starts, labels[: starts[-1]], texts_of(map(speller, found.data.view("<i4").tolist()))) if plain else None


def number_lists(lists: list[Any], labeller: Labeller, speller: Speller) -> tuple[I64, I32, Texts]:
    """Collections of labels as offsets, numbers and the spelling of each number."""
    if fast := _integer_lists(lists, labeller, speller):
        return fast
    plain = set(map(type, lists)) <= {list, tuple, set, frozenset}
    return starts_of(map(len, lists)), *number_values(reduce(iadd, lists, []) if plain else flatten(lists), speller)
