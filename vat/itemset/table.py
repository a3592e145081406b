"""Finish the subtrees of a class's first few members at once, from a table of the count of every subset of them.

Those members are extended only by each other. Adding each row to its own subsets among the first four, and then each
half of the table to the other once for each further member, gives all the counts in a few hundred vector additions.
"""

from vatmine.vat import frames
from vatmine.vat.emit import add_total, emit, rewind
from vatmine.vat.frames import Search, count_of, room, top
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import label_of, masks_of, notes
from vatmine.vat.jit import I32, inline, kernel, ops

MOST_MEMBERS = 12  # `emit.SLACK` allows for every subset of them
LANE_LIMIT = (1 << 31) // 70  # a lane sums at most 70 counts: 8 choose 4
SIZED = (0x0001, 0x0116, 0x1668, 0x6880, 0x8000)  # the lanes whose subset has 0, 1, 2, 3 and 4 members


@inline
def _add_to(array: I32, at: int, source: I32, start: int) -> None:
    ops.store_lanes(array, at, ops.load_lanes(array, at) + ops.load_lanes(source, start))


@inline
def fill_counts(s: Search, frame: int, table: I32) -> None:
    masks, weights = masks_of(s, frame), s.arena[layout.weights_at(s, frame) :]
    ops.clear(table, 0, len(table))
    for row in range(layout.height(s, frame)):
        at = masks[row] & (len(table) - ops.LANES)
        subsets = ops.keep_lanes(ops.splat(weights[row]), s.options[masks[row] & 15])
        ops.store_lanes(table, at, ops.load_lanes(table, at) + subsets)
    bit = ops.LANES
    while bit < len(table):
        at = 0
        while at < len(table):
            _add_to(table, at, table, at + bit)
            at = ((at | bit) + ops.LANES) & ~bit
        bit *= 2


@inline
def _add_totals(s: Search, frame: int, table: I32, members: int) -> None:
    """Add the frequent subsets to the totals, size by size, without visiting them."""
    sums, least = notes(s), s.registers[frames.MIN_COUNT]
    ops.clear(sums, 0, 2 * ops.LANES * (members + 5))
    for at in range(0, len(table), ops.LANES):
        counts = ops.load_lanes(table, at)
        frequent, row = ops.lanes_at_least(counts, least), 2 * ops.LANES * (4 + ops.popcount(at))
        ops.store_lanes(sums, row, ops.load_lanes(sums, row) + ops.keep_lanes(ops.splat(1), frequent))
        ops.store_lanes(sums, row + ops.LANES, ops.load_lanes(sums, row + ops.LANES) + ops.keep_lanes(counts, frequent))
    for size in range(1, members + 1):
        number = total = ops.splat(0)
        for low in range(5):
            row = 2 * ops.LANES * (4 + size - low)
            number = number + ops.keep_lanes(ops.load_lanes(sums, row), SIZED[low])
            total = total + ops.keep_lanes(ops.load_lanes(sums, row + ops.LANES), SIZED[low])
        if not ops.sum_lanes(number):
            break
        add_total(s, frames.size(s, frame) + size, frames.folded(s, frame), ops.sum_lanes(number), ops.sum_lanes(total))


@kernel
def _visit(s: Search, frame: int, table: I32, subset: int, candidates: int, length: int, folded: int) -> None:
    """Emit each frequent extension of `subset`, folding its perfect extensions, and go on below it."""
    size, least, earlier = frames.size(s, frame) + ops.popcount(subset) + 1, s.registers[frames.MIN_COUNT], 0
    while candidates:
        bit = candidates & -candidates
        count, frequent, end, others = table[subset | bit], 0, length + 1, earlier
        rewind(s, length)
        s.code[length] = label_of(s, frame, ops.lowest_bit(bit))
        while others:
            other = others & -others
            together = table[subset | bit | other]
            s.code[end] = ~label_of(s, frame, ops.lowest_bit(other))
            end += together == count
            frequent |= other * (least <= together < count)
            others ^= other
        emit(s, end, size, folded + end - length - 1, count)
        if frequent and size < s.registers[frames.MAX_SIZE]:
            _visit(s, frame, table, subset | bit, frequent, end, folded + end - length - 1)
        candidates ^= bit
        earlier |= bit


@inline
def leave_others(s: Search, frame: int, finished: int) -> None:
    frames.set_next_member(s, frame, finished)
    if finished == frames.member_limit(s, frame):
        frames.set_member_limit(s, frame, 0)


@kernel
def finish_first(s: Search, frame: int) -> None:
    """For a new frame of masks: report all below its first members, and leave only the others to be searched."""
    members = min(frames.width(s, frame), MOST_MEMBERS, 6 + ops.bit_length(layout.height(s, frame)))
    words = max(ops.LANES, 1 << members)
    if not room(s, words + ops.LANES):
        return
    at = (top(s) + ops.LANES - 1) & -ops.LANES
    table = s.arena[at : at + words]
    fill_counts(s, frame, table)
    for member in range(members):  # rows of one member may have been left out
        table[1 << member] = count_of(s, frame, member)
    if s.registers[frames.STORING] or count_of(s, frame, 0) > LANE_LIMIT:
        _visit(s, frame, table, 0, (1 << members) - 1, frames.length(s, frame), frames.folded(s, frame))
    else:
        _add_totals(s, frame, table, members)
    leave_others(s, frame, members)
