"""Ids as keys that sort shorter ids first: numbers where all ids are plain numbers, and else text after its length."""

from vatmine.vat.bulk.parse.cells import MOST_DIGITS
from vatmine.vat.bulk.parse.scan import ZERO, is_digit
from vatmine.vat.jit import I64, U8, kernel
from vatmine.vat.jit.ops import as_i32, copy
from vatmine.vat.texts import Texts

LONG = 255  # in place of a length: four bytes of length follow


@kernel
def read_numbers(texts: Texts, mark: U8, numbers: I64) -> int:
    """Whether each string is `mark` and then a number just as `spell_numbers` writes it."""
    for i in range(len(numbers)):
        start, end = texts.starts[i] + len(mark), texts.starts[i + 1]
        if not 0 < end - start < MOST_DIGITS or (texts.data[start] == ZERO and end - start > 1):
            return False
        if len(mark) and texts.data[start - 1] != mark[0]:
            return False
        number = 0
        for at in range(start, end):
            if not is_digit(texts.data[at]):
                return False
            number = 10 * number + texts.data[at] - ZERO
        numbers[i] = number
    return True


@kernel
def add_lengths(texts: Texts, chosen: I64, out: Texts) -> None:
    at = out.starts[0] = 0
    for i in range(len(chosen)):
        start = texts.starts[chosen[i]]
        length = texts.starts[chosen[i] + 1] - start
        out.data[at] = min(length, LONG)
        if length >= LONG:
            as_i32(out.data[at + 1 : at + 5])[0] = length
            at += 4
        copy(out.data, at + 1, texts.data, start, length)
        at += 1 + length
        out.starts[i + 1] = at
