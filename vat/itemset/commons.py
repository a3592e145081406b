"""Commons: masks for closed sets. Rows are merged when they agree on the active members, and keep only the inactive
members that they have in common. This is the database reduction of LCM ver. 2 (Uno, Kiyomi and Arimura 2004).

A pattern of the class has all the records of a merged row or none. So an inactive member is in all its records exactly
if it is in all its rows, and no more is asked of one. Its count may thus be too low; where that falls under the
threshold, it is in all the records of no frequent pattern, and is dropped.

The body is a plane for each 64 members, with a word for each row. The active members all lie in the first.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import Search, count_of, room, set_top, take, take_members, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import NARROW, add_extension, masks_of, notes, source_of, total_count
from vatmine.vat.itemset.masks import (
    count_bits,
    entries_in,
    entry_mask,
    find_row,
    renumbered,
    renumbering,
    seen_bits,
)
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask, marked_row
from vatmine.vat.jit import I32, I64, inline, kernel, ops


class Merging(NamedTuple):
    """Room above the top for up to `pitch - 1` rows."""

    planes: I64  # `pitch` words apart
    keys: I64  # each row's active members
    weights: I32
    places: I32  # the row that each of the parent's went into
    seen: I32
    pitch: int


@inline
def _planes(s: Search, frame: int) -> int:
    return (frames.width(s, frame) + 63) >> 6


@inline
def _plane(s: Search, frame: int, plane: int) -> I64:
    return masks_of(s, frame)[plane * layout.height(s, frame) :]


@inline
def _has_room(s: Search, frame: int, most: int) -> bool:
    return room(s, (2 * _planes(s, frame) + 4) * (most + 1) + (1 << seen_bits(most)))


@inline
def _open(s: Search, frame: int, most: int) -> Merging:
    pitch = most + 1
    free = s.arena[top(s) + 2 * _planes(s, frame) * pitch :]
    planes = ops.as_i64(s.arena[top(s) :])
    return Merging(planes, ops.as_i64(free), free[2 * pitch :], free[3 * pitch :], free[4 * pitch :], pitch)


@inline
def _close(s: Search, frame: int, weights: I32, rows: int) -> bool:
    """The planes now lie `rows` words apart."""
    side = top(s) + 2 * _planes(s, frame) * rows
    ops.copy(s.arena, side, weights, 0, rows)
    layout.set_encoding(s, frame, layout.COMMONS)
    frames.set_body(s, frame, top(s))
    layout.set_height(s, frame, rows)
    layout.set_weights_at(s, frame, side)
    set_top(s, side + rows)
    return True


@inline
def commons_pay(s: Search, frame: int, records: int) -> bool:
    """Whether the active members fit a mask, and an average record has a member for each further plane."""
    return bool(frames.active(s, frame) <= NARROW and (_planes(s, frame) - 1) * records <= total_count(s, frame))


@inline
def _set_bits(words: I64, items: I32) -> None:
    ops.clear(words, 0, len(words))
    for i in range(len(items)):
        words[items[i] >> 6] |= 1 << (items[i] & 63)


@kernel
def commons_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    """From a member's rows or, where `child` is `frame`, from the whole of its page."""
    whole, entry, rows = child == frame, frames.body(s, frame), 0
    entries = s.arena[:0] if whole else occurrences(s, frame, member)
    most = entries_in(s, frame) if whole else len(entries)
    if not _has_room(s, child, most):
        return False
    m, bits, words = _open(s, child, most), seen_bits(most), ops.as_i64(notes(s))[: _planes(s, child)]
    active = ops.shift_right(-1, 64 - frames.active(s, child))
    for k in range(most):
        entry = entry if whole else entries[k]
        if len(words) == 1:
            words[0] = entry_mask(s, entry) if whole else marked_mask(s, entries, k, member)
        elif whole:
            _set_bits(words, s.arena[entry + frames.ENTRY : frames.entry_end(s, entry)])
        else:
            _set_bits(words, marked_row(s, entries, k, member))
        place = find_row(m.keys, rows, words[0] & active, m.seen, bits)
        m.weights[rows] = 0
        m.weights[place] += frames.weight(s, entry)
        for p in range(len(words)):
            m.planes[p * m.pitch + rows] = -1
            m.planes[p * m.pitch + place] &= words[p]
        rows += place == rows
        entry = frames.next_entry(s, entry)
    for p in range(1, len(words)):
        ops.copy(m.planes, p * rows, m.planes, p * m.pitch, rows)
    return _close(s, child, m.weights, rows)


