"""Masks with a row of sums beside each weight. Equal masks merge whatever their records' summands."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, take
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import NARROW, masks_of
from vatmine.vat.itemset.masks import (
    close_masks,
    entries_in,
    entry_mask,
    find_row,
    masks_have_room,
    open_masks,
    renumbered,
    renumbering,
)
from vatmine.vat.itemset.rows import occurrences
from vatmine.vat.itemset.staging import marked_mask
from vatmine.vat.jit import I32, I64, inline, kernel, ops
from vatmine.vat.search.summing import WIDTH
from vatmine.vat.summed.driver import add_record

MOST_SUMS = 24  # with more, rows are smaller


@inline
def suit_masks(s: Search, frame: int) -> bool:
    return bool(frames.width(s, frame) <= NARROW and s.registers[WIDTH] <= MOST_SUMS)


@inline
def sums_of(s: Search, frame: int) -> I64:
    return ops.as_i64(s.arena[layout.sums_at(s, frame) :])


@inline
def _take_sums(s: Search, frame: int, most: int) -> bool:
    """Room for so many rows of sums, all zero, and then for `open_masks`."""
    at = take(s, 2 * most * s.registers[WIDTH])
    if at == NONE:
        return False
    if not masks_have_room(s, most):
        frames.set_top(s, at)
        return False
    layout.set_sums_at(s, frame, at)
    ops.clear(s.arena, at, 2 * most * s.registers[WIDTH])
    return True


@inline
def _weigh(masks: I64, weights: I32, seen: I32, bits: int, rows: int, mask: int, weight: int) -> int:
    """As `add_mask`, but gives the mask's place."""
    place = find_row(masks, rows, mask, seen, bits)
    weights[rows] = 0
    weights[place] += weight
    return place


@kernel
def summed_masks_from_page(s: Search, frame: int) -> bool:
    entry, most, rows = frames.body(s, frame), entries_in(s, frame), 0
    if not _take_sums(s, frame, most):
        return False
    masks, weights, seen, bits = open_masks(s, frame, most)
    for _ in range(most):
        place = _weigh(masks, weights, seen, bits, rows, entry_mask(s, entry), frames.weight(s, entry))
        add_record(s, sums_of(s, frame)[place * s.registers[WIDTH] :], entry)
        rows, entry = rows + (place == rows), frames.next_entry(s, entry)
    return close_masks(s, frame, rows)


@kernel
def summed_masks_from_rows(s: Search, frame: int, member: int, child: int) -> bool:
    entries, rows = occurrences(s, frame, member), 0
    if not _take_sums(s, child, len(entries)):
        return False
    masks, weights, seen, bits = open_masks(s, child, len(entries))
    for k in range(len(entries)):
        mask = marked_mask(s, entries, k, member)
        place = _weigh(masks, weights, seen, bits, rows, mask, frames.weight(s, entries[k]))
        add_record(s, sums_of(s, child)[place * s.registers[WIDTH] :], entries[k])
        rows += place == rows
    return close_masks(s, child, rows)


@inline
def add_sums(target: I64, row: int, source: I64, other: int, width: int) -> None:
    if width == 2:  # two classes, with no loop
        first, second = source[2 * other], source[2 * other + 1]
        target[2 * row], target[2 * row + 1] = target[2 * row] + first, target[2 * row + 1] + second
    else:
        for i in range(width):
            target[row * width + i] += source[other * width + i]


@kernel
def summed_masks_from_masks(s: Search, frame: int, member: int, child: int) -> bool:
    most, members, width = layout.chosen_height(s, child), frames.width(s, child), s.registers[WIDTH]
    if not _take_sums(s, child, most):
        return False
    old_masks, old_weights, old_sums = masks_of(s, frame), s.arena[layout.weights_at(s, frame) :], sums_of(s, frame)
    chosen, rows = s.arena[layout.chosen(s, child) :], 0
    for row in range(layout.height(s, frame)):
        chosen[rows] = row
        rows += old_masks[row] >> member & 1
    kept, table = renumbering(s, child, members)
    masks, weights, seen, bits = open_masks(s, child, most)
    sums, rows = sums_of(s, child), 0
    for k in range(most):
        mask = renumbered(old_masks[chosen[k]], kept, table, members)
        place = _weigh(masks, weights, seen, bits, rows, mask, old_weights[chosen[k]])
        add_sums(sums, place, old_sums, chosen[k], width)
        rows += place == rows
    return close_masks(s, child, rows)


@kernel
def add_up_masks(s: Search, frame: int, table: I64) -> None:
    first, width = frames.next_member(s, frame), s.registers[WIDTH]
    masks, sums = masks_of(s, frame), sums_of(s, frame)
    searched = ops.shift_right(-1, NARROW - frames.member_limit(s, frame))
    for row in range(layout.height(s, frame)):
        bits = ops.shift_right(masks[row] & searched, first)
        while bits:
            add_sums(table, ops.lowest_bit(bits), sums, row, width)
            bits &= bits - 1
