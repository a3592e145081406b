"""SPMF's sequences: `<time> 1 2 -1 3 -1 -2`. `state[SIGNAL]` is set if the text has `@ITEM=` lines."""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.numbers import parse_decimal
from vatmine.vat.bulk.parse.scan import (
    MINUS_ONE,
    MINUS_TWO,
    NOT_A_NUMBER,
    RECORDS,
    SIGNAL,
    Parsed,
    end_record,
    fail,
    integer,
    is_pair,
    line_end,
    next_token,
)
from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import U8, inline, kernel

CUT_SHORT, AFTER_END, BAD_STAMP, FALLING, SOME_STAMPS, LATE_NAME, NO_UTILITIES, BAD_VALUES = range(1, 9)
FAULTS = {
    CUT_SHORT: "the sequence is cut short; end it with -1 -2",
    AFTER_END: "there is more after -2; put each sequence on a line of its own",
    BAD_STAMP: "a time stamp is a whole number at the start of its event, such as <12>",
    FALLING: "the time stamps go backwards; put the events in order",
    SOME_STAMPS: "only some events have a time stamp; give one to all or none",
    LATE_NAME: "an @ITEM= line follows a sequence; move it to the top of the file",
    NO_UTILITIES: "the line is not items:total:values, as those before are; mend it",
    BAD_VALUES: "the values are not one number for each item; mend the line",
}
HASH, PERCENT, AT_SIGN, LESS, GREATER, COLON = b"#%@<>:"
ITEM_NAME = int.from_bytes(b"@ITEM=", "little")


@inline
def _sequence(text: U8, table: Table, out: Parsed, at: int, bare: bool) -> tuple[int, int]:
    """Read a line. Gives a fault or 0, and where it stopped."""
    rows = first = opened = out.starts[out.state[RECORDS]]
    time, events, stamps = 1, 0, 0
    while True:
        start, at = next_token(text, at)
        if start == at and not (bare and events == 0):
            return CUT_SHORT, start
        last = start == at or is_pair(text, start, at, MINUS_TWO)
        if last or is_pair(text, start, at, MINUS_ONE):
            events += rows > opened or not last
            if stamps and stamps != events:
                return SOME_STAMPS, start
            if last:
                break
            time, opened = time + 1, rows
        elif text[start] == LESS and text[at - 1] == GREATER:
            time = integer(text, start + 1, at - 1)
            if time == NOT_A_NUMBER or rows > opened:
                return BAD_STAMP, start
            if stamps and rows > first and time < out.times[rows - 1]:
                return FALLING, start
            stamps += 1
        else:
            out.labels[rows], out.times[rows] = intern(table, text, start, at), time
            rows += 1
    end_record(out, rows)
    start, at = next_token(text, at)
    return AFTER_END if start < at else 0, start


@inline
def _next_colon(text: U8, at: int, stop: int) -> int:
    while at < stop and text[at] != COLON:
        at += 1
    return at


@inline
def _valued_itemset(text: U8, table: Table, out: Parsed, at: int) -> tuple[int, int]:
    """Read a line `items:total:values`. Gives a fault or 0, and where it stopped.

    The values go to `ids`, as decimals. There is room, as each item and its value take four bytes.
    """
    first = rows = out.starts[out.state[RECORDS]]
    stop = line_end(text, at)
    items_end = _next_colon(text, at, stop)
    total_end = _next_colon(text, items_end + 1, stop)
    if total_end >= stop:
        return NO_UTILITIES, at
    values_end = _next_colon(text, total_end + 1, stop)
    start, at = next_token(text, at)
    while start < items_end:
        out.labels[rows], out.times[rows] = intern(table, text, start, min(at, items_end)), 1
        rows += 1
        start, at = next_token(text, at)
    at = total_end + 1
    for row in range(first, rows):
        start, at = next_token(text, at)
        if start >= values_end or not parse_decimal(text, start, min(at, values_end), out.ids[3 * row :]):
            return BAD_VALUES, total_end
    if next_token(text, at)[0] < values_end:
        return BAD_VALUES, total_end
    end_record(out, rows)
    return 0, stop


@kernel
def parse_spmf(text: U8, table: Table, out: Parsed, bare: bool, valued: bool) -> int:
    """With `bare`, a line that has no -1 and no -2 is one event, as in SPMF's files of itemsets."""
    at = 0
    while at < len(text):
        at, end = next_token(text, at)
        if text[at] == HASH or text[at] == PERCENT or text[at] == AT_SIGN:
            if word_at(text, at) & (1 << 48) - 1 == ITEM_NAME:
                if out.state[RECORDS]:
                    return fail(out, LATE_NAME, at)
                out.state[SIGNAL] = 1
            at = line_end(text, at)
        elif at < end:
            if valued:
                fault, at = _valued_itemset(text, table, out, at)
            else:
                fault, at = _sequence(text, table, out, at, bare)
            if fault:
                return fail(out, fault, at)
        at += 1
    return 0
