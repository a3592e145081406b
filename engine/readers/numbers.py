"""Read cells as exact decimals, for outcomes and values."""

import numpy as np

from vatmine.readers.strings import untyped, words
from vatmine.readers.values import number_of
from vatmine.vat.bulk.parse.numbers import parse_decimals
from vatmine.vat.decimals import MOST_DIGITS, whole_digits
from vatmine.vat.jit import I64
from vatmine.vat.texts import Texts, texts_of

MOST_WHOLE_DIGITS = 100  # so that a sum of products is still a finite float


def _plain(texts: Texts) -> tuple[I64, np.ndarray]:
    numbers, is_number = np.zeros((texts.number, 3), np.int64), np.empty(texts.number, np.uint8)
    parse_decimals(texts, numbers.ravel(), is_number)
    return numbers, is_number.view(np.bool_)


def read_numbers(cells: Texts) -> tuple[I64, np.ndarray]:
    """The cells as decimals, and which of them are numbers."""
    numbers, is_number = _plain(untyped(cells))
    others = np.flatnonzero(~is_number)
    if len(others):  # such as 1,5 and 12 000
        rewritten = texts_of(str(number_of(text)).encode() for text in words(cells.take(others)))
        numbers[others], is_number[others] = _plain(rewritten)
    return numbers, is_number & (whole_digits(numbers) <= MOST_WHOLE_DIGITS)


def why_no_number(cell: Texts) -> str:
    """What is wrong with the one cell, to follow its name."""
    text = words(cell)[0]
    if not text:
        return "is empty"
    if number_of(text) is not None:
        return f"is {text[:60]!r}, which has over {MOST_DIGITS} digits"
    return f"is {text[:60]!r}, which is no number"
