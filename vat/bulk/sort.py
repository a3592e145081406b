"""Kernels that sort and merge byte strings in Python's order.

Sorting works on words. From the top, a word holds a few bytes of its row, three bits for how many bytes were left, and
the row's number in the low `bits`. Words sort as integers; rows that tie are keyed again further in.

A run is stored packed: each row follows its length, which is one byte, or 255 and then eight bytes.
"""

from typing import NamedTuple

from vatmine.vat.bulk.words import AHEAD, fetch_texts
from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, copy, shift_right
from vatmine.vat.texts import Texts

SIGN = -(1 << 63)
HIGHEST = (1 << 63) - 1
LONG = 255
FEW = 16
SCATTER = 0x2545F491


@inline
def _swapped(word: int) -> int:
    word = (word & 0x00FF00FF00FF00FF) << 8 | shift_right(word, 8) & 0x00FF00FF00FF00FF
    word = (word & 0x0000FFFF0000FFFF) << 16 | shift_right(word, 16) & 0x0000FFFF0000FFFF
    return word << 32 | shift_right(word, 32)


@kernel
def _eight(data: U8, at: int, count: int) -> int:
    """Up to eight bytes, the first one highest, padded with zeros."""
    if at + 8 <= len(data):
        word = _swapped(as_i64(data[at : at + 8])[0])
        return word if count >= 8 else word & ~shift_right(-1, 8 * count)
    word = 0
    for i in range(count):
        word |= data[at + i] << 56 - 8 * i
    return word


@kernel
def _shared(data: U8, a: int, b: int, most: int) -> int:
    """How many bytes agree from two places on."""
    for done in range(0, most, 8):
        differing = _eight(data, a + done, most - done) ^ _eight(data, b + done, most - done)
        if differing:
            return done + (64 - bit_length(differing) >> 3)
    return most


@inline
def _width(bits: int) -> int:
    return min((61 - bits) >> 3, 6)


@kernel
def key_rows(rows: Texts, words: I64, bits: int, depth: int) -> int:
    """Key rows that agree before `depth` on the bytes where they start to differ. Returns the depth after those."""
    numbers, width = (1 << bits) - 1, _width(bits)
    first = rows.starts[words[0] & numbers] + depth
    common = len(rows.data)
    for i in range(len(words)):
        row = words[i] & numbers
        at = rows.starts[row] + depth
        common = _shared(rows.data, first, at, min(common, rows.starts[row + 1] - at))
        if common == 0:
            break
    for i in range(len(words)):
        row = words[i] & numbers
        at = rows.starts[row] + depth + common
        left = rows.starts[row + 1] - at
        words[i] = _eight(rows.data, at, min(left, width)) ^ SIGN | min(left, width + 1) << bits | row
    return depth + common + width


@inline
def _insertion_sort(words: I64) -> None:
    for i in range(1, len(words)):
        word, at = words[i], i
        while at > 0 and words[at - 1] > word:
            words[at] = words[at - 1]
            at -= 1
        words[at] = word


@inline
def _pivot(words: I64) -> int:
    """The median of three scattered words."""
    third = len(words) // 3
    at = ((words[0] & 0x3FFFFFFF) * SCATTER >> 8) % third
    a, b, c = words[at], words[at + third], words[at + 2 * third]
    return int(max(min(a, b), min(max(a, b), c)))


@inline
def _partition(words: I64, pivot: int, equals_too: bool) -> int:
    """Move the words below the pivot to the front, without branches, and count them."""
    low = 0
    for i in range(len(words)):
        word = words[i]
        words[i] = words[low]
        words[low] = word
        low += word <= pivot if equals_too else word < pivot
    return low


@kernel
def sort_words(words: I64) -> None:
    while len(words) > FEW:
        pivot = _pivot(words)
        low = _partition(words, pivot, False)
        if low == 0:  # the pivot is the least word, so its copies are done once they are in front
            words = words[_partition(words, pivot, True) : len(words)]
        elif 2 * low < len(words):
            sort_words(words[0:low])
            words = words[low : len(words)]
        else:
            sort_words(words[low : len(words)])
            words = words[0:low]
    _insertion_sort(words)


@kernel
def _deepen(rows: Texts, words: I64, bits: int, depth: int) -> int:
    depth = key_rows(rows, words, bits, depth)
    sort_words(words)
    return depth


@kernel
def _settle(rows: Texts, words: I64, bits: int, depth: int) -> None:
    """Break the ties among sorted words that are keyed up to `depth`."""
    while len(words):
        start, largest = 0, words[0:0]  # the largest tie is left to this loop, so the recursion halves each time
        while start < len(words):
            key, stop = words[start] >> bits, start + 1
            while stop < len(words) and words[stop] >> bits == key:
                stop += 1
            if stop - start > 1 and key & 7 > _width(bits):
                tied = words[start:stop]
                if len(tied) > len(largest):
                    tied, largest = largest, tied
                if len(tied):
                    _settle(rows, tied, bits, _deepen(rows, tied, bits, depth))
            start = stop
        words = largest
        if len(words):
            depth = _deepen(rows, words, bits, depth)


