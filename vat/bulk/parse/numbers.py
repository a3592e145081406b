"""Plain decimal numbers, such as -12.50 and 1e-3, as the rows that `vat.decimals` describes."""

from vatmine.vat.bulk.parse.scan import MINUS, NOT_A_NUMBER, PLUS, ZERO, integer, is_digit
from vatmine.vat.decimals import HIGH, LOW, MOST_DIGITS, PLACES, WORD
from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.texts import Texts

POINT, LOWER_E, UPPER_E = b".eE"
LARGEST_EXPONENT = 999
FIRST_DIGIT = WORD // 10


@inline
def _exponent(text: U8, at: int, end: int) -> int:
    """What follows a number's digits, as a power of ten."""
    if at == end:
        return 0
    if text[at] != LOWER_E and text[at] != UPPER_E:
        return NOT_A_NUMBER
    has_plus = at + 2 < end and text[at + 1] == PLUS and text[at + 2] != MINUS
    return integer(text, at + 1 + has_plus, end)


@kernel
def parse_decimal(text: U8, at: int, end: int, row: I64) -> bool:
    """False if this is no plain number, or has too many digits."""
    sign = -1 if at < end and text[at] == MINUS else 1
    at += at < end and (text[at] == MINUS or text[at] == PLUS)
    first, point = at, -1
    high = low = digits = zeros = 0  # zeros wait until another digit follows them
    while at < end and (is_digit(text[at]) or (text[at] == POINT and point < 0)):
        if text[at] == POINT:
            point = at
        elif text[at] == ZERO:
            zeros += digits > 0
        else:
            digits += zeros + 1
            if digits > MOST_DIGITS:
                return False
            for _ in range(zeros + 1):
                high, low = 10 * high + low // FIRST_DIGIT, 10 * (low % FIRST_DIGIT)
            low, zeros = low + text[at] - ZERO, 0
        at += 1
    exponent = _exponent(text, at, end)
    if at - first == (point >= 0) or abs(exponent) > LARGEST_EXPONENT:
        return False
    decimals = at - point - 1 if point >= 0 else 0
    row[HIGH], row[LOW], row[PLACES] = sign * high, sign * low, decimals - zeros - exponent if digits else 0
    return True


@kernel
def parse_decimals(texts: Texts, rows: I64, is_number: U8) -> None:
    for i in range(len(is_number)):
        is_number[i] = parse_decimal(texts.data, texts.starts[i], texts.starts[i + 1], rows[3 * i :])
