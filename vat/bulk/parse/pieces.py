"""Kernels that bring the rows of a long table together by id. A piece is some rows with one id and one class."""

from typing import NamedTuple

from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.bulk.words import AHEAD, fetch_starts, fetch_texts, same_bytes
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.texts import Texts

PIECE, ITEM = 16, 8  # about the bytes that each takes while it is sorted, beside its text and its time


class Coded(NamedTuple):
    """String i is `texts[codes[i]]`."""

    codes: I32
    texts: Texts


class Rows(NamedTuple):
    """Row i has the items from `starts[i]` to `starts[i + 1]`. Classes and times may be left empty."""

    ids: Coded | Numbers
    classes: Coded
    starts: I64
    items: Coded
    whole: I64
    nanos: I32


class Unsorted(NamedTuple):
    """What tells pieces apart, and what they weigh. Ids are `numbers` or `texts`; what is not used is empty."""

    numbers: I64  # these alone are sorted already
    texts: Texts
    classes: Texts
    starts: I64  # of each piece's items; empty if each has one
    spelled: I64  # where the text of each item starts
    item_size: int


class Taken(NamedTuple):
    """Room for pieces, each made of one or more others."""

    sources: I64  # one of those others
    numbers: I64
    lengths: I32
    items: I64  # the places of the items
    counts: I64  # how many pieces and how many items there are, and the sum of what was fetched


@kernel
def cut_pieces(ids: I64, classes: I32, starts: I64, longest: int, sources: I64, lengths: I32) -> int:
    """Make pieces of neighbouring rows, each ending once it has `longest` items. Gives their number."""
    count = length = 0
    for row in range(len(ids)):
        before = max(row - 1, 0)
        goes_on = (row > 0) & (ids[row] == ids[before]) & (length < longest)
        if len(classes):
            goes_on &= classes[row] == classes[before]
        count += not goes_on
        length = length * goes_on + starts[row + 1] - starts[row]
        sources[count - 1], lengths[count - 1] = row, length
    return count


@inline
def _size(texts: Texts, i: int) -> int:
    return int(texts.starts[i + 1] - texts.starts[i])


@inline
def _same(texts: Texts, a: int, b: int) -> bool:
    size = _size(texts, a)
    return size == _size(texts, b) and same_bytes(texts.data, texts.starts[a], texts.data, texts.starts[b], size)


@kernel
def mark_repeats(texts: Texts, repeats: U8) -> None:
    """Mark each string that equals the one before."""
    for i in range(1, len(repeats)):
        repeats[i] = _same(texts, i, i - 1)


@kernel
def _fetch(pieces: Unsorted, coming: I64) -> int:
    total = fetch_starts(pieces.starts, coming, -1) if len(pieces.starts) else 0
    if not len(pieces.numbers):
        total += fetch_texts(pieces.texts, coming, -1)
    if len(pieces.classes.starts) > 1:
        total += fetch_texts(pieces.classes, coming, -1)
    if len(pieces.spelled) > 1:
        for i in range(len(coming)):
            total += pieces.spelled[pieces.starts[coming[i]] if len(pieces.starts) else coming[i]]
    return total


@kernel
def take_pieces(pieces: Unsorted, order: I64, room: int, out: Taken) -> int:
    """Take what is left in `order` until it weighs `room`, joining pieces of one id and class. Gives how many."""
    taken = count = items = length = number = last = 0
    before = order[0]
    while taken < len(order) and room > 0:
        if taken % AHEAD == 0:
            out.counts[2] = _fetch(pieces, order[taken : taken + AHEAD])
        piece = order[taken]
        first, stop = piece, piece + 1
        if len(pieces.starts):
            first, stop = pieces.starts[piece], pieces.starts[piece + 1]
        room -= PIECE + pieces.item_size * (stop - first)
        if len(pieces.numbers):
            number = pieces.numbers[len(pieces.numbers) - len(order) + taken]
            goes_on = number == last
        else:
            goes_on = _same(pieces.texts, piece, before)
            room -= _size(pieces.texts, piece)
        if len(pieces.classes.starts) > 1:
            goes_on &= _same(pieces.classes, piece, before)
            room -= _size(pieces.classes, piece)
        if len(pieces.spelled) > 1:
            room -= pieces.spelled[stop] - pieces.spelled[first]
        goes_on &= taken > 0
        count += not goes_on
        length = length * goes_on + stop - first
        out.sources[count - 1], out.numbers[count - 1], out.lengths[count - 1] = piece, number, length
        if not len(pieces.starts):
            out.items[items] = piece
        elif stop - first <= 4:  # without a loop whose end cannot be predicted
            for i in range(4):
                out.items[items + i] = first + i
        else:
            for i in range(stop - first):
                out.items[items + i] = first + i
        items += stop - first
        before, last, taken = piece, number, taken + 1
    out.counts[0], out.counts[1] = count, items
    return taken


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
