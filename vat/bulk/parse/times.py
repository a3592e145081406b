"""Times as whole units and billionths: plain numbers, and dates in ISO 8601 or another common spelling.

A date counts seconds from 1970, in UTC if it names a zone. A time of day alone counts them from midnight.
"""

from vatmine.vat.bulk.parse.scan import MINUS, PLUS, SPACE, ZERO, is_digit
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.texts import Texts

BAD, NUMBER, DATE, HOUR = range(4)  # what a value is
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = range(3)  # the readings of 01-02-03
ROOMY = (1 << 63) // 10
BILLION, DAY = 10**9, 86400
DOT, COMMA, SLASH, COLON, TYPED = b".,/:\xff"


def _keys(words: str) -> tuple[int, ...]:
    return tuple(int.from_bytes(word.encode()) for word in words.split())


MONTHS = _keys("jan feb mar apr may jun jul aug sep oct nov dec")
FILLERS = _keys("mon tue wed thu fri sat sun st nd rd th of")
AM, PM, ISO_T, AT, ZULU, UTC, GMT = _keys("am pm t at z utc gmt")


@inline
def _byte(text: U8, at: int) -> int:
    return int(text[at]) if at < len(text) else 0


@kernel
def _digits(text: U8, at: int) -> tuple[int, int]:
    """The value of up to 19 digits, and where they end. It stops at a digit that would take it past 63 bits."""
    value, stop = 0, at + 19
    while at < stop and value < ROOMY and is_digit(_byte(text, at)):
        value, at = 10 * value + text[at] - ZERO, at + 1
    return value, at


@kernel
def _word(text: U8, at: int) -> tuple[int, int]:
    """The first three letters of a word in lower case, and where it ends. Blanks and commas before it are skipped."""
    while _byte(text, at) == SPACE or _byte(text, at) == COMMA:
        at += 1
    key, first = 0, at
    while 97 <= _byte(text, at) | 32 <= 122:
        key, at = key << 8 | text[at] | 32 if at < first + 3 else key, at + 1
    return key, at


@kernel
def _fraction(text: U8, at: int) -> tuple[int, int]:
    """The billionths after the point at `at`, and where their digits end."""
    nanos, unit = 0, BILLION
    at += 1
    while unit > 1 and is_digit(_byte(text, at)):
        unit //= 10
        nanos, at = nanos + unit * (text[at] - ZERO), at + 1
    return nanos, at


@inline
def _number(text: U8) -> tuple[bool, int, int]:
    first = int(_byte(text, 0) == TYPED)
    negative = _byte(text, first) == MINUS
    whole, at = _digits(text, first + negative)
    valid, nanos = at > first + negative, 0
    if _byte(text, at) == DOT:
        nanos, at = _fraction(text, at)
    if negative:
        whole, nanos = -whole - (nanos > 0), (BILLION - nanos) % BILLION
    return valid and at == len(text), whole, nanos


@inline
def _days(year: int, month: int, day: int) -> int:
    """Days from 1970, counting years from March so that a leap day comes last."""
    year, month = year - (month < 3), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 + day - 719469