@kernel
def finish_order(rows: Texts, words: I64, bits: int, depth: int) -> int:
    """Turn words that `key_rows` made, since sorted, into the row numbers in order. The result means nothing."""
    start = fetched = 0
    while start < len(words):
        stop, has_ties = start + 1, False
        while stop < len(words) and (stop - start < AHEAD or words[stop] >> bits == words[stop - 1] >> bits):
            has_ties |= words[stop] >> bits == words[stop - 1] >> bits
            stop += 1
        if has_ties:
            fetched += fetch_texts(rows, words[start : min(stop, start + 16 * AHEAD)], (1 << bits) - 1)
            _settle(rows, words[start:stop], bits, depth)
        start = stop
    for i in range(len(words)):
        words[i] &= (1 << bits) - 1
    return fetched


@inline
def _move(target: U8, at: int, source: U8, start: int, size: int) -> None:
    """Copy a row, and perhaps bytes after it that the next row will overwrite."""
    if size <= 32 and at + 32 <= len(target) and start + 32 <= len(source):
        copy(target, at, source, start, 32)
    else:
        copy(target, at, source, start, size)


@kernel
def measure(rows: Texts, order: I64, starts: I64, room: int) -> int:
    """Lay out the first rows of `order`: as many as `starts` and `room` bytes hold, and at least one."""
    starts[0] = total = 0
    most = min(len(order), len(starts) - 1)
    for i in range(most):
        total += rows.starts[order[i] + 1] - rows.starts[order[i]]
        if total > room and i > 0:
            return i
        starts[i + 1] = total
    return most


@kernel
def gather(rows: Texts, order: I64, out: Texts) -> None:
    for i in range(len(out.starts) - 1):
        _move(out.data, out.starts[i], rows.data, rows.starts[order[i]], out.starts[i + 1] - out.starts[i])


@kernel
def pack(rows: Texts, page: U8) -> int:
    at = 0
    for i in range(len(rows.starts) - 1):
        size = rows.starts[i + 1] - rows.starts[i]
        page[at] = min(size, LONG)
        at += 1
        if size >= LONG:
            as_i64(page[at : at + 8])[0] = size
            at += 8
        _move(page, at, rows.data, rows.starts[i], size)
        at += size
    return at


class Merge(NamedTuple):
    """A tournament among runs, each with one packed page in the pool."""

    pool: U8
    at: I64  # by run: where its next row starts, at the length
    end: I64  # by run: where its page ends
    key: I64  # by run: the first bytes of that row after the `common` ones
    tree: I64  # the winning run, then the loser of each match, then room for building
    common: int  # leading bytes that all rows share


@inline
def _row(merge: Merge, run: int) -> tuple[int, int]:
    at = merge.at[run]
    if merge.pool[at] < LONG:
        return at + 1, merge.pool[at]
    return at + 9, as_i64(merge.pool[at + 1 : at + 9])[0]


@inline
def _key(merge: Merge, run: int) -> int:
    if merge.at[run] == merge.end[run]:
        return HIGHEST
    start, size = _row(merge, run)
    return _eight(merge.pool, start + merge.common, size - merge.common) ^ SIGN


@inline
def _wins_tie(merge: Merge, a: int, b: int) -> bool:
    if merge.at[a] == merge.end[a] or merge.at[b] == merge.end[b]:
        return bool(merge.at[b] == merge.end[b])
    (first, first_size), (second, second_size) = _row(merge, a), _row(merge, b)
    most = min(first_size, second_size)
    for done in range(merge.common + 8, most, 8):
        x, y = _eight(merge.pool, first + done, most - done), _eight(merge.pool, second + done, most - done)
        if x != y:
            return x ^ SIGN < y ^ SIGN
    return first_size < second_size


@inline
def _build(merge: Merge) -> None:
    runs = len(merge.at)
    winners = merge.tree[runs : 3 * runs]
    for run in range(runs):
        merge.key[run] = _key(merge, run)
        winners[runs + run] = run
    for node in range(runs - 1, 0, -1):
        a, b = winners[2 * node], winners[2 * node + 1]
        wins = _wins_tie(merge, a, b) if merge.key[a] == merge.key[b] else merge.key[a] < merge.key[b]
        winners[node], merge.tree[node] = (a, b) if wins else (b, a)
    merge.tree[0] = winners[1]


@inline
def _replay(merge: Merge, run: int) -> int:
    key = merge.key[run] = _key(merge, run)
    node = (len(merge.at) + run) >> 1
    while node:
        other = merge.tree[node]
        other_key = merge.key[other]
        loses = _wins_tie(merge, other, run) if other_key == key else other_key < key
        swap = (run ^ other) & -int(loses)
        merge.tree[node] = other ^ swap
        run ^= swap
        key = min(key, other_key)
        node >>= 1
    return run


@kernel
def merge_rows(merge: Merge, out: Texts, count: int) -> int:
    """Add to the `count` rows of `out` until it is full or the page of run `tree[0]` is used up. Returns the count."""
    _build(merge)
    run, filled = merge.tree[0], out.starts[count]
    while count + 1 < len(out.starts):
        start, size = _row(merge, run)
        if filled + size > len(out.data):
            break
        _move(out.data, filled, merge.pool, start, size)
        filled += size
        count += 1
        out.starts[count] = filled
        merge.at[run] = start + size
        if start + size == merge.end[run]:
            break
        run = _replay(merge, run)
    merge.tree[0] = run
    return count


@kernel
def row_size(merge: Merge, run: int) -> int:
    return _row(merge, run)[1]


KERNELS = (key_rows, finish_order, measure, gather, pack, merge_rows, row_size)
