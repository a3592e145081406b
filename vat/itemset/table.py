"""Finish the subtrees of a class's first few members at once, from a table of the count of every subset of them.

Those members are extended only by each other. Adding each row to its own subsets among the first four, and then each
half of the table to the other once for each further member, gives all the counts in a few hundred vector additions.
"""

from vatmine.vat.emit import add_total, emit, rewind
from vatmine.vat.frames import (
    BODY,
    FOLDED,
    LAST,
    LENGTH,
    MAX_SIZE,
    MIN_COUNT,
    NEXT,
    SIZE,
    STORING,
    WIDTH,
    Search,
    count_of,
    room,
    top,
)  # fmt: skip
from vatmine.vat.itemset.layout import HEIGHT, SIDE, label_of, notes
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import (
    LANES,
    as_i64,
    bit_length,
    clear,
    keep_lanes,
    lanes_at_least,
    load_lanes,
    lowest_bit,
    popcount,
    splat,
    store_lanes,
    sum_lanes,
)  # fmt: skip

MOST_MEMBERS = 12  # members; `emit.SLACK` allows for every subset of them
LANE_LIMIT = (1 << 31) // 70  # a lane sums at most 70 counts: 8 choose 4
SIZED = (0x0001, 0x0116, 0x1668, 0x6880, 0x8000)  # the lanes whose subset has 0, 1, 2, 3 and 4 members


@inline
def _add_to(array: I32, at: int, source: I32, start: int) -> None:
    store_lanes(array, at, load_lanes(array, at) + load_lanes(source, start))


@inline
def _fill(s: Search, frame: int, table: I32) -> None:
    masks, weights = as_i64(s.arena[s.arena[frame + BODY] :]), s.arena[s.arena[frame + SIDE] :]
    clear(table, 0, len(table))
    for row in range(s.arena[frame + HEIGHT]):
        at = masks[row] & len(table) - LANES
        store_lanes(table, at, load_lanes(table, at) + keep_lanes(splat(weights[row]), s.options[masks[row] & 15]))
    bit = LANES
    while bit < len(table):
        at = 0
        while at < len(table):
            _add_to(table, at, table, at + bit)
            at = (at | bit) + LANES & ~bit
        bit *= 2


@inline
def _add_totals(s: Search, frame: int, table: I32, members: int) -> None:
    """Add the frequent subsets to the totals, size by size, without visiting them."""
    sums, least = notes(s), s.registers[MIN_COUNT]
    clear(sums, 0, 2 * LANES * (members + 5))
    for at in range(0, len(table), LANES):
        counts = load_lanes(table, at)
        frequent, row = lanes_at_least(counts, least), 2 * LANES * (4 + popcount(at))
        store_lanes(sums, row, load_lanes(sums, row) + keep_lanes(splat(1), frequent))
        store_lanes(sums, row + LANES, load_lanes(sums, row + LANES) + keep_lanes(counts, frequent))
    for size in range(1, members + 1):
        number = total = splat(0)
        for low in range(5):
            row = 2 * LANES * (4 + size - low)
            number = number + keep_lanes(load_lanes(sums, row), SIZED[low])
            total = total + keep_lanes(load_lanes(sums, row + LANES), SIZED[low])
        if not sum_lanes(number):
            break
        add_total(s, s.arena[frame + SIZE] + size, s.arena[frame + FOLDED], sum_lanes(number), sum_lanes(total))


@kernel
def _visit(s: Search, frame: int, table: I32, subset: int, candidates: int, length: int, folded: int) -> None:
    """Emit each frequent extension of `subset`, folding its perfect extensions, and go on below it."""
    size, least, earlier = s.arena[frame + SIZE] + popcount(subset) + 1, s.registers[MIN_COUNT], 0
    while candidates:
        bit = candidates & -candidates
        count, frequent, end, others = table[subset | bit], 0, length + 1, earlier
        rewind(s, length)
        s.code[length] = label_of(s, frame, lowest_bit(bit))
        while others:
            other = others & -others
            together = table[subset | bit | other]
            s.code[end] = ~label_of(s, frame, lowest_bit(other))
            end += together == count
            frequent |= other * (least <= together < count)
            others ^= other
        emit(s, end, size, folded + end - length - 1, count)
        if frequent and size < s.registers[MAX_SIZE]:
            _visit(s, frame, table, subset | bit, frequent, end, folded + end - length - 1)
        candidates ^= bit
        earlier |= bit


@kernel
def finish_first(s: Search, frame: int) -> None:
    """For a new frame of masks: report all below its first members, and leave only the others to be searched."""
    members = min(s.arena[frame + WIDTH], MOST_MEMBERS, 6 + bit_length(s.arena[frame + HEIGHT]))
    words = max(LANES, 1 << members)
    if not room(s, words + LANES):
        return
    at = top(s) + LANES - 1 & -LANES
    table = s.arena[at : at + words]
    _fill(s, frame, table)
    for member in range(members):  # rows of one member may have been left out
        table[1 << member] = count_of(s, frame, member)
    if s.registers[STORING] or count_of(s, frame, 0) > LANE_LIMIT:
        _visit(s, frame, table, 0, (1 << members) - 1, s.arena[frame + LENGTH], s.arena[frame + FOLDED])
    else:
        _add_totals(s, frame, table, members)
    s.arena[frame + NEXT] = members
    if members == s.arena[frame + LAST]:
        s.arena[frame + LAST] = 0