@inline
def _date(text: U8, order: int) -> tuple[int, int, bool]:
    """Days from 1970, where the date ends (0 if there is none), and whether the order mattered."""
    a = b = c = count = month = at = first_width = last_width = 0
    while count + (month > 0) < 3:
        if is_digit(_byte(text, at)):
            value, end = _digits(text, at)
            a, b, c, count, last_width, at = b, c, value, count + 1, end - at, end
            first_width = last_width if count == 1 else first_width
        elif at and (_byte(text, at) == MINUS or _byte(text, at) == SLASH or _byte(text, at) == DOT):
            at += 1
        else:
            key, end = _word(text, at)
            known = end > at and key == 0
            for i in range(12):
                if key == MONTHS[i] and not month:
                    month, known = i + 1, True
                known |= key == FILLERS[i]
            if not known:
                return 0, 0, False
            at = end
    open_order = not month and first_width <= 2
    if month:
        year, day, width = (b, c, first_width) if first_width > 2 else (c, b, last_width)
    elif first_width > 2 or order == YEAR_FIRST:
        year, month, day = a, b, c
        width = first_width if first_width > 2 or text[first_width] == MINUS else 0
    else:
        year, month, day, width = (c, b, a, last_width) if order == DAY_FIRST else (c, a, b, last_width)
    if width == 2:
        year += 2000 if year < 69 else 1900
    if not ((width == 2 or width == 4) and 1 <= month <= 12 and 1 <= day <= 31):
        return 0, 0, open_order
    days = _days(year, month, day)
    return days, at if days < _days(year + month // 12, month % 12 + 1, 1) else 0, open_order


@inline
def _sixtieths(text: U8, at: int) -> tuple[int, int]:
    """The two digits after a colon, if there is one. It ends at -1 if they are out of range."""
    if at < 0 or _byte(text, at) != COLON:
        return 0, at
    value, end = _digits(text, at + 1)
    return value, end if end == at + 3 and value < 60 else -1


@inline
def _zone(text: U8, at: int) -> tuple[int, int]:
    """Seconds ahead of UTC, and where the zone ends."""
    sign = _byte(text, at)
    if sign != PLUS and sign != MINUS:
        return 0, at
    value, end = _digits(text, at + 1)
    hours, minutes = value // 100, value % 100
    if end == at + 3:
        hours = value
        minutes, end = _sixtieths(text, end)
    elif end != at + 5:
        return 0, -1
    return (3600 * hours + 60 * minutes) * (1 if sign == PLUS else -1), end if hours < 24 else -1


@inline
def _clock(text: U8, first: int) -> tuple[bool, int, int]:
    hours, at = _digits(text, first)
    valid, nanos = 0 < at - first <= 2, 0
    minutes, at = _sixtieths(text, at)
    seconds, at = _sixtieths(text, at)
    if at < 0 or not valid:
        return False, 0, 0
    if at > first + 6 and (_byte(text, at) == DOT or _byte(text, at) == COMMA):
        nanos, at = _fraction(text, at)
    key, at = _word(text, at)
    if key == AM or key == PM:
        valid, hours = valid and 1 <= hours <= 12, hours % 12 + 12 * (key == PM)
        key, at = _word(text, at)
    ahead, at = _zone(text, at)
    seconds += 3600 * hours + 60 * minutes
    valid = valid and seconds <= DAY and (key == 0 or key == ZULU or key == UTC or key == GMT)
    return valid and at == len(text), seconds - ahead, nanos


@kernel
def _moment(text: U8, order: int) -> tuple[int, int, int, bool]:
    days, at, open_order = _date(text, order)
    if at == len(text):
        return DATE if at else BAD, days * DAY, 0, open_order
    if at == 0:
        kind, days, key = HOUR, 0, 0
    else:
        kind, (key, at) = DATE, _word(text, at)
        if key == AT:
            key, at = _word(text, at)
    valid, seconds, nanos = _clock(text, at)
    valid = (
        valid and (key == 0 or key == ISO_T) and (kind == DATE or _byte(text, 1) == COLON or _byte(text, 2) == COLON)
    )
    return kind if valid else BAD, days * DAY + seconds, nanos, open_order


@kernel
def parse_times(values: Texts, order: int, kinds: U8, whole: I64, nanos: I32) -> int:
    """Gives 1 if another order might read some value differently."""
    mattered = False
    for i in range(len(kinds)):
        text = values.data[values.starts[i] : values.starts[i + 1]]
        valid, whole[i], nanos[i] = _number(text)
        kinds[i] = NUMBER
        if not valid:
            kinds[i], whole[i], nanos[i], open_order = _moment(text, order)
            mattered |= open_order
    return mattered
