"""Finish the subtrees of a class's first few members at once, from tables of the count and the sums of every subset."""

from vatmine.vat import frames
from vatmine.vat.emit import block_full, rewind
from vatmine.vat.frames import Search, room, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import label_of, masks_of
from vatmine.vat.itemset.summed.masks import add_sums, sums_of
from vatmine.vat.itemset.table import MOST_MEMBERS, fill_counts, leave_others
from vatmine.vat.jit import I32, I64, inline, kernel, ops
from vatmine.vat.search.summing import WIDTH
from vatmine.vat.summed.driver import column_bytes, current, promising, report


@inline
def _fill_sums(s: Search, frame: int, table: I64, members: int) -> None:
    masks, sums, width = masks_of(s, frame), sums_of(s, frame), s.registers[WIDTH]
    ops.clear(table, 0, width << members)
    for row in range(layout.height(s, frame)):
        add_sums(table, masks[row] & (1 << members) - 1, sums, row, width)
    for member in range(members):
        half = width << member
        for at in range(0, width << members, 2 * half):
            without, holding = table[at:], table[at + half :]
            for i in range(half):
                without[i] += holding[i]


@kernel
def _visit(s: Search, frame: int, counts: I32, sums: I64, subset: int, candidates: int) -> None:
    """Report each frequent extension of `subset`, and go on below it."""
    added, width, earlier = ops.popcount(subset), s.registers[WIDTH], 0
    length, size = frames.length(s, frame) + added, frames.size(s, frame) + added + 1
    while candidates:
        bit = candidates & -candidates
        count, candidates = counts[subset | bit], candidates ^ bit
        if count < s.registers[frames.FLOOR]:
            continue
        for i in range(width):
            current(s)[i] = sums[(subset | bit) * width + i]
        if promising(s, size, count):
            rewind(s, length)
            s.code[length] = label_of(s, frame, ops.lowest_bit(bit))
            report(s, length + 1, size, frames.folded(s, frame), count)
            if earlier and size < s.registers[frames.MAX_SIZE]:
                _visit(s, frame, counts, sums, subset | bit, earlier)
            earlier |= bit


@kernel
def finish_first_summed(s: Search, frame: int) -> None:
    members = min(frames.width(s, frame), MOST_MEMBERS, 3 + ops.bit_length(layout.height(s, frame)))
    while members and block_full(s, frames.length(s, frame) + (column_bytes(s) << members) // 4):
        members -= 1
    words = max(ops.LANES, 1 << members)
    if not members or not room(s, words * (1 + 2 * s.registers[WIDTH]) + ops.LANES):
        return
    at = (top(s) + ops.LANES - 1) & -ops.LANES
    counts, sums = s.arena[at : at + words], ops.as_i64(s.arena[at + words :])
    fill_counts(s, frame, counts)
    _fill_sums(s, frame, sums, members)
    _visit(s, frame, counts, sums, 0, (1 << members) - 1)
    leave_others(s, frame, members)
