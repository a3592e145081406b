"""SPMF's sequences: `<time> 1 2 -1 3 -1 -2`. `state[SIGNAL]` is set if the text has `@ITEM=` lines."""

from vatmine.vat.bulk.dictionary import Table, intern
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

CUT_SHORT, AFTER_END, BAD_STAMP, FALLING, SOME_STAMPS, LATE_NAME, NO_UTILITIES = range(1, 8)
FAULTS = {
    CUT_SHORT: "the sequence is cut short; end it with -1 -2",
    AFTER_END: "there is more after -2; put each sequence on a line of its own",
    BAD_STAMP: "a time stamp is a whole number at the start of its event, such as <12>",
    FALLING: "the time stamps go backwards; put the events in order",
    SOME_STAMPS: "only some events have a time stamp; give one to all or none",
    LATE_NAME: "an @ITEM= line follows a sequence; move it to the top of the file",
    NO_UTILITIES: "the line is not items:total:values, as those before are; mend it",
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
def _valued_itemset(text: U8, table: Table, out: Parsed, at: int) -> tuple[int, int]:
    """Read the items of a line `items:total:values`. Gives a fault or 0, and where it stopped."""
    rows, colon, stop = out.starts[out.state[RECORDS]], at, line_end(text, at)
    while colon < stop and text[colon] != COLON:
        colon += 1
    if colon == stop:
        return NO_UTILITIES, at
    start, at = next_token(text, at)
    while start < colon:
        out.labels[rows], out.times[rows] = intern(table, text, start, min(at, colon)), 1
        rows += 1
        start, at = next_token(text, at)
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
