"""Rows of a long table as byte strings that an external sort brings together by id.

A piece is a run of neighbouring rows with one id and class: the id, the first row's number, the class, and then each
item, after its time if there are times. A string is its length and its bytes. So pieces sort by id, shorter ids first,
and those of one id stay in input order.
"""

from typing import NamedTuple

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.words import same_bytes, word_at
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i32, as_i64, copy
from vatmine.vat.texts import Texts

LONG = 255  # in place of a length: four bytes of length follow
NUMBER, TIME, LENGTH = 5, 12, 5  # bytes of a row number, of a time, and at most of a length
PIECE = 4096  # bytes from which a run goes on in a new piece


class Coded(NamedTuple):
    """String i is `texts[codes[i]]`."""

    codes: I32
    texts: Texts


class Rows(NamedTuple):
    """Row i has the items from `starts[i]` to `starts[i + 1]`. Classes and times may be left empty."""

    ids: Coded
    classes: Coded
    starts: I64
    items: Coded
    whole: I64
    nanos: I32


class Groups(NamedTuple):
    """Room for records: their offsets, their ids and classes as pairs of offsets in the pieces, and their items."""

    starts: I64
    ids: I64
    classes: I64
    labels: I32
    whole: I64
    nanos: I32


@inline
def _put(data: U8, at: int, strings: Coded, i: int) -> int:
    start = strings.texts.starts[strings.codes[i]]
    length = strings.texts.starts[strings.codes[i] + 1] - start
    data[at] = min(length, LONG)
    if length >= LONG:
        as_i32(data[at + 1 : at + 5])[0] = length
        at += 4
    if length <= 8:
        as_i64(data[at + 1 : at + 9])[0] = word_at(strings.texts.data, start)
    else:
        copy(data, at + 1, strings.texts.data, start, length)
    return int(at + 1 + length)


@inline
def _get(data: U8, at: int) -> tuple[int, int]:
    if data[at] < LONG:
        return at + 1, at + 1 + data[at]
    return at + 5, at + 5 + as_i32(data[at + 1 : at + 5])[0]


@inline
def _repeats(strings: Coded, row: int) -> bool:
    return len(strings.codes) == 0 or strings.codes[row] == strings.codes[row - 1]


@kernel
def pack(rows: Rows, first: int, pieces: Texts) -> int:
    """Gives the number of pieces. `first` is the first row's number. The data needs 8 bytes to spare."""
    data, at, count = pieces.data, 0, 0
    for row in range(len(rows.ids.codes)):
        if (
            not (row and _repeats(rows.ids, row) and _repeats(rows.classes, row))
            or at > pieces.starts[count - 1] + PIECE
        ):
            pieces.starts[count] = at
            count, at = count + 1, _put(data, at, rows.ids, row)
            for i in range(NUMBER):
                data[at + i] = first + row >> 8 * (NUMBER - 1 - i)
            data[at + NUMBER] = 0
            at = _put(data, at + NUMBER, rows.classes, row) if len(rows.classes.codes) else at + NUMBER + 1
        for item in range(rows.starts[row], rows.starts[row + 1]):
            if len(rows.whole):
                as_i64(data[at : at + 8])[0] = rows.whole[row]
                as_i32(data[at + 8 : at + TIME])[0] = rows.nanos[row]
                at += TIME
            at = _put(data, at, rows.items, item)
    pieces.starts[count] = at
    return count


@inline
def _same(data: U8, start: int, end: int, other: int, other_end: int) -> bool:
    return end - start == other_end - other and same_bytes(data, start, data, other, end - start)


@inline
def _continues(pieces: Texts, piece: int) -> bool:
    start, end = _get(pieces.data, pieces.starts[piece])
    other, other_end = _get(pieces.data, pieces.starts[piece - 1])
    return _same(pieces.data, start, end, other, other_end)


@kernel
def last_record(pieces: Texts) -> int:
    """The first piece with the last id."""
    piece = len(pieces.starts) - 2
    while piece > 0 and _continues(pieces, piece):
        piece -= 1
    return piece


@kernel
def unpack(pieces: Texts, timed: bool, table: Table, out: Groups) -> int:
    """Gives the number of records, or its negative if the last of them has two classes."""
    data, record, items = pieces.data, -1, 0
    for piece in range(len(pieces.starts) - 1):
        start, end = _get(data, pieces.starts[piece])
        named, at = _get(data, end + NUMBER)
        if piece == 0 or not _continues(pieces, piece):
            record += 1
            out.ids[2 * record], out.ids[2 * record + 1] = start, end
            out.classes[2 * record] = out.classes[2 * record + 1] = 0
        if named < at:
            known, known_end = out.classes[2 * record], out.classes[2 * record + 1]
            if known and not _same(data, named, at, known, known_end):
                return -record - 1
            out.classes[2 * record], out.classes[2 * record + 1] = named, at
        while at < pieces.starts[piece + 1]:
            if timed:
                out.whole[items], out.nanos[items] = word_at(data, at), word_at(data, at + 8)
                at += TIME
            start, at = _get(data, at)
            out.labels[items] = intern(table, data, start, at)
            items += 1
        out.starts[record + 1] = items
    return record + 1


@inline
def _merge(times: I64, rows: I32, spare: I32, low: int, middle: int, high: int) -> None:
    copy(spare, 0, rows, low, middle - low)
    left, right = 0, middle
    while left < middle - low:
        if right < high and times[rows[right]] < times[spare[left]]:
            rows[low + left + right - middle] = rows[right]
            right += 1
        else:
            rows[low + left + right - middle] = spare[left]
            left += 1


@kernel
def order_by_time(starts: I64, times: I64, rows: I32, spare: I32) -> None:
    """Sort each record's part of `rows`, which holds 0, 1, 2..., by time. Rows of equal time keep their order."""
    for record in range(len(starts) - 1):
        first, stop, width = starts[record], starts[record + 1], 1
        while width < stop - first:
            for middle in range(first + width, stop, 2 * width):
                if times[rows[middle]] < times[rows[middle - 1]]:
                    _merge(times, rows, spare, middle - width, middle, min(middle + width, stop))
            width *= 2