@kernel
def page_from_commons(s: Search, frame: int) -> bool:
    weights, body = s.arena[layout.weights_at(s, frame) :], top(s)
    active = ops.shift_right(-1, 64 - frames.active(s, frame))
    for row in range(layout.height(s, frame)):
        span = frames.ENTRY
        for p in range(_planes(s, frame)):
            span += ops.popcount(_plane(s, frame, p)[row])
        if span > frames.ENTRY + 1 and _plane(s, frame, 0)[row] & active:
            if not room(s, span):
                return False
            at = take(s, span)
            frames.open_entry(s, at, span, weights[row])
            at += frames.ENTRY
            for p in range(_planes(s, frame)):
                word = _plane(s, frame, p)[row]
                while word:
                    s.arena[at] = 64 * p + ops.lowest_bit(word)
                    at, word = at + 1, word & word - 1
    frames.set_body(s, frame, body)
    frames.set_body_end(s, frame, top(s))
    return True


@kernel
def count_commons(s: Search, frame: int, member: int, child: int) -> bool:
    width, height = frames.width(s, frame), layout.height(s, frame)
    if not take_members(s, child, width) or not room(s, 4 * height):
        return False
    at, rows = take(s, height), 0
    chosen, words, weights = s.arena[at:], ops.as_i64(s.arena[top(s) :]), s.arena[top(s) + 2 * height :]
    first, all_weights = _plane(s, frame, 0), s.arena[layout.weights_at(s, frame) :]
    for row in range(height):
        chosen[rows], words[rows], weights[rows] = row, first[row], all_weights[row]
        rows += first[row] >> member & 1
    layout.set_chosen(s, child, at)
    layout.set_chosen_height(s, child, rows)
    counts, own = notes(s), count_of(s, frame, member)
    for p in range(_planes(s, frame)):
        plane = _plane(s, frame, p)
        for k in range(rows if p else 0):
            words[k] = plane[chosen[k]]
        frequent = count_bits(s, words, weights, rows, min(64, width - 64 * p)) & ~(int(p == 0) << member)
        while frequent:
            other, count = 64 * p + ops.lowest_bit(frequent), counts[ops.lowest_bit(frequent)]
            add_extension(s, frame, other, child, count)
            if count == own and other > member:  # enough for `choose` to drop the whole subtree
                return True
            frequent &= frequent - 1
    return True


@inline
def _intersect(m: Merging, plane: I64, chosen: I32, rows: int) -> None:
    """Leave in `keys` what each new row's old rows have in common in this plane."""
    for row in range(rows):
        m.keys[row] = -1
    for k in range(len(chosen)):
        m.keys[m.places[k]] &= plane[chosen[k]]


@inline
def _append_bits(m: Merging, rows: int, kept: int, filled: int) -> None:
    """The kept bits of `keys` become the members from `filled` on."""
    target, shift = m.planes[(filled >> 6) * rows :], filled & 63
    for row in range(rows):
        target[row] = target[row] & (1 << shift) - 1 | ops.extract_bits(m.keys[row], kept) << shift
    if shift + ops.popcount(kept) > 64:
        for row in range(rows):
            target[rows + row] = ops.shift_right(ops.extract_bits(m.keys[row], kept), 64 - shift)


@kernel
def commons_from_commons(s: Search, frame: int, child: int) -> bool:
    """`choose` leaves the inactive members in the order in which `count_commons` listed them: the parent's."""
    most, active, width, rows = layout.chosen_height(s, child), frames.active(s, child), frames.width(s, child), 0
    if not _has_room(s, child, most):
        return False
    chosen, weights = s.arena[layout.chosen(s, child) :][:most], s.arena[layout.weights_at(s, frame) :]
    m, bits, first = _open(s, child, most), seen_bits(most), _plane(s, frame, 0)
    kept, table = renumbering(s, child, active)
    for k in range(most):
        place = find_row(m.planes, rows, renumbered(first[chosen[k]], kept, table, active), m.seen, bits)
        m.places[k], m.weights[rows] = place, 0
        m.weights[place] += weights[chosen[k]]
        rows += place == rows
    filled = active
    while filled < width:
        p, end, kept = source_of(s, child, filled) >> 6, filled, 0
        while end < width and source_of(s, child, end) >> 6 == p:
            kept |= 1 << (source_of(s, child, end) & 63)
            end += 1
        _intersect(m, _plane(s, frame, p), chosen, rows)
        _append_bits(m, rows, kept, filled)
        filled = end
    return _close(s, child, m.weights, rows)
